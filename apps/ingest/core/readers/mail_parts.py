"""Sorts a message's MIME parts into its own text and its attachments."""

import base64
import binascii
import mimetypes
import quopri
import re
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import Message
from html import unescape
from typing import NamedTuple, cast

from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.html import decode_html, html_to_text
from apps.ingest.core.readers.text import decode

# The modern policy parses every header it touches, at several times the cost of the rest of the message.
RAW = policy.compat32.clone(max_line_length=None, mangle_from_=False)
ENCRYPTED = str(Unreadable(Reason.ENCRYPTED, "the message is encrypted with S/MIME or PGP"))
PROTECTED = str(Unreadable(Reason.ENCRYPTED, "the message is protected with Microsoft's rights management"))
SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
SEALED = ("application/pkcs7-mime", "application/x-pkcs7-mime")
BODIES = ("text/plain", "text/html", "text/rtf", "application/rtf", "text/enriched")
TNEF, RIGHTS_MANAGED = b"\x78\x9f\x3e\x22", b"\x76\xe8\x04\x60\xc4\x11\xe3\x86"

_WORDS = re.compile(r"[^\W_]+").findall
_TARGETS = re.compile(r"""\b(href|src|alt)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE).findall
_REFERENCES = re.compile(r"""cid:([^\s"'<>)]+)""", re.IGNORECASE).findall
_PASTED = re.compile(
    r"""=\s*["']?data:image/(png|jpe?g|gif|bmp|webp|tiff);base64,([\w+/=\s]+)""", re.IGNORECASE
).findall
_BOUNDARY = re.compile(rb'^--([^\s"]{1,200})[ \t]*\r?\nContent-', re.IGNORECASE | re.MULTILINE)
_BREAKS_WORDS = re.compile(r'delsp="?yes', re.IGNORECASE).search  # RFC 3676.
_ABOUT_MIME = re.compile(r"\bmime\b|multi-?part", re.IGNORECASE)
_FOOTER = re.compile(r"\n\r?\n(?=[^\n]*[^A-Za-z0-9+/=\r\n])")
_NOT_QUOTED_PRINTABLE = re.compile(rb"=(?![0-9A-F]{2}|\r?\n)")
_UUENCODED = re.compile(r"^begin [0-7]{3,4} (.+)\n((?:[!-`][ -`]*\n)+) ?\n?end$", re.MULTILINE)


class Body(NamedTuple):
    text: str
    markup: str = ""
    # What it says, whichever program wrote it down: its words, its links, and what only its other versions say.
    said: str = ""


class Parts:
    def __init__(self, message: Message) -> None:
        self.attachments: list[File] = []
        self.by_id: dict[str, bytes] = {}
        self.exception = ""
        self.signed = False
        self._whole = message
        self._ids: dict[int, str] = {}
        self._wrapped: list[Body] = []
        self.bodies = self._read(message)
        if self._wrapped:
            self.bodies = _one_of([self.bodies, self._wrapped])
        if self._ids:
            shown = {name.lower() for body in self.bodies for name in _REFERENCES(body.markup)}
            for index, name in self._ids.items():
                if name in shown:
                    self.attachments[index] = self.attachments[index]._replace(inline=True)

    def _read(self, part: Message) -> list[Body]:
        media_type = part.get_content_type()
        if media_type.startswith("multipart/") and part.is_multipart():
            bodies = self._read_several(media_type, cast(list[Message], part.get_payload()))
            return [*_outside_parts(part.preamble), *bodies, *_outside_parts(part.epilogue)]
        name, data = _file_name(part), _bytes_of(part)
        if media_type.startswith("multipart/") and (boundary := _BOUNDARY.search(data)):  # Not the one that it names.
            header = b'Content-Type: %s; boundary="%s"\n\n' % (media_type.encode("ascii", "replace"), boundary[1])
            if (parted := message_from_bytes(header + data, policy=RAW)).is_multipart():
                return self._read(parted)
        exception = "" if data.strip() else stated_exception(part)
        # A multipart whose boundary never comes has only text.
        is_text = media_type in BODIES or media_type.startswith("multipart/")
        if is_text and not name and part.get_content_disposition() != "attachment":
            self.exception = self.exception or exception
            return self._read_text(part, media_type, data)
        if data.startswith(TNEF) and self._unwrap(data):
            return []
        if media_type in SEALED or (name.lower() == "smime.p7m" and data.startswith(b"\x30")):
            if (signed := _signed_content(data)) is None:
                exception = ENCRYPTED
                if part is self._whole:
                    self.exception = exception
                    return []
            elif re.match(rb"[!-9;-~]+:|\r?\n", signed):
                self.signed, inner = True, message_from_bytes(signed, policy=RAW)
                self._whole = inner if part is self._whole else self._whole
                return self._read(inner)
            elif signed:
                name, data = name.removesuffix(".p7m"), signed
        if data.startswith(RIGHTS_MANAGED):
            self.exception = exception = PROTECTED
        name = name or f"attachment {len(self.attachments) + 1}{mimetypes.guess_extension(media_type) or ''}"
        if content_id := str(part.get("content-id", "")).strip().strip("<>").lower():
            self.by_id[content_id], self._ids[len(self.attachments)] = data, content_id
        blob = None if exception and not data else Blob.of(data)
        self.attachments.append(File(name, blob, exception, inline="x-hidden" in part))
        return []

    def _read_several(self, media_type: str, parts: list[Message]) -> list[Body]:
        if media_type == "multipart/encrypted":
            self.exception = ENCRYPTED
        elif media_type == "multipart/signed" and parts and parts[-1].get_content_type() in SIGNATURES:
            self.signed, parts = True, parts[:-1]
        read = [self._read(part) for part in parts]
        return _one_of(read) if media_type == "multipart/alternative" else [body for each in read for body in each]

    def _read_text(self, part: Message, media_type: str, data: bytes) -> list[Body]:
        if media_type.endswith("/rtf"):
            from apps.ingest.core.readers.rtf import rtf_to_text

            text = rtf_to_text(data)
        elif media_type == "text/html":
            text = decode_html(data, part.get_content_charset())
        else:
            text = decode(data, part.get_content_charset("utf-8"))
        if media_type == "text/html":
            if ";base64," in text:
                self._take_pasted(text)
            shown = html_to_text(text).strip()
            links = ["".join(value) for name, *value in _TARGETS(text) if name.lower() != "alt"]
            links = [unescape(link) for link in links if not link.lower().startswith("cid:")]
            return [Body(shown, text, " ".join([*shown.split(), *links]))] if text.strip() else []
        if _BREAKS_WORDS(str(part.get("content-type"))):
            text = re.sub(r"(?<!^--) \n(?=[^>\n])", "", text, flags=re.MULTILINE)
        if "begin " in text:
            text = _UUENCODED.sub(self._detach, text)
        if (text := text.strip()).startswith("-----BEGIN PGP MESSAGE-----"):
            self.exception = ENCRYPTED
        return [Body(text, "", " ".join(text.split()))] if text else []

    def _take_pasted(self, markup: str) -> None:
        """Web mail can write a pasted screenshot into the body itself."""
        for extension, encoded in dict.fromkeys(_PASTED(markup)):
            with suppress(ValueError):
                name = f"picture {len(self.attachments) + 1}.{extension.lower()}"
                self.attachments.append(File(name, Blob.of(base64.b64decode(encoded + "==")), inline=True))

    def _detach(self, found: re.Match[str]) -> str:
        try:
            data = b"".join(binascii.a2b_uu(line) for line in found[2].splitlines())
        except binascii.Error:
            return found[0]
        self.attachments.append(File(found[1].strip(), Blob.of(data)))
        return ""

    def _unwrap(self, data: bytes) -> bool:
        """What winmail.dat holds is this message's own: its formatted body and its attachments."""
        from apps.ingest.core.outlook import mime, tnef

        item = tnef.read_tnef(data)
        if item.damage and not item.attachments:
            return False  # As an attachment it keeps its bytes, and reports the damage itself.
        bodies = self._read(message_from_bytes(mime.as_mail(item), policy=RAW))
        self._wrapped += bodies
        return True


def stated_exception(part: Message) -> str:
    """What was damaged in the Outlook item that this was made from."""
    stated = part.get("x-unreadable")
    text = header_text(stated) if isinstance(stated, str) else ""
    return text if text.partition(": ")[0] in tuple(Reason) else ""


def header_text(raw: str) -> str:
    if not raw.isascii():
        raw = decode(raw.encode("utf-8", "surrogateescape"), "utf-8")
    text = " ".join(raw.split())
    return " ".join(policy.default.header_factory("subject", text).split()) if "=?" in text else text


def _one_of(alternatives: list[list[Body]]) -> list[Body]:
    """The plain version, which comes first, is the text if it has every word. No version's words are lost."""
    versions = [
        Body("\n\n".join(b.text for b in each), "".join(b.markup for b in each), " ".join(b.said for b in each))
        for each in alternatives
        if each
    ]
    if len(versions) < 2:
        return next(filter(None, alternatives), [])
    words = [set(_WORDS(version.text.casefold())) for version in versions]
    richest = next((version for version in reversed(versions) if version.markup), versions[0])
    known = set(_WORDS(f"{richest.said} {_hints(richest.markup)}".casefold()))
    said = " ".join([richest.said, *sorted(set().union(*words) - known)])
    fullest = max(range(len(versions)), key=lambda index: len(words[index]))
    # A stub such as "This message is in HTML" comes last.
    stub = len(words[0]) < 20 and len(words[fullest]) > 1.5 * len(words[0])
    chosen = fullest if stub or words[0] < words[fullest] else 0
    lines, seen = [versions[chosen].text], words[chosen]
    for version, its_words in zip(versions, words, strict=True):
        if not its_words <= seen:
            more = [line for line in version.text.splitlines() if not seen.issuperset(_WORDS(line.casefold()))]
            lines += ["", "[In another version of the body]", *more]
            seen = seen | its_words
    return [Body("\n".join(lines), richest.markup, said)]


def _outside_parts(written: str | None) -> list[Body]:
    """Mail programs hide it, and mostly it only says what MIME is. But scripts and lists put their words there."""
    if not written or not _WORDS(written) or (len(written) < 600 and _ABOUT_MIME.search(written)):
        return []
    text = decode(written.encode("utf-8", "surrogateescape")).strip()
    return [Body(text, "", " ".join(text.split()))]


def _hints(markup: str) -> str:
    """What a mail program writes into the plain version in the place of images."""
    return " ".join(["image cid", *("".join(value) for _, *value in _TARGETS(markup))]) if markup else ""


def _signed_content(data: bytes) -> bytes | None:
    from asn1crypto.cms import ContentInfo

    try:
        sealed = ContentInfo.load(data)
        if sealed["content_type"].native == "signed_data":
            return bytes(sealed["content"]["encap_content_info"]["content"].native or b"")
    except (ValueError, TypeError):
        pass
    return None


def _bytes_of(part: Message) -> bytes:
    encoding = str(part.get("content-transfer-encoding", "")).strip().lower()
    if not part.is_multipart():
        return (encoding == "base64" and _pieced_base64(part)) or cast(bytes, part.get_payload(decode=True))
    data = b"".join(inner.as_bytes(policy=RAW) for inner in cast(list[Message], part.get_payload()))
    # MIME forbids encoding an attached message, so the parser does not decode one; some mailers do it anyway.
    if encoding == "quoted-printable" and not _NOT_QUOTED_PRINTABLE.search(data):
        return quopri.decodestring(data)
    return base64.b64decode(data + b"==") if encoding == "base64" and b":" not in data else data


def _pieced_base64(part: Message) -> bytes | None:
    """If it was encoded in pieces, or a list added its footer unencoded. The parser would stop at the first padding."""
    written = cast(str, part.get_payload())
    is_body = part.get_content_maintype() == "text" and not _file_name(part)
    encoded, *footer = _FOOTER.split(written, maxsplit=1) if is_body else [written]
    padding = encoded.find("=")
    if footer or (padding >= 0 and encoded[padding:].strip("= \t\r\n")):
        with suppress(ValueError):
            data = b"".join(base64.b64decode(piece + "==") for piece in encoded.split("="))
            return b"\n\n".join([data, *map(str.encode, footer)])
    return None


def _file_name(part: Message) -> str:
    raw = [value for name, value in part.raw_items() if name.lower() in ("content-disposition", "content-type")]
    if not any("name" in value.lower() for value in raw):
        return ""
    if all(value.isascii() for value in raw):
        return header_text(part.get_filename(""))
    decoded = Message()
    for name, value in part.raw_items():
        decoded[name] = header_text(value)
    return decoded.get_filename("")
