import io
import os
import re
import shutil
import signal
import socket
import subprocess
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
import xlsxwriter
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageChops
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import Text as Note
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, RectangleObject, StreamObject, TextStringObject
from pyroaring import BitMap

from apps.documents.models import Document
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.readers.registry import reader_of
from apps.productions.core.imaging import office, pages, stamping, typesetting
from apps.productions.core.imaging.assembling import Sheet, pdf_of
from apps.productions.core.imaging.imager import image
from apps.productions.core.imaging.pictures import page_files, simplest
from apps.productions.core.imaging.pool import Pool
from apps.productions.core.imaging.source import MissingProgram, Source, Unimageable
from apps.productions.core.imaging.stamping import stamp
from apps.productions.core.imaging.words import letters_of, page_words, text_of
from apps.productions.imaging.images import forget_images, image_faults, image_of
from apps.productions.imaging.limits import cannot_image
from apps.productions.imaging.sources import sources_of
from tests.ingest.pictures import needs_tesseract, pdf, saved, scan, typed_page, written

needs_readers = pytest.mark.skipif(
    not (shutil.which("pdftotext") and shutil.which("tiffinfo")), reason="Needs poppler-utils and libtiff-tools."
)
needs_office = pytest.mark.skipif(not all(map(office.can_print, office.LIBRARIES)), reason="Needs LibreOffice.")
NO_FONT = "\U0003fff0"  # Unicode has no character here yet.


def poppler_text(data):
    done = subprocess.run(["pdftotext", "-raw", "-", "-"], input=data, capture_output=True, check=True)
    assert not done.stderr
    return " ".join(done.stdout.decode().split())


def all_inside(data):
    """Every object of a PDF, with its streams decoded."""
    reader = PdfReader(io.BytesIO(data))
    objects = [reader.get_object(number) for number in reader.xref[0] if number]
    streams = [each.get_data() for each in objects if isinstance(each, StreamObject) and "/Width" not in each]
    return repr(objects).encode() + b"".join(streams)


def ink(picture):
    return ImageChops.invert(picture.convert("L")).point(lambda value: 255 * (value > 100)).getbbox()


@needs_readers
def test_a_message_is_set_in_any_script_as_text_and_stamped_below_its_content(tmp_path):
    lines = ["#panic() $x$ <b>*bold*</b> \\u{41}", "שלום עולם", "مرحبا بالعالم", "你好 안녕", "नमस्ते", "Yes 👍"]
    if typesetting.lacking_fonts("".join(lines)):
        pytest.skip("Needs fonts-noto-core, fonts-wqy-microhei and fonts-symbola.")
    text = "\n".join([*lines, f"a\x01b\tc {NO_FONT}", *(f"line {number}" for number in range(70))])
    imaged = image(Source(text, (("From", "Ann <ann@example.com>"), ("Subject", '#read("x")'))))
    assert imaged.page_count == 2
    assert imaged.warnings == ("No installed font has U+3FFF0, so the pages give the code instead.",)
    words = page_words(imaged.pdf, 0)
    head = ["From: Ann <ann@example.com>", 'Subject: #read("x")', *lines, "a b c [U+3FFF0]"]
    assert text_of(words).splitlines()[: len(head)] == head
    at = {word.text: word for word in words}
    assert at["שלום"].left > at["עולם"].right > 0.5 and at["مرحبا"].left > at["بالعالم"].right > 0.5
    stamped = stamp(imaged.pdf, ["ABC0001", "ABC0002"], "機密 – Attorneys’ eyes only")
    assert re.search("line 0 .*機密 – Attorneys’ eyes only.*line 69 .*ABC0002", poppler_text(stamped))
    assert b"Typst" not in stamped and b"Date" not in stamped
    with pytest.raises(ValueError, match="1 Bates numbers were given for 2 pages"):
        stamp(imaged.pdf, ["ABC0001"])
    slip = typesetting.slip_sheet(["Withheld as privileged", *["語" * 300] * 20])
    [file] = page_files(stamp(slip, ["ABC0003"]))
    (path := tmp_path / f"page.{file.extension}").write_bytes(file.data)
    told = subprocess.run(["tiffinfo", "-D", path], capture_output=True, text=True, check=True)
    assert not told.stderr
    assert all(fact in told.stdout for fact in ("Group 4", "2550 Image Length: 3300", "300, 300", "min-is-white"))
    assert Image.open(path).getpixel((5, 5)) == 255


