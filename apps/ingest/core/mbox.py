"""An mbox file: messages end to end, each after a line such as `From ann@acme.example Tue Mar  5 09:30:00 2024`."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from apps.ingest.core.blobs import MEMORY_BYTES, Blob

BLOCK_BYTES = 1 << 20
SEPARATOR_BYTES = 2048
# Written before a message with too few headers to be known for mail.
ENVELOPE_HEADER = b"X-Mbox-From: "

_DAY = rb"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_MONTH = rb"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE = rb"%s,? +(?:%s +\d\d?|\d\d? %s +\d{4}) +\d\d?:\d\d" % (_DAY, _MONTH, _MONTH)
_HEADER = rb"[!-9;-~]{1,80}:"
# Many writers leave a body's "From " lines as they are, so only a whole line of this form parts two messages.
_SEPARATOR = re.compile(
    rb'From (?:(?:"[^"\n]*")?\S*(?: at \S+)? +%s[-+:\w ]{0,40}\r?\n(?=%s|\r?\n)|(?:- ?|\S+@\S+)?\r?\n(?=%s))'
    % (_DATE, _HEADER, _HEADER)
)
_START = re.compile(rb"(?:\xef\xbb\xbf)?[\r\n]*(?=From )")
_QUOTED = re.compile(rb"^>(>*From )", re.MULTILINE)
_LENGTH = re.compile(rb"\nContent-Length: *(\d{1,12})\r?\n", re.IGNORECASE)
_END_OF_HEADERS = re.compile(rb"\n\r?\n")


def is_mbox(blob: Blob) -> bool:
    """A file of one message is that message, and stays its own native."""
    head = blob.head()
    if not (start := _START.match(head)) or not _SEPARATOR.match(head, start.end()):
        return False
    with blob.open() as file:
        return _end_of_message(file, start.end(), blob.size) < blob.size


def spans(file: IO[bytes], size: int) -> Iterator[tuple[int, int]]:
    start = file.read(BLOCK_BYTES).index(b"From ")
    while start < size:
        end = _end_of_message(file, start, size)
        yield start, end
        start = end


def open_message(file: IO[bytes], start: int, end: int, scratch: Path) -> IO[bytes]:
    from apps.ingest.core.readers.mail import is_mail

    file.seek(start)
    envelope = file.readline()
    message = tempfile.SpooledTemporaryFile(MEMORY_BYTES, dir=str(scratch))  # noqa: SIM115
    while block := file.read(min(BLOCK_BYTES, end - file.tell())):
        block += file.readline(min(BLOCK_BYTES, end - file.tell()))
        if not message.tell() and (block.startswith((b"\n", b"\r")) or not is_mail(block[: 16 << 10])):
            message.write(ENVELOPE_HEADER + envelope[5:])
        if file.tell() == end and block.endswith((b"\n\n", b"\n\r\n")):  # The empty line belongs to the mbox.
            block = block[:-1].removesuffix(b"\r")
        message.write(unquoted(block))
    message.seek(0)
    return message


def unquoted(data: bytes) -> bytes:
    return _QUOTED.sub(rb"\1", data) if b">From " in data else data


def _end_of_message(file: IO[bytes], start: int, size: int) -> int:
    if stated := _stated_end(file, start, size):
        return stated
    step = 16 << 10
    while start < size:
        file.seek(start)
        block, at = file.read(step + SEPARATOR_BYTES), 0
        while at := block.find(b"\nFrom ", at, step + 5) + 1:
            if _SEPARATOR.match(block, at, at + SEPARATOR_BYTES):
                return start + at
        start, step = start + step, min(2 * step, BLOCK_BYTES)
    return size


def _stated_end(file: IO[bytes], start: int, size: int) -> int:
    """Some writers state each body's length instead of quoting. It is believed if a message or the file ends there."""
    file.seek(start)
    head = file.read(16 << 10)
    if not (body := _END_OF_HEADERS.search(head)) or not (length := _LENGTH.search(head, 0, body.end())):
        return 0
    end = start + body.end() + int(length[1])
    file.seek(min(end, size))
    after = file.read(SEPARATOR_BYTES)
    rest = after.lstrip(b"\r\n")
    end += len(after) - len(rest)
    return end if end == size or _SEPARATOR.match(rest) else 0
