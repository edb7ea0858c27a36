"""The readers, chosen by a file's content and never by its name. The first that matches is used."""

import re

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers import html, image, mail, pdf, text
from apps.ingest.core.readers.reading import Reader, Reading


def _unsupported(kind: str, signature: bytes, description: str) -> Reader:
    """Known by sight, so that the report can name it and it is not mistaken for plain text."""

    def refuse(blob: Blob, aids: Aids) -> Reading:
        raise Unreadable(Reason.UNSUPPORTED, description)

    pattern = re.compile(signature, re.DOTALL)
    return Reader(kind, lambda blob: pattern.match(blob.head()), refuse)


READERS = (
    Reader("pdf", pdf.is_pdf, pdf.read_pdf),
    _unsupported("rtf", rb"\{\\rtf", "it is an RTF document"),
    _unsupported("office", rb"PK\x03\x04|\xd0\xcf\x11\xe0", "it is an Office document or an Outlook message"),
    _unsupported("mailbox", rb"!BDN", "it is an Outlook mailbox"),
    _unsupported("archive", rb"Rar!\x1a", "it is a RAR archive; unpack it and load its files, or pack them as a zip"),
    Reader("image", image.is_image, image.read_image),
    Reader("email", lambda blob: mail.is_mail(blob.head()), mail.read_mail),
    Reader("html", lambda blob: html.is_html(blob.head()), html.read_html),
    Reader("text", lambda blob: text.is_text(blob.head()), text.read_text),
    _unsupported("unknown", b"", "it is not a kind of file that can be read"),
)


def reader_of(blob: Blob) -> Reader:
    return next(reader for reader in READERS if reader.matches(blob))