AWKWARD = ["x", "W", ". ", "( ", "! ", "\xa0", "\t", "\n", "é", "→", "。", "ש", "ب", "क्", "😀", "\ufdfd", "“ a", "\x00"]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(AWKWARD), st.integers(1, 130)), min_size=1, max_size=4))
@example([("x", 200), (". ", 100)])
@example([("é→", 1), (". ", 100), ("。", 100)])
def test_no_text_runs_off_the_page_or_is_lost(runs):
    text = "".join(piece * count for piece, count in runs)
    with pages.opened(typesetting.typeset(text, [("To", text)]).pdf) as document:
        letters = [letter for page in document for letter in letters_of(page) if letter.text.strip()]
    assert all(letter.ink[0] > 0.05 and letter.ink[2] < 0.95 and letter.ink[3] < 0.97 for letter in letters)
    assert all(sum(letter.text == kept for letter in letters) == 2 * text.count(kept) for kept in "xé→")


def test_a_long_text_is_set_in_parts_that_lose_no_line(monkeypatch):
    monkeypatch.setattr(typesetting, "PART_LINES", typesetting.LINES_A_PAGE)
    lines = [f"line {number}" for number in range(150)]
    imaged = image(Source("\n".join(lines)))
    assert imaged.page_count == 3
    assert "\n".join(text_of(page_words(imaged.pdf, index)) for index in range(3)).splitlines() == lines
    monkeypatch.setattr(stamping, "PART_PAGES", 2)
    stamped = stamp(imaged.pdf, ["A1", "A2", "A3"])
    ends = [text_of(page_words(stamped, index)).split()[-2:] for index in range(3)]
    assert ends == [["59", "A1"], ["119", "A2"], ["149", "A3"]]
    with pytest.raises(Unimageable, match="more than 10,000 pages"):
        image(Source("x" * 92 * 60 * 10_001))


@needs_readers
@needs_tesseract
def test_a_pdf_gives_only_what_its_pages_show():
    writer = PdfWriter()
    layer = writer._add_object(DictionaryObject({NameObject("/Type"): NameObject("/OCG")}))
    layer.get_object()[NameObject("/Name")] = TextStringObject("secretlayer")
    off = DictionaryObject({NameObject("/OFF"): ArrayObject([layer])})
    layers = {NameObject("/OCGs"): ArrayObject([layer]), NameObject("/D"): off}
    writer.root_object[NameObject("/OCProperties")] = DictionaryObject(layers)

    def page(content):
        made, stream = typed_page(writer, ""), StreamObject()
        made["/Resources"][NameObject("/Properties")] = DictionaryObject({NameObject("/L"): layer})
        stream.set_data(re.sub(r"(\d+ \d+) (\(.*?\))", r"BT /F 12 Tf \1 Td \2 Tj ET", content).encode())
        made.replace_contents(stream)
        return made

    first = page(
        "20 50 (Plain words) 400 50 (secretoff) 250 50 (secretcrop) 20 30 (secretcovered) 15 25 100 18 re f "
        "/OC /L BDC 20 8 (secretlayer) EMC 3 Tr 120 8 (secretinvisible)"
    )
    first.cropbox = RectangleObject([10, 0, 240, 72])
    first.rotate(90)
    page("20 30 (secretunder) 1 g 15 25 200 18 re f 0 g 20 30 (REDACTED HERE)")
    writer.add_annotation(0, Note(rect=(200, 10, 220, 30), text="Ask about the fee"))
    clip = {"/Subtype": "/FileAttachment", "/Rect": RectangleObject([150, 30, 160, 40]), "/Contents": "secretname"}
    writer.add_annotation(0, clip)
    writer.add_attachment("secretfile.txt", b"secretbytes")
    script = {"/S": NameObject("/JavaScript"), "/JS": TextStringObject("secretscript()")}
    writer.root_object[NameObject("/OpenAction")] = DictionaryObject({NameObject(k): v for k, v in script.items()})
    writer.add_metadata({"/Author": "secretauthor"})
    imaged = image(Source(native=written(writer)))
    said = "Added: Comments and form values [Page 1] [Comment: Ask about the fee]"
    assert poppler_text(imaged.pdf) == f"Plain words REDACTED HERE {said}"
    assert b"secret" not in all_inside(imaged.pdf)
    with pages.opened(imaged.pdf) as document:
        assert document.get_page_size(0) == pytest.approx((72, 230), abs=0.3)
    picture, [plain, words] = pages.page_picture(imaged.pdf, 0, 72), page_words(imaged.pdf, 0)
    left, top, right, bottom = ink(picture.crop((47, 0, 72, 230)))  # Where the turn has put that line.
    box = (plain.left * 72 - 47, plain.top * 230, plain.right * 72 - 47, words.bottom * 230)
    assert box == pytest.approx((left, top, right, bottom), abs=4)


