"""A message as programs really save it, put in the form that the parser expects.

Otherwise it would pass for text, with its attachments left in that text as base64.
"""

import codecs
import re

EMLX_LINE_BYTES = 11
_USUAL_START = re.compile(rb"[\w-]++:[^\r\n]*+\r?\n")
# Apple Mail's .emlx starts with the message's length, and ends with its flags.
_EMLX = re.compile(rb"(\d{1,10}) *\n")
_BANNER = re.compile(rb"(?:>From |Microsoft Mail Internet Headers )[^\n]*\n")
_FIRST_LINE_END = re.compile(rb"[^\r\n]{1,1000}(\r\r\n|\r(?=[^\r\n]))")
_END_OF_HEADERS = re.compile(rb"\n\r?\n|\Z")
_MIME_HEADER = re.compile(rb"\n(?:Content-Type|MIME-Version|Message-ID):", re.IGNORECASE)
_SPACED_NAME = re.compile(rb"^([\w-]+)[ \t]+:", re.MULTILINE)
_NO_HEADER = re.compile(rb"\n(?![ \t]|[!-9;-~]+:)")


def unwrapped(data: bytes) -> bytes:
    """It may be given only the start of a file."""
    if _USUAL_START.match(data):
        return data
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n")
    if length := _EMLX.match(data):
        end = length.end() + int(length[1])
        if end == len(data) or data.startswith(b"<?xml", end) or (end > len(data) and length.end() == EMLX_LINE_BYTES):
            data = data[length.end() : end]
    # The line ends of the old Mac OS, and those that were converted twice.
    if (ending := _FIRST_LINE_END.match(data)) and (ending[1] != b"\r" or b"\n" not in data[:1000]):
        data = data.replace(ending[1], b"\n")
    return data[banner.end() :] if (banner := _BANNER.match(data)) else data


def with_whole_headers(data: bytes) -> bytes:
    """The parser takes the first line that is no header for the body. If MIME headers follow, it was only wrapped."""
    end = next(_END_OF_HEADERS.finditer(data)).start()
    last = max((header.start() for header in _MIME_HEADER.finditer(data, 0, end)), default=0)
    if not _NO_HEADER.search(data, 0, last):
        return data
    return _NO_HEADER.sub(b"\n ", _SPACED_NAME.sub(rb"\1:", data[:last])) + data[last:]
