"""An Outlook item as internet mail. The same item always gives the same bytes.

Every Outlook format is read by way of this, so one message reads the same in all of them.
"""

import base64
import hashlib
import re
from collections.abc import Iterator
from email.header import Header
from email.parser import HeaderParser
from email.utils import format_datetime, quote
from urllib.parse import quote as percent_encoded

from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.outlook import bodies
from apps.ingest.core.outlook.details import START, details_of
from apps.ingest.core.outlook.mapi import DAMAGE, EMBEDDED_OBJECT, Item, Tag, charset_of
from apps.ingest.core.readers.text import decode

# On an empty message or part: the exception that it stands for.
EXCEPTION_HEADER = "X-Unreadable"
CLASS_HEADER = "X-Message-Class"
# A name, an internet address, and an address of any kind.
AUTHOR, SENDER, RECIPIENT = (0x0042, 0x5D02, 0x0065), (0x0C1A, 0x5D01, 0x0C1F), (0x3001, 0x39FE, 0x3003)
# The recipient type, and the names alone as Outlook lists them.
RECIPIENTS = {"To": (1, 0x0E04), "Cc": (2, 0x0E03), "Bcc": (3, 0x0E02)}
LINK_METHODS = (2, 3, 4, 7)
_REPLACED = ("content-", "mime-version", EXCEPTION_HEADER.lower(), CLASS_HEADER.lower())
_FIRST_HEADER = re.compile(r"^[!-9;-~]+:", re.MULTILINE)
_MEDIA_TYPE = re.compile(r"(application|audio|image|text|video)/[\w.+-]+", re.ASCII)


def as_mail(item: Item, folder: str = "") -> bytes:
    message_class = item.text(Tag.MESSAGE_CLASS)
    headers = _headers(item, message_class, folder)
    return _lines("MIME-Version: 1.0", *headers) + _content(item, message_class.lower())


def stand_in(exception: str, folder: str, place: str) -> bytes:
    """For an item of which nothing can be read. Its `place` keeps it from being taken for a copy of another."""
    headers = [f"{EXCEPTION_HEADER}: {_encoded(exception)}", f"X-Folder: {_encoded(folder)}", f"X-Item: {place}"]
    return _lines("MIME-Version: 1.0", "Content-Type: text/plain", *headers, "")


def _headers(item: Item, message_class: str, folder: str) -> list[str]:
    travelled = _transport_headers(item)
    author, sender = _address(item, AUTHOR), _address(item, SENDER)
    delegated = item.text(AUTHOR[0]) not in ("", item.text(SENDER[0]))
    times = (START,) if message_class.lower().startswith("ipm.appointment") else ()
    date = next(filter(None, map(item.time, (*times, Tag.SUBMITTED, Tag.DELIVERED, Tag.CREATED))), None)
    subject = item.text(Tag.SUBJECT)
    own = {
        "From": author if delegated or "@" in author else sender or author,
        "Sender": sender if delegated else "",
        **{name: _recipients(item, *tags) for name, tags in RECIPIENTS.items()},
        # A mailbox starts a subject with a mark and the length of its "RE: ".
        "Subject": _encoded(subject[2:] if subject.startswith("\x01") else subject or item.text(Tag.DISPLAY_NAME)),
        "Date": format_datetime(date) if date else "",
        "Message-ID": _encoded(item.text(Tag.MESSAGE_ID)),
        "In-Reply-To": _encoded(item.text(Tag.IN_REPLY_TO)),
        "References": _encoded(item.text(Tag.REFERENCES)),
        "Importance": "high" if item.number(Tag.IMPORTANCE) == 2 else "",
        "Sensitivity": {1: "Personal", 2: "Private", 3: "Company-Confidential"}.get(item.number(Tag.SENSITIVITY), ""),
        "Keywords": _encoded(item.text("Keywords")),
        CLASS_HEADER: _encoded(message_class),
        "X-Folder": _encoded(folder),
    }
    # The headers that a message arrived with have internet addresses where Exchange keeps only its own.
    arrived = {name.lower() for name, value in travelled if value} & {"from", "sender", "to", "cc", "date"}
    own = {name: value for name, value in own.items() if value and name.lower() not in arrived}
    written = {name.lower() for name in own}
    headers = [*own.items(), *((name, value) for name, value in travelled if name.lower() not in written)]
    if not any(name.lower() == "subject" for name, _ in headers):
        headers.insert(0, ("Subject", ""))
    return [f"{name}: {value}" for name, value in headers]


