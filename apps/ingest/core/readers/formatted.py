"""The HTML version of a native, for the viewer. It is as hostile as the file it came from."""

import base64
import re
from html import escape
from urllib.parse import unquote

from apps.ingest.core.blobs import Blob
from apps.ingest.core.readers import mail, outlook
from apps.ingest.core.readers.html import decode_html
from apps.ingest.core.readers.mail_parts import Parts

MAX_IMAGE_BYTES = 10 << 20  # For all of a message's images, each counted as often as it is shown.
_IMAGES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"BM": "bmp", b"RIFF": "webp"}
_REFERENCE = re.compile(r"""(?<=[="'(])cid:([^\s"'<>)]+)""", re.IGNORECASE)


def html_body(blob: Blob) -> str:
    """Unsanitised, with the images that it carries as data: URIs. Empty if a message has no HTML."""
    if outlook.is_outlook(blob):
        parts = Parts(mail.parsed(outlook.mail_of(blob)))
    elif mail.is_mail(blob.head()):
        parts = Parts(mail.parsed(blob.read()))
    else:
        return decode_html(blob.read())
    if not any(body.markup for body in parts.bodies):
        return ""
    left = MAX_IMAGE_BYTES

    def embed(reference: re.Match[str]) -> str:
        nonlocal left
        data = parts.by_id.get(unquote(reference[1]).lower(), b"")
        kind = next((kind for signature, kind in _IMAGES.items() if data.startswith(signature)), "")
        if not kind or len(data) > left:
            return reference[0]
        left -= len(data)
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"

    return "".join(
        _REFERENCE.sub(embed, body.markup) if body.markup else f"<pre>{escape(body.text)}</pre>"
        for body in parts.bodies
    )
