"""Internet mail (RFC 5322 and MIME)."""

import base64
import codecs
import mimetypes
import re
from collections import defaultdict
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import cast

from apps.documents.core.content import Content
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.dates import AmbiguousDate, in_utc, parse_date
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.html import html_to_text
from apps.ingest.core.readers.reading import Reading
from apps.ingest.core.readers.text import decode

SHOWN_HEADERS = {"from", "to", "cc", "bcc", "subject", "date"}
TRANSPORT_HEADERS = {"message-id", "received", "mime-version", "content-type", "return-path", "delivered-to"}
KNOWN_HEADERS = {name.encode() for name in SHOWN_HEADERS | TRANSPORT_HEADERS}
# Mail converted from Notes or Exchange may name its people only in the last four.
KEPT_HEADERS = ("Message-ID", "In-Reply-To", "References", "Reply-To", "Sender", "X-From", "X-To", "X-cc", "X-bcc")
ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
# The modern policy parses every header it touches, at several times the cost of the rest of the message.
RAW = policy.compat32.clone(max_line_length=None, mangle_from_=False)

_HEADERS = re.compile(rb"(?:From [^\n]*\n)?((?:[!-9;-~]+:[^\n]*(?:\n|\Z)(?:[ \t][^\n]*\n)*)+)")
_HEADER_NAME = re.compile(rb"^([!-9;-~]+):", re.MULTILINE)
_NEXT_MESSAGE = re.compile(rb"\nFrom \S+ [^\n]*\d\d:\d\d[^\n]*\n[!-9;-~]+:")


def is_mail(head: bytes) -> bool:
    headers = _HEADERS.match(_unmarked(head))
    return headers is not None and len(KNOWN_HEADERS.intersection(_HEADER_NAME.findall(headers[1].lower()))) >= 2


def read_mail(blob: Blob, aids: Aids) -> Reading:
    data = _unmarked(blob.read())
    if data.startswith(b"From ") and _NEXT_MESSAGE.search(data):
        raise Unreadable(Reason.UNSUPPORTED, "it is an mbox file of several messages")
    message = message_from_bytes(data, policy=RAW)
    headers = defaultdict(list)
    for name, value in message.raw_items():
        headers[name.lower()].append(value)

    def header(name: str) -> str:
        values = headers.get(name.lower())
        return ", ".join(filter(None, map(_header_text, values))) if values else ""

    # A memo or a message saved as text only looks like mail. None of its opening lines ("Sent:", "Re:") may be lost.
    typed = [] if TRANSPORT_HEADERS & headers.keys() else sorted(headers.keys() - SHOWN_HEADERS)
    opening = "".join(f"{name.title()}: {header(name)}\n" for name in typed if not name.startswith("x-"))
    written_date = _header_text(headers["date"][0]) if headers["date"] else ""
    content = Content(
        "email",
        subject=header("subject"),
        sender=header("from"),
        to=header("to"),
        cc=header("cc"),
        bcc=header("bcc"),
        date=_date(written_date),
        metadata={name: value for name in KEPT_HEADERS if (value := header(name))},
    )
    if written_date and not content.date:
        content.metadata["Date"] = written_date
    parts = _Parts()
    content.text = f"{opening}\n{parts.text_of(message)}".strip()
    if message.get_content_type() in ENCRYPTED and message.get_param("smime-type") != "signed-data":
        content.exception = str(Unreadable(Reason.ENCRYPTED, "the message is encrypted with S/MIME or PGP"))
    # Not Message-ID or the X- headers, which differ between two folders' copies of one message. Bcc is part of it:
    # the sender's copy tells who else was told, and must not be merged into a recipient's.
    when = content.date.isoformat() if content.date else written_date
    essence = [content.sender, content.to, content.cc, content.bcc, when, content.subject, opening, *parts.bodies]
    return Reading(content, parts.attachments, essence)


class _Parts:
    """Sorts a message's parts into its own text and its attachments."""

    def __init__(self) -> None:
        self.bodies: list[str] = []  # Every version of the text, shown or not, with its markup.
        self.attachments: list[File] = []

    def text_of(self, part: Message) -> str:
        media_type, name = part.get_content_type(), _file_name(part)
        if media_type.startswith("multipart/") and part.is_multipart():
            texts = list(filter(None, map(self.text_of, cast(list[Message], part.get_payload()))))
            return _fullest(texts) if media_type == "multipart/alternative" and texts else "\n\n".join(texts)
        # A multipart whose boundary never comes has only text.
        is_text = media_type in ("text/plain", "text/html") or media_type.startswith("multipart/")
        if is_text and not name and part.get_content_disposition() != "attachment":
            text = decode(_bytes_of(part), part.get_content_charset("utf-8"))
            self.bodies.append(text.strip())
            return (html_to_text(text) if media_type == "text/html" else text).strip()
        name = name or f"attachment {len(self.attachments) + 1}{mimetypes.guess_extension(media_type) or ''}"
        self.attachments.append(File(name, Blob.of(_bytes_of(part))))
        return ""


def _fullest(alternatives: list[str]) -> str:
    """The plain version, which comes first, unless it is a stub such as "This message is in HTML"."""
    longest = max(alternatives, key=lambda text: len(text.split()))
    return longest if len(longest.split()) > 1.5 * len(alternatives[0].split()) else alternatives[0]


def _bytes_of(part: Message) -> bytes:
    if not part.is_multipart():
        return cast(bytes, part.get_payload(decode=True))
    data = b"".join(inner.as_bytes(policy=RAW) for inner in cast(list[Message], part.get_payload()))
    # MIME forbids encoding an attached message, so the parser does not decode one; some mailers do it anyway.
    encoded = str(part.get("content-transfer-encoding", "")).strip().lower() == "base64" and not is_mail(data)
    return base64.b64decode(data + b"==") if encoded else data


def _file_name(part: Message) -> str:
    raw = [value for name, value in part.raw_items() if name.lower() in ("content-disposition", "content-type")]
    if not any("name" in value.lower() for value in raw):
        return ""
    if all(value.isascii() for value in raw):
        return _header_text(part.get_filename(""))
    decoded = Message()
    for name, value in part.raw_items():
        decoded[name] = _header_text(value)
    return decoded.get_filename("")


def _header_text(raw: str) -> str:
    if not raw.isascii():
        raw = decode(raw.encode("utf-8", "surrogateescape"), "utf-8")
    text = " ".join(raw.split())
    return " ".join(policy.default.header_factory("subject", text).split()) if "=?" in text else text


def _date(written: str) -> datetime | None:
    try:
        return in_utc(parsedate_to_datetime(written), UTC)
    except (ValueError, OverflowError):
        pass
    try:
        return parse_date(written, None, UTC) if written else None
    except AmbiguousDate:
        return None


def _unmarked(data: bytes) -> bytes:
    return data.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n")
