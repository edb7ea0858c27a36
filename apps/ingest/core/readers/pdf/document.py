"""A PDF's text, page by page, with OCR where a page is a picture."""

import re
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from typing import BinaryIO

from pypdfium2 import PdfDocument, PdfiumError, PdfPage, raw

from apps.documents.core.content import Content
from apps.documents.core.drawing import pdf_page
from apps.ingest.core.aids import Aids
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers import ocr
from apps.ingest.core.readers.pdf.extras import Extras
from apps.ingest.core.readers.reading import Reading

# A scan often has a little real text on top: a Bates stamp, a court's header, a fax line.
STAMP_CHARACTERS = 400
SCAN_SHARE = 0.3

_WORD = re.compile(r"[^\W_]")
_UNMAPPED = re.compile(r"[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_DATE = re.compile(r"(?:D:)?(\d{8}(?:\d\d){0,3})(?:([+-])(\d\d)'?(\d\d)?)?")


def read(source: bytes | BinaryIO, aids: Aids) -> Reading:
    pdf, locked = _open(source, aids)
    with closing(pdf):
        # The viewer has no password, so it could not draw a locked file's pages.
        content = Content("pdf", page_count=0 if locked else len(pdf))
        _describe(content, pdf.get_metadata_dict())
        extras, pages = Extras(pdf), []
        for index in range(len(pdf)):
            text = notes = ""
            try:
                with closing(pdf[index]) as page:
                    text, notes = _typed_text(page), extras.of_page(page)
                    if _needs_ocr(page, text):
                        text = _merged(text, ocr.recognise(pdf_page(page, ocr.DPI / 72, grey=True)))
            except PdfiumError:
                content.exception = content.exception or str(Unreadable(Reason.CORRUPT, f"page {index + 1} is damaged"))
            except Unreadable as error:
                content.exception = content.exception or str(error)
            pages.append(f"{text}\n{notes}".strip())
            aids.still_working()
        content.text, content.hidden = "\n\f".join([*pages, *extras.form_data()]), "comments" * extras.has_comments
        if not _WORD.search(content.text):
            content.text = ""
            content.exception = content.exception or str(Unreadable(Reason.NO_TEXT, "its pages have no words"))
        return Reading(content, extras.attachments)


def _open(source: bytes | BinaryIO, aids: Aids) -> tuple[PdfDocument, bool]:
    """The document, and whether it took a password."""
    for password in (None, *aids.passwords):
        try:
            return PdfDocument(source, password=password), password is not None
        except PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise Unreadable(Reason.ENCRYPTED, "the PDF needs a certificate or rights management") from error
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise Unreadable(Reason.CORRUPT, "the PDF is damaged or cut short") from error
    raise Unreadable(Reason.ENCRYPTED, "the PDF needs a password")


def _typed_text(page: PdfPage) -> str:
    with closing(page.get_textpage()) as text:
        # PDFium marks a hyphen that splits a word over two lines with U+FFFE.
        return text.get_text_range().replace("\ufffe", "").replace("\r\n", "\n").replace("\f", "\n")


def _needs_ocr(page: PdfPage, text: str) -> bool:
    if not _WORD.search(text):
        return raw.FPDFPage_CountObjects(page) > 0
    # A font that does not say which letters its shapes are gives text that nobody could search.
    if len(_UNMAPPED.findall(text)) > len(text) / 4:
        return True
    if len(text) > STAMP_CHARACTERS:
        return False
    bounds = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    pictured = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return pictured > SCAN_SHARE * page.get_width() * page.get_height()


def _merged(typed: str, recognised: str) -> str:
    """What OCR read, and any typed line that it misread or that the page does not show."""
    missed = [line for line in typed.splitlines() if line.strip() not in recognised and not _UNMAPPED.search(line)]
    return "\n".join([recognised, *missed])


def _describe(content: Content, properties: dict[str, str]) -> None:
    created, changed = _date(properties["CreationDate"]), _date(properties["ModDate"])
    content.subject, content.sender = properties["Title"].strip(), properties["Author"].strip()
    content.date = changed or created
    facts = {name: properties[name].strip() for name in ("Subject", "Keywords")}
    facts |= {"Created": created.isoformat() if created else "", "Application": properties["Creator"].strip()}
    content.metadata = {name: value for name, value in facts.items() if value}


def _date(written: str) -> datetime | None:
    """ISO 32000-1, 7.9.4. With no zone it is in UTC."""
    if found := _DATE.match(written):
        digits, sign, hours, minutes = found.groups("0")
        offset = timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if sign == "-" else 1)
        with suppress(ValueError, OverflowError):
            return datetime.strptime(digits.ljust(14, "0"), "%Y%m%d%H%M%S").replace(tzinfo=UTC) - offset
    return None
