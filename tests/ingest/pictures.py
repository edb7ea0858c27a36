"""PDFs and images for tests."""

import io
import shutil

import pytest
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfReader, PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="OCR needs tesseract on PATH.")


def scan(words, mode="L"):
    page = Image.new("L", (1300, 300), "white")
    ImageDraw.Draw(page).text((60, 60), words, fill="black", font=ImageFont.load_default(48))
    return page.convert(mode)


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def _names(**entries):
    return DictionaryObject(
        {NameObject(f"/{k}"): NameObject(f"/{v}") if isinstance(v, str) else v for k, v in entries.items()}
    )


def typed_page(writer, words):
    page, stream = writer.add_blank_page(312, 72), StreamObject()
    page[NameObject("/Resources")] = _names(Font=_names(F=_names(Type="Font", Subtype="Type1", BaseFont="Helvetica")))
    stream.set_data(f"BT /F 8 Tf 10 10 Td ({words}) Tj ET".encode())
    page.replace_contents(stream)
    return page


def scanned_page(writer, words):
    return writer.add_page(PdfReader(io.BytesIO(saved(scan(words), "PDF", resolution=300))).pages[0])


def written(writer):
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def pdf(*pages, password=None):
    writer = PdfWriter()
    for words in pages:
        typed_page(writer, words)
    if password is not None:
        writer.encrypt(password, "the owner's", algorithm="RC4-128")
    return written(writer)