def _transport_headers(item: Item) -> list[tuple[str, str]]:
    text = item.text(Tag.TRANSPORT_HEADERS)
    if not (first := _FIRST_HEADER.search(text)):
        return []
    return [
        (name, "\r\n ".join(filter(None, map(str.strip, value.splitlines()))))
        for name, value in HeaderParser().parsestr(text[first.start() :]).raw_items()
        if name and not name.lower().startswith(_REPLACED)
    ]


def _recipients(item: Item, kind: int, listed: int) -> str:
    # The high bits of the type are flags, and an item with no type is addressed to the recipient.
    chosen = [each for each in item.recipients if (each.number(Tag.RECIPIENT_TYPE) & 3 or 1) == kind]
    addresses = [_address(each, RECIPIENT) for each in chosen]
    return ",\r\n ".join(filter(None, addresses if any(addresses) else map(_phrase, item.text(listed).split(";"))))


def _address(item: Item, tags: tuple[int, int, int]) -> str:
    name, internet, other = (" ".join(item.text(tag).split()) for tag in tags)
    name, address = name.strip("'"), internet or other
    if not name or name.lower() == address.lower():
        return address
    return f"{_phrase(name)} <{address}>" if "@" in address else _phrase(name)


def _phrase(name: str) -> str:
    name = name.strip()
    return _encoded(f'"{quote(name)}"' if name.isascii() and re.search(r'[][()<>@,:;"\\]', name) else name)


def _encoded(text: str) -> str:
    text = " ".join(text.split())
    if text.isascii() and text.isprintable() and "=?" not in text:
        return text if len(text) < 900 else re.sub(r"(.{70}\S*) ", "\\1\r\n ", text)
    return Header(text.encode("utf-8", "replace"), "utf-8").encode(linesep="\r\n")


def _content(item: Item, message_class: str) -> bytes:
    # A signed or encrypted message is kept whole, as the item's only attachment (MS-OXOSMIME).
    if ".smime" in message_class and len(item.attachments) == 1 and (data := item.attachments[0].data(Tag.DATA)):
        if data.startswith(b"\x30"):
            return _leaf(data, 'Content-Type: application/pkcs7-mime; name="smime.p7m"')
        if re.match(rb"[!-9;-~]+:", data):
            return data
    details = details_of(item, message_class)
    versions, html = _versions(item)
    shown, attached = list[bytes](), list[bytes]()
    for attachment in item.attachments:
        content_id = _encoded(attachment.text(Tag.CONTENT_ID)).strip("<>")
        referred = bool(content_id) and f"cid:{content_id}" in html
        (shown if referred else attached).append(_attachment(attachment, content_id if referred else ""))
    if damage := next(filter(None, (each.damage for each in (item, *item.recipients))), ""):
        attached.append(_missing("part of the message", damage))
    body = _multipart("related", [_multipart("alternative", versions), *shown])
    return _multipart("mixed", [*([_text(details, "plain")] if details else []), body, *attached])