@needs_tesseract
def test_pictures_get_words_and_lose_their_tags():
    exif = Image.Exif()
    exif[315], exif[274] = "secretartist", 3
    photo = saved(scan("Signed lease", "RGB").rotate(180), "JPEG", exif=exif, comment="secretcomment")
    tiff = saved(Image.new("1", (9, 9), 1), "TIFF", save_all=True, append_images=[Image.new("RGB", (600, 600), "red")])
    imaged = image(Source(scans=((photo, 0), (pdf("One", "Second page"), 1))))
    assert [text_of(page_words(imaged.pdf, index)) for index in (0, 1)] == ["Signed lease", "Second page"]
    assert b"secret" not in imaged.pdf
    assert [file.extension for file in page_files(image(Source(native=tiff)).pdf)] == ["tif", "jpg"]
    pale = scan("In pencil").point(lambda value: max(value, 190))
    assert [simplest(picture).mode for picture in (scan("In ink", "RGB"), pale)] == ["1", "L"]


def test_a_stamp_covers_nothing_of_a_page_that_is_full():
    full = pdf_of([Sheet(Image.new("RGB", (850, 1100), "red"), dpi=100)])
    picture = pages.page_picture(stamp(full, ["A" * 90], "CONFIDENTIAL " * 20), 0, 72)
    assert ink(picture.getchannel("R"))[1] > 792 - 34  # What is black is below what is red, and both are whole.
    assert ink(picture.getchannel("R"))[2] < 590
    assert ink(picture.getchannel("G").crop((0, 0, 612, 765))) == pytest.approx((13, 0, 599, 758), abs=1)


def test_what_cannot_be_imaged_says_why_or_is_imaged_from_its_text(monkeypatch):
    locked = pdf("Terms", password="x")
    for source, why in [
        (Source(native=locked), "The PDF is encrypted"),
        (Source(native=b"%PDF-1.4 and no more"), "The PDF is damaged"),
        (Source(native=saved(scan("Cut"), "PNG")[:200]), "The picture is damaged"),
        (Source(exception="unsupported: it is secret.vsd"), r"^It is not a kind of file that has pages\.$"),
        (Source("Terms", native=locked, hidden="comments", hidden_content=False), "encrypted"),
        (Source(shows_withheld=True), "an embedded file that is withheld"),
    ]:
        with pytest.raises(Unimageable, match=why):
            image(source)
    imaged = image(Source("Terms", native=locked))
    assert imaged.warnings == ("The PDF is encrypted. It is imaged from its text.",)
    assert text_of(page_words(imaged.pdf, 0)).endswith("Terms")
    monkeypatch.setenv("PATH", "")
    for native in (b"{\\rtf1 Terms}", saved(scan("Terms").crop((0, 0, 300, 200)), "PNG")):
        with pytest.raises(MissingProgram):
            image(Source("Terms", native=native))


def flat(kind, body):
    spaces = {name: name for name in ("office", "text", "table", "style", "presentation")} | {"draw": "drawing"}
    declared = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{full}:1.0"' for name, full in spaces.items()
    )
    return (
        f'<?xml version="1.0"?><office:document {declared} xmlns:xlink="http://www.w3.org/1999/xlink" '
        'xmlns:dc="http://purl.org/dc/elements/1.1/" '
        'xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0" '
        f'office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.{kind}"><office:automatic-styles>'
        '<style:style style:name="off" style:family="drawing-page"><style:drawing-page-properties '
        'presentation:visibility="hidden"/></style:style></office:automatic-styles>'
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    ).encode()


