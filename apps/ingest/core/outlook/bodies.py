"""Outlook's RTF bodies: their compression (MS-OXRTFCP), and the HTML that most of them wrap (MS-OXRTFEX)."""

import re
import struct

from apps.ingest.core.outlook.mapi import charset_of
from apps.ingest.core.readers.office.codepages import CHARSETS
from apps.ingest.core.readers.text import decode

WINDOW = 4096
PRESET = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor MS Sans Serif"
    rb"SymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0"
    b"\r\n"
    rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)
_TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d{1,9})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL)
_FONT = re.compile(rb"\\f(\d{1,9})[^;{}]{0,60}?\\fcharset(\d{1,3})")
_NOT_HTML = {b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"pntext"}
_CHARACTERS = {b"par": "\n", b"line": "\n", b"tab": "\t", b"lquote": "‘", b"rquote": "’", b"ldblquote": "“"}
_CHARACTERS |= {b"rdblquote": "”", b"bullet": "•", b"endash": "–", b"emdash": "—"}
_SYMBOLS = {b"{": "{", b"}": "}", b"\\": "\\", b"~": "\xa0", b"_": "-", b"\n": "\n", b"\r": "\n"}


def decompress(data: bytes) -> bytes:
    _, size, method = struct.unpack_from("<II4s", data)
    if method == b"MELA":
        return data[16:]
    if method != b"LZFu":
        raise ValueError("its RTF body is not compressed as Outlook does it")
    out, at, end = bytearray(WINDOW) + PRESET, 16, len(data)
    start = len(out)
    while at < end:
        flags = data[at] | 0x100
        at += 1
        while flags > 1 and at + (flags & 1) < end:
            if flags & 1:
                back = (len(out) - (data[at] << 4 | data[at + 1] >> 4)) % WINDOW
                if not back:
                    return bytes(out[start:])
                length, source = (data[at + 1] & 15) + 2, len(out) - back
                out += out[source : source + length] if length <= back else (out[source:] * length)[:length]
                at += 2
            else:
                out.append(data[at])
                at += 1
            flags >>= 1
    if len(out) - start < size:
        raise ValueError("its RTF body is cut short")
    return bytes(out[start:])


def wraps_html(rtf: bytes) -> bool:
    return rb"\fromhtml" in rtf[:200]


def wraps_text(rtf: bytes) -> bool:
    return rb"\fromtext" in rtf[:200]


def wrapped_html(rtf: bytes) -> str:
    stated = re.search(rb"\\ansicpg(\d{1,5})", rtf[:200])
    usual = int(stated[1]) if stated else 1252
    fonts = {int(font): CHARSETS.get(int(script), usual) for font, script in _FONT.findall(rtf) if int(script)}
    pieces: list[str] = []
    pending = bytearray()  # A character of two bytes comes as two tokens.
    skipped, muted, page, stand_ins = False, False, usual, 1
    groups, optional, to_drop = [], False, 0

    def write(text: str = "") -> None:
        if pending:
            pieces.append(pending.decode() if pending.isascii() else decode(bytes(pending), charset_of(page)))
            pending.clear()
        pieces.append(text)

    for token in _TOKEN.finditer(rtf):
        word, number, code, symbol, brace, plain = token.groups()
        if brace:
            write()
            to_drop = 0
            if brace == b"{":
                groups.append((skipped, muted, page, stand_ins))
            elif groups:
                skipped, muted, page, stand_ins = groups.pop()
        elif skipped:
            continue
        elif symbol == b"*":
            optional = True
        elif word == b"htmltag":
            optional, muted, page = False, False, usual
        elif optional or word in _NOT_HTML:
            optional, skipped = False, True
        elif word == b"htmlrtf":
            muted = number != b"0"
        elif word == b"f" and number:
            write()
            page = fonts.get(int(number), usual)
        elif word == b"uc" and number:
            stand_ins = max(0, int(number))
        elif muted:
            continue
        elif word == b"u" and number:
            write(chr(int(number) & 0xFFFF))
            to_drop = stand_ins
        elif plain or code:
            run = plain or bytes([int(code, 16)])
            pending.extend(run[to_drop:])
            to_drop = max(0, to_drop - len(run))
        elif character := _CHARACTERS.get(word) or _SYMBOLS.get(symbol):
            write(character)
    write()
    return "".join(pieces).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").rstrip("\0")