def _versions(item: Item) -> tuple[list[bytes], str]:
    """The body in each of its forms, and the HTML."""
    plain, html, rtf = item.body(Tag.BODY), item.value(Tag.HTML), b""
    if isinstance(html, bytes):
        page = item.number(Tag.INTERNET_CODE_PAGE)
        html = decode(html.rstrip(b"\0"), charset_of(page) if page else item.charset)
    html = item.decoded(html)
    if not html and (compressed := item.data(Tag.RTF)):
        try:
            rtf = bodies.decompress(compressed)
            if bodies.wraps_html(rtf):
                html, rtf = bodies.wrapped_html(rtf), b""
            elif not plain.strip():
                from apps.ingest.core.readers.rtf import rtf_to_text

                plain = rtf_to_text(rtf)
        except DAMAGE as error:
            item.note(error)
    versions = [_text(plain, "plain")] if plain.strip() or not html else []
    if rtf and not bodies.wraps_text(rtf):
        versions.append(_leaf(rtf, "Content-Type: text/rtf"))
    return [*versions, _text(html, "html")] if html else versions, html


def _attachment(attachment: Item, content_id: str) -> bytes:
    names = map(attachment.text, (Tag.FILE_NAME, Tag.SHORT_FILE_NAME, Tag.DISPLAY_NAME))
    name = next(filter(None, names), "")
    if attachment.embedded:
        return _lines("Content-Type: message/rfc822", _disposition("attachment", ""), "") + as_mail(attachment.embedded)
    data, media_type = attachment.data(Tag.DATA), attachment.text(Tag.MEDIA_TYPE)
    if not data and attachment.number(Tag.METHOD) in LINK_METHODS:
        link = attachment.text(Tag.LINKED_PATH) or name
        attachment.note(Unreadable(Reason.NOT_A_FILE, f"the message holds only a link to {link}"))
    if not data and attachment.damage:
        return _missing(name, attachment.damage)
    if attachment.number(Tag.METHOD) == EMBEDDED_OBJECT:
        name, data = _unwrapped(name, data)
    hidden = ["X-Hidden: yes"] if attachment.number(Tag.HIDDEN) else []
    return _leaf(
        data,
        f"Content-Type: {media_type if _MEDIA_TYPE.fullmatch(media_type) else 'application/octet-stream'}",
        _disposition("inline" if content_id else "attachment", name),
        *([f"Content-ID: <{content_id}>"] if content_id else hidden),
    )


def _unwrapped(name: str, data: bytes) -> tuple[str, bytes]:
    """The file in an object that was pasted into an RTF body."""
    from apps.ingest.core.readers.office.findings import Findings
    from apps.ingest.core.readers.office.objects import add_object

    add_object(found := Findings("unknown"), data, name)
    return next(((file.path, file.blob.read()) for file in found.embedded if file.blob), (name, data))


def _missing(name: str, exception: str) -> bytes:
    headers = ["Content-Type: application/octet-stream", _disposition("attachment", name)]
    return _leaf(b"", *headers, f"{EXCEPTION_HEADER}: {_encoded(exception)}")


def _disposition(how: str, name: str) -> str:
    if name.isascii() and name.isprintable():
        return f"Content-Disposition: {how}" + (f'; filename="{quote(name)}"' if name else "")
    return f"Content-Disposition: {how}; filename*=utf-8''{percent_encoded(name, '', errors='replace')}"


def _text(text: str, subtype: str) -> bytes:
    return _leaf(text.encode("utf-8", "replace"), f"Content-Type: text/{subtype}; charset=utf-8")


def _leaf(data: bytes, *headers: str) -> bytes:
    return _lines(*headers, "Content-Transfer-Encoding: base64", "") + base64.encodebytes(data).replace(b"\n", b"\r\n")


def _multipart(subtype: str, parts: list[bytes]) -> bytes:
    if len(parts) == 1:
        return parts[0]
    # No part can hold its own hash, so none can end itself early.
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    boundary = f"=_{digest.hexdigest()[:24]}"

    def pieces() -> Iterator[bytes]:
        yield _lines(f'Content-Type: multipart/{subtype}; boundary="{boundary}"')
        for part in parts:
            yield _lines("", f"--{boundary}")
            yield part
        yield _lines("", f"--{boundary}--")

    return b"".join(pieces())


def _lines(*lines: str) -> bytes:
    return "".join([f"{line}\r\n" for line in lines]).encode("utf-8", "replace")
