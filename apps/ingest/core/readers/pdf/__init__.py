"""PDF files. The modules that need PDFium are imported only when one is met."""

import re

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.readers.mail import is_mail
from apps.ingest.core.readers.reading import Reading

_AT_START = re.compile(rb"(\xef\xbb\xbf)?\s*%PDF-\d")
# Readers accept a header anywhere in the first 1,024 bytes, but a message or a text may only be quoting one.
_AFTER_JUNK = re.compile(rb"[^\0]{0,500}\0.{0,500}%PDF-\d", re.DOTALL)
_END = re.compile(rb"startxref\s+\d+\s+%%EOF\s*$")


def is_pdf(blob: Blob) -> bool:
    head = blob.head()[:1024]
    if b"%PDF-" not in head or head.startswith(b"PK"):
        return False
    if _AT_START.match(head) or _AFTER_JUNK.match(head):
        return True
    with blob.open() as file:  # Web servers leave their headers and warnings at the start of a download.
        file.seek(max(0, blob.size - 64))
        return bool(_END.search(file.read())) and not is_mail(head)


def read_pdf(blob: Blob, aids: Aids) -> Reading:
    from apps.ingest.core.readers.pdf import document

    with blob.open() as file:
        return document.read(blob.held if isinstance(blob.held, bytes) else file, aids)
