"""Word, Excel, PowerPoint and OpenDocument files. Their libraries are imported only when one is met."""

import re

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.readers.reading import Reading

_BINARY = re.compile(
    rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1|PK\x03\x04"
    rb"|\x01\0\0\0.{36} EMF|\xd7\xcd\xc6\x9a|\x01\0\x09\0\0[\x01\x03]",  # Windows metafiles, which Office draws in.
    re.DOTALL,
)
_XML = re.compile(
    r"\s*(?:<\?[^>]*>\s*|<!--.*?-->\s*)*+<(?:w:wordDocument\s|pkg:package\s|office:document\s"
    r"|(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet)",
    re.DOTALL,
)


def is_office(blob: Blob) -> bool:
    """Asked after archives and Outlook messages, which start with the same bytes, have been ruled out."""
    head = blob.head()
    codec = "utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return bool(_BINARY.match(head) or _XML.match(head[:4096].decode(codec, "replace")))


def read_office(blob: Blob, aids: Aids) -> Reading:
    from apps.ingest.core.readers.office.formats import read_any

    return read_any(blob.read(), aids)
