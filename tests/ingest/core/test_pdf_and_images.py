from datetime import UTC, datetime

import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.annotations import Text
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, RectangleObject, TextStringObject

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.families import read_family
from tests.ingest.pictures import needs_tesseract, pdf, saved, scan, scanned_page, typed_page, written


@pytest.fixture
def family(tmp_path):
    def read(data, *passwords):
        members = read_family(File("named.wrongly", Blob.of(data)), Aids(tmp_path, passwords)).members
        return [member.content for member in members]

    return read


def test_a_pdf_keeps_its_pages_properties_comments_and_form_answers(family):
    writer = PdfWriter()
    typed_page(writer, "The harbour lease")
    typed_page(writer, "ends in May")
    writer.add_metadata({"/Author": "Zoë Ames", "/Title": "Lease", "/ModDate": "D:20240301093000-05'00'"})
    writer.add_annotation(1, Text(rect=(0, 0, 9, 9), text="Too soon?"))
    answer = DictionaryObject({NameObject("/Subtype"): NameObject("/Widget"), NameObject("/FT"): NameObject("/Tx")})
    answer.update({NameObject("/T"): TextStringObject("Tenant"), NameObject("/V"): TextStringObject("Brill Ltd")})
    answer[NameObject("/Rect")] = RectangleObject((20, 20, 90, 40))
    fields = ArrayObject([writer.add_annotation(0, answer).indirect_reference])
    writer.root_object[NameObject("/AcroForm")] = DictionaryObject({NameObject("/Fields"): fields})
    (content,) = family(written(writer))
    assert content.text == "The harbour lease\nTenant: Brill Ltd\n\fends in May\n[Comment: Too soon?]"
    assert (content.kind, content.page_count, content.hidden, content.sender) == ("pdf", 2, "comments", "Zoë Ames")
    assert content.date == datetime(2024, 3, 1, 14, 30, tzinfo=UTC)


def test_a_pdfs_attachment_is_a_document_of_its_own(family):
    writer = PdfWriter()
    typed_page(writer, "See the annex")
    writer.add_attachment("annex.txt", b"Dredging costs")
    parent, child = family(written(writer))
    assert (parent.text, child.name, child.text) == ("See the annex", "annex.txt", "Dredging costs")


def test_a_locked_pdf_opens_only_with_its_password(family):
    locked = pdf("Sealed bid", password="tide")
    assert family(locked, "wrong")[0].exception.startswith("encrypted")
    assert family(locked, "wrong", "tide")[0].text == "Sealed bid"
    assert family(pdf("No printing", password=""))[0].text == "No printing"


@pytest.mark.parametrize(
    "data", [pdf("Cut short")[:200], saved(scan("Cut short"), "PNG")[:900], b"\x89PNG and no more"]
)
def test_a_damaged_file_is_an_exception(family, data):
    assert family(data)[0].exception.startswith("corrupt")


@needs_tesseract
def test_each_page_that_is_a_picture_is_read_even_under_a_bates_stamp(family):
    writer = PdfWriter()
    typed_page(writer, "A typed cover")
    scanned_page(writer, "The boiler passed inspection")
    scanned_page(writer, "The invoice is overdue").merge_page(typed_page(PdfWriter(), "ABC0000123"))
    cover, scanned, stamped = family(written(writer))[0].text.split("\f")
    assert (cover.strip(), scanned.strip()) == ("A typed cover", "The boiler passed inspection")
    assert "invoice is overdue" in stamped
    assert "ABC0000123" in stamped


@needs_tesseract
@pytest.mark.parametrize("kind", ["JPEG", "GIF", "BMP", "WEBP"])
def test_an_image_is_read(family, kind):
    assert family(saved(scan("Twelve pallets are missing"), kind))[0].text == "Twelve pallets are missing"


@needs_tesseract
def test_every_page_of_a_fax_is_read(family):
    pages = [scan(words, "1") for words in ("First sheet", "Second sheet")]
    (content,) = family(saved(pages[0], "TIFF", save_all=True, append_images=pages[1:], compression="group4"))
    assert (content.text, content.page_count) == ("First sheet\n\fSecond sheet", 2)


@needs_tesseract
def test_black_writing_on_a_clear_ground_is_read(family):
    clear = Image.new("RGBA", (1300, 300))
    clear.putalpha(scan("Clear ground").point(lambda grey: 255 - grey))
    assert family(saved(clear, "PNG"))[0].text == "Clear ground"


def test_a_blank_picture_has_no_text(family):
    assert family(saved(scan(""), "PNG"))[0].exception.startswith("no text")


def test_without_tesseract_a_scan_says_what_to_install_and_typed_pages_are_kept(family, monkeypatch):
    monkeypatch.setenv("PATH", "")
    writer = PdfWriter()
    typed_page(writer, "A typed cover")
    scanned_page(writer, "The boiler")
    (content,) = family(written(writer))
    assert "install tesseract" in content.exception
    assert content.text.startswith("A typed cover")


@needs_tesseract
def test_a_language_that_is_not_installed_is_named(family, monkeypatch):
    monkeypatch.setenv("REVIEWPLATFORM_OCR_LANGUAGES", "eng+zzz")
    assert "language 'zzz'" in family(saved(scan("Words"), "PNG"))[0].exception


def test_a_pdf_is_read_behind_a_web_servers_warning_but_not_where_a_text_quotes_its_start(family):
    assert family(b"Warning: undefined index\n" + pdf("The harbour lease"))[0].text == "The harbour lease"
    assert family(b"It starts with\n%PDF-1.4 and goes on")[0].kind == "text"
