"""A web page or Office document saved with its pictures as one MIME file (RFC 2557). It looks like mail, but is not."""

import re
from email import message_from_bytes
from typing import cast

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.readers.html import add_page, decode_html
from apps.ingest.core.readers.office.findings import Findings
from apps.ingest.core.readers.office.pictures import add_picture
from apps.ingest.core.readers.reading import Reading

_START = re.compile(rb'MIME-Version:|From: ["<]Saved by |From: <>|Content-Type: multipart/related', re.IGNORECASE)
_OF_MAIL = re.compile(
    rb'^(?:To|Cc|Bcc|Received|Message-ID):|^From:(?! ["<]Saved by | <>)', re.IGNORECASE | re.MULTILINE
)
_TRIMMINGS = re.compile(r"css|script|xml|font|officetheme")


def is_mhtml(head: bytes) -> bool:
    if not _START.match(head):
        return False
    headers = re.split(rb"\r?\n\r?\n", head, maxsplit=1)[0]
    return not _OF_MAIL.search(headers) and b"content-location:" in head.lower()


def read_mhtml(blob: Blob, aids: Aids) -> Reading:
    found, pages = Findings("html"), []
    for part in message_from_bytes(blob.read()).walk():
        if part.is_multipart():
            continue
        data, media_type = cast(bytes, part.get_payload(decode=True)), part.get_content_type()
        name = str(part.get("Content-Location", "")).partition("?")[0].strip()
        if media_type == "text/html":
            # A workbook's first page only frames its sheets, and a parser ignores whatever follows frames.
            pages.append(decode_html(data, part.get_content_charset()).partition("<frameset")[0])
        elif media_type.startswith("image/"):
            add_picture(found, name, data)
        elif not _TRIMMINGS.search(media_type) and not name.endswith("editdata.mso"):
            found.embed(name, data)
    add_page(found, "<p>".join(pages))
    return found.reading()
