"""Internet mail (RFC 5322 and MIME)."""

import re
from collections import defaultdict
from datetime import UTC, datetime
from email import message_from_bytes
from email.message import Message
from email.utils import parsedate_to_datetime
from itertools import groupby

from apps.documents.core.content import Content
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import HEAD_BYTES, Blob
from apps.ingest.core.dates import AmbiguousDate, in_utc, parse_date
from apps.ingest.core.mbox import ENVELOPE_HEADER, unquoted
from apps.ingest.core.readers.mail_files import unwrapped, with_whole_headers
from apps.ingest.core.readers.mail_parts import RAW, Parts, header_text
from apps.ingest.core.readers.reading import Reading

PEOPLE = ("from", "to", "cc", "bcc")
SHOWN_HEADERS = {"from", "to", "cc", "bcc", "subject", "date"}
TRANSPORT_HEADERS = {"message-id", "received", "mime-version", "content-type", "return-path", "delivered-to"}
KNOWN_HEADERS = {name.encode() for name in SHOWN_HEADERS | TRANSPORT_HEADERS}
KEPT_HEADERS = {
    **{name.lower(): name for name in ("Message-ID", "In-Reply-To", "References", "Reply-To", "Sender")},
    **{name.lower(): name for name in ("X-From", "X-To", "X-cc", "X-bcc", "Importance", "Sensitivity")},
    **{"x-folder": "Folder", "x-gmail-labels": "Labels", "keywords": "Categories", "x-message-class": "Message class"},
}
KINDS = {
    **dict.fromkeys(("ipm.appointment", "ipm.task", "ipm.activity", "ipm.ole"), "calendar"),
    **dict.fromkeys(("ipm.contact", "ipm.distlist"), "contact"),
}

_HEADERS = re.compile(rb"(?:From [^\n]*\n)?((?:[!-9;-~]+:[^\n]*(?:\n|\Z)(?:[ \t][^\n]*\n)*)+)")
_HEADER_NAME = re.compile(rb"^([!-9;-~]+):", re.MULTILINE)
_PLAIN_HEADERS = re.compile(rb"(?:[!-9;-~]+:[^\r\n]*+\r?\n(?:[ \t][^\r\n]*+\r?\n)*+)++\r?\n")
_PUNCTUATION = str.maketrans("\"'<>,;\\", " " * 7)
_HEADER = re.compile(r"([^:]+):[ \t]*(.*(?:\n[ \t].*)*)\n")


def is_mail(head: bytes) -> bool:
    start = unwrapped(head)
    if (headers := _HEADERS.match(start)) and not start.startswith((b"\n", b"\r\n"), headers.end()):
        headers = _HEADERS.match(with_whole_headers(start))
    if headers is None:
        return False
    known = KNOWN_HEADERS.intersection(_HEADER_NAME.findall(headers[1].lower()))
    # Servers can add more headers than the start of a file holds.
    only_headers = b"received" in known and headers.end() > HEAD_BYTES - 1000
    return len(known) >= 2 or only_headers or head.startswith(ENVELOPE_HEADER)


def read_mail(blob: Blob, aids: Aids) -> Reading:
    return read_message(blob.read())


def read_message(data: bytes) -> Reading:
    message = parsed(data)
    headers = defaultdict(list)
    for name, value in message.raw_items():
        headers[name.lower()].append(value)

    def header(name: str) -> str:
        values = headers.get(name)
        return ", ".join(filter(None, map(header_text, values))) if values else ""

    # A memo or a message saved as text only looks like mail. None of its opening lines ("Sent:", "Re:") may be lost.
    typed = [] if TRANSPORT_HEADERS & headers.keys() else sorted(headers.keys() - SHOWN_HEADERS)
    opening = "".join(f"{name.title()}: {header(name)}\n" for name in typed if not name.startswith("x-"))
    written_date = header_text(headers["date"][0]) if headers["date"] else ""
    # Mail converted from Notes or Exchange may name its people only in X-From, X-To, X-cc and X-bcc.
    people = [header(name) or header(f"x-{name}") for name in PEOPLE]
    parts = Parts(message)
    content = Content(
        KINDS.get(".".join(header("x-message-class").lower().split(".")[:2]), "email"),
        subject=header("subject"),
        date=_date(written_date),
        text="\n".join([opening, "\n\n".join(body.text for body in parts.bodies)]).strip(),
        exception=parts.exception,
        formatted=any(body.markup for body in parts.bodies),
        metadata={label: value for name, label in KEPT_HEADERS.items() if name in headers and (value := header(name))},
    )
    content.sender, content.to, content.cc, content.bcc = people
    if written_date and not content.date:
        content.metadata["Date"] = written_date
    if parts.signed:
        content.metadata["Signature"] = "present, not verified"
    if content.exception or any(file.exception for file in parts.attachments):
        return Reading(content, parts.attachments)  # What could not be read cannot be said to be the same.
    # Not Message-ID or the X- headers, which differ between two folders' copies of one message. Bcc is part of it:
    # the sender's copy tells who else was told, and must not be merged into a recipient's.
    when = content.date.isoformat() if content.date else written_date
    said = " ".join(body.said for body in parts.bodies)
    # Of an X- header only the names count: each mailbox's export spells the addresses beside them in its own way.
    named = [header(name) or re.sub("<[^<>]*>", "", shown) or shown for name, shown in zip(PEOPLE, people, strict=True)]
    return Reading(content, parts.attachments, [*map(_plain, named), when, content.subject, opening, said])


def parsed(data: bytes) -> Message:
    data = unwrapped(data)
    if data.startswith(b"From "):  # An mbox of one message.
        data = unquoted(data)
    # Most mail has one part and tidy headers, and needs none of the parser's going through it line by line.
    if tidy := _PLAIN_HEADERS.match(data):
        message = Message(RAW)
        for name, value in _HEADER.findall(tidy[0].decode("ascii", "surrogateescape")):
            message.set_raw(name, value.rstrip("\r"))
        if message.get_content_maintype() not in ("multipart", "message"):
            message.set_payload(data[tidy.end() :].decode("ascii", "surrogateescape"))
            return message
    return message_from_bytes(data if tidy else with_whole_headers(data), policy=RAW)


def _plain(people: str) -> str:
    """Without what differs from one mail program to the next: quotes, brackets, capitals, an address as its name."""
    return " ".join([word for word, _ in groupby(people.lower().translate(_PUNCTUATION).split())])


def _date(written: str) -> datetime | None:
    try:
        return in_utc(parsedate_to_datetime(written), UTC)
    except (ValueError, OverflowError):
        pass
    try:
        return parse_date(written, None, UTC) if written else None
    except AmbiguousDate:
        return None