@needs_office
@needs_readers
def test_office_files_show_what_they_hide_unless_told_not_to_and_fetch_nothing(tmp_path, request):
    request.addfinalizer(office.stop)
    request.addfinalizer((listener := socket.create_server(("127.0.0.1", 0))).close)
    (tmp_path / "other.txt").write_text("Anothermatter")
    Image.new("RGB", (99, 99), "lime").save(tmp_path / "other.png")
    size = 'svg:width="12cm" svg:height="3cm"'
    addresses = [f"http://127.0.0.1:{listener.getsockname()[1]}/seen.png", (tmp_path / "other.png").as_uri()]
    linked = "".join(f'<draw:frame {size}><draw:image xlink:href="{to}"/></draw:frame>' for to in addresses)
    letter = flat(
        "text",
        '<text:tracked-changes><text:changed-region text:id="c"><text:deletion><office:change-info><dc:creator>Ann'
        "</dc:creator><dc:date>2001-05-01T00:00:00</dc:date></office:change-info>"
        "<text:p>Struck</text:p></text:deletion></text:changed-region>"
        '</text:tracked-changes><text:p>Shown</text:p><text:p>Then <text:change text:change-id="c"/>'
        "<office:annotation><text:p>Remark</text:p>"
        f'</office:annotation> <text:file-name text:display="full"/></text:p><text:p>{linked}</text:p>'
        "<text:section "
        f'text:name="s"><text:section-source xlink:href="{(tmp_path / "other.txt").as_uri()}"/>'
        "<text:p/></text:section>",
    )
    box = f"<draw:frame {size}><draw:text-box><text:p>{{}}</text:p></draw:text-box></draw:frame>".format
    slides = flat(
        "presentation",
        f"<draw:page>{box('Shown')}<presentation:notes>{box('Remark')}</presentation:notes></draw:page>"
        f'<draw:page draw:style-name="off">{box("Struck")}</draw:page>',
    )
    with xlsxwriter.Workbook(workbook := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Shown", "Struck", 1234567890.5], book.add_format({"num_format": "0.0"}))
        sheet.set_row(1, options={"hidden": True})
        sheet.write_comment(0, 0, "Remark")
        (second := book.add_worksheet()).write(0, 0, "Tucked")
        second.hide()
    for native, on_its_pages in [
        (letter, "Struck"),
        (slides, "Struck"),
        (workbook.getvalue(), "Struck.*890.5.*Tucked"),
    ]:
        content = reader_of(blob := Blob.of(native)).read(blob, Aids(tmp_path)).content
        whole, plain = (
            image(Source(content.text, (), content.kind, native, hidden=content.hidden, hidden_content=wanted))
            for wanted in (True, False)
        )
        assert whole.warnings == plain.warnings == ()
        printed, _, added = poppler_text(whole.pdf).partition("Added:")
        assert "Shown" in printed and re.search(on_its_pages, printed) and "Remark" in added
        assert re.findall("Shown|Struck|Remark|Tucked|Anothermatter|/", poppler_text(plain.pdf)) == ["Shown"]
        red, green, _ = pages.page_picture(plain.pdf, 0, 20).split()
        assert ImageChops.subtract(green, red).getextrema()[1] < 150  # The linked picture is green.
    listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_the_pool_keeps_order_and_a_crash_costs_one_item(tmp_path):
    with Pool(2, scratch=tmp_path) as pool:
        assert list(pool.map(abs, range(0, -30, -1))) == list(range(30))
        before, crashed, after = pool.map(signal.raise_signal, [signal.SIGCHLD, signal.SIGABRT, signal.SIGCHLD])
        assert (before, after) == (None, None) and "damaged" in str(crashed)
        with pytest.raises(FileNotFoundError):
            pool.run(os.stat, tmp_path / "absent")
    assert not list(tmp_path.iterdir())


def test_a_withheld_attachment_is_neither_named_nor_shown_and_kept_pages_are_verified(matter, add_texts, monkeypatch):
    add_texts(a="See these", b="Report", c="Workbook", d="Advice", e=f"Note {NO_FONT}")
    mail, report, workbook, advice, _ = documents = list(Document.objects.of(matter))
    mail.kind, mail.sender, mail.bcc, mail.subject = "email", "Ann", "Bob", "Lease"
    mail.date = datetime(2001, 5, 1, 2, 30, tzinfo=UTC)
    report.kind, report.size = "document", 9
    for child, parent, name in [(report, mail, "r.doc"), (workbook, report, "w.xls"), (advice, mail, "advice.txt")]:
        child.parent, child.head, child.name = parent, mail, name
    for document in documents:
        document.save()
    message, blind = sources_of(matter, [0, 1], withheld=BitMap([2, 3]), zone=ZoneInfo("America/Chicago"))
    when = "Monday, April 30, 2001 21:30:00 CDT"
    assert dict(message.header) == {
        "From": "Ann",
        "Bcc": "Bob",
        "Date": when,
        "Subject": "Lease",
        "Attachments": "r.doc",
    }
    assert (message.text, blind.native, blind.shows_withheld) == ("See these", None, True)

    kept = image_of(mail)
    assert "Attachments" not in text_of(page_words(kept.path.read_bytes(), 0))
    monkeypatch.setenv("PATH", "")
    lacks = cannot_image(matter, range(5))
    assert {lack.rule: list(lack.documents) for lack in lacks} == {"libreoffice": [1], "tesseract": [1], "font": [4]}
    assert image_of(mail) == kept and not list(image_faults(matter))
    kept.path.write_bytes(b"other")
    assert list(image_faults(matter)) == [f"The page images in {kept.path.name} were altered."]
    forget_images(matter, [mail.number])
    assert not [path for path in (matter.folder / "images").rglob("*") if path.is_file()]
