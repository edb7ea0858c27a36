"""The readers, chosen by a file's content and never by its name. The first that matches is used."""

import re

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.calendars import is_calendar
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers import calendar, chat, html, image, mail, mhtml, office, outlook, pdf, rtf, text
from apps.ingest.core.readers.reading import Reader, Reading


def _unsupported(kind: str, signature: bytes, description: str) -> Reader:
    """Known by sight, so that the report can name it and it is not mistaken for plain text."""

    def refuse(blob: Blob, aids: Aids) -> Reading:
        raise Unreadable(Reason.UNSUPPORTED, description)

    pattern = re.compile(signature, re.DOTALL)
    return Reader(kind, lambda blob: pattern.match(blob.head()), refuse)


READERS = (
    Reader("pdf", pdf.is_pdf, pdf.read_pdf),
    Reader("document", lambda blob: rtf.is_rtf(blob.head()), rtf.read_rtf),
    Reader("email", outlook.is_outlook, outlook.read_outlook),
    Reader("unknown", office.is_office, office.read_office),  # Which kind it is shows once it is open.
    Reader("html", lambda blob: mhtml.is_mhtml(blob.head()), mhtml.read_mhtml),
    _unsupported("archive", rb"Rar!\x1a", "it is a RAR archive; unpack it and load its files, or pack them as a zip"),
    Reader("image", image.is_image, image.read_image),
    Reader("email", lambda blob: mail.is_mail(blob.head()), mail.read_mail),
    Reader("calendar", lambda blob: is_calendar(blob.head()), calendar.read_calendar),
    Reader("chat", chat.is_chat, chat.read_chat),
    Reader("html", lambda blob: html.is_html(blob.head()), html.read_html),
    Reader("text", lambda blob: text.is_text(blob.head()), text.read_text),
    _unsupported("unknown", b"", "it is not a kind of file that can be read"),
)


def reader_of(blob: Blob) -> Reader:
    return next(reader for reader in READERS if reader.matches(blob))
