"""An iCalendar file of several items, such as a whole calendar's export, parted into a file for each."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from apps.ingest.core.blobs import Blob

MAX_PARTED_BYTES = 256 << 20
is_calendar = re.compile(rb"(?:\xef\xbb\xbf)?\s*BEGIN:VCALENDAR", re.IGNORECASE).match

_EDGE = re.compile(rb"^(BEGIN|END):(VEVENT|VTODO|VJOURNAL|VFREEBUSY|VTIMEZONE)[ \t]*\r?(?:\n|\Z)", re.I | re.M)
_ID = re.compile(rb"^UID[:;](.*(?:\n[ \t].*)*)", re.I | re.M)
_ZONE = re.compile(rb'TZID[:=]"?([^\r\n:;"]+)', re.IGNORECASE)


def has_several_items(blob: Blob) -> bool:
    if not is_calendar(blob.head()) or blob.size > MAX_PARTED_BYTES:
        return False
    return len(list(islice(calendar_items(blob.read()), 2))) == 2


def calendar_items(data: bytes) -> Iterator[bytes]:
    """A series stays with the changed occurrences that follow it, and each item with the time zones it names."""
    if not (first := _EDGE.search(data)):
        return
    opening = data[: first.start()]
    zones = {named[1]: block for is_zone, block in _blocks(data) if is_zone and (named := _ZONE.search(block))}
    items = enumerate(block for is_zone, block in _blocks(data) if not is_zone)
    for _, series in groupby(items, lambda item: _ID.findall(item[1])[:1] or item[0]):
        body = b"".join(block for _, block in series)
        named_zones = dict.fromkeys(_ZONE.findall(re.sub(rb"\r?\n[ \t]", b"", body)))
        yield b"".join([opening, *(zones.get(name, b"") for name in named_zones), body, b"END:VCALENDAR\r\n"])


def _blocks(data: bytes) -> Iterator[tuple[bool, bytes]]:
    """One that lacks its end runs to the next, so that no line is dropped."""
    start, is_zone = None, False
    for edge in _EDGE.finditer(data):
        begins = edge[1].upper() == b"BEGIN"
        if start is not None:
            yield is_zone, data[start : edge.start() if begins else edge.end()]
        start, is_zone = edge.start() if begins else None, edge[2].upper() == b"VTIMEZONE"
    if start is not None:
        yield is_zone, data[start:]
