"""Appointments, invitations and tasks in iCalendar files (RFC 5545)."""

import base64
import mimetypes
from datetime import UTC, date, datetime, time
from typing import Any

from apps.documents.core.content import Content
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.dates import in_utc
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.html import html_to_text
from apps.ingest.core.readers.reading import Reading
from apps.ingest.core.readers.text import decode

LABELS = {
    "SUMMARY": "Subject",
    "RECURRENCE-ID": "In place of",
    "DTSTART": "Start",
    "DTEND": "End",
    "DURATION": "Lasts",
    "DUE": "Due",
    "COMPLETED": "Completed",
    "RRULE": "Repeats",
    "EXDATE": "Except",
    "FREEBUSY": "Busy",
    "LOCATION": "Location",
    "STATUS": "Status",
    "ORGANIZER": "Organizer",
    "ATTENDEE": "Attendee",
    "CONTACT": "Contact",
    "RESOURCES": "Resources",
    "CATEGORIES": "Categories",
    "URL": "Link",
    "COMMENT": "Comment",
}


def read_calendar(blob: Blob, aids: Aids) -> Reading:
    from icalendar import Calendar

    # A line may be folded in the middle of a character.
    source = decode(blob.read().replace(b"\r\n ", b"").replace(b"\r\n\t", b""), "utf-8-sig")
    try:
        calendars = Calendar.from_ical(source.encode(), multiple=True)
        items = [item for each in calendars for item in each.subcomponents if item.name != "VTIMEZONE"]
        if items and not any(item.errors for item in items):
            return _reading(items)
    except (ValueError, TypeError, AttributeError, LookupError):
        pass
    # As written it is still legible, and nothing is left out.
    empty = "BEGIN:VEVENT" not in source.upper() and "BEGIN:VTODO" not in source.upper()
    exception = str(Unreadable(Reason.NO_TEXT, "the calendar is empty")) if empty else ""
    return Reading(Content("calendar", text=source.replace("\\n", "\n").replace("\\,", ","), exception=exception))


def _reading(items: list[Any]) -> Reading:
    first, files = items[0], list[File]()
    invited = _values(first, "ATTENDEE")
    optional = [person for person in invited if person.params.get("ROLE") == "OPT-PARTICIPANT"]
    when = next(iter(_values(first, "DTSTART") or _values(first, "DUE") or _values(first, "DTSTAMP")), None)
    content = Content(
        "calendar",
        subject=" ".join(map(str, _values(first, "SUMMARY"))),
        sender=", ".join(map(_person, _values(first, "ORGANIZER"))),
        to=", ".join(_person(person) for person in invited if person.params.get("ROLE") != "OPT-PARTICIPANT"),
        cc=", ".join(map(_person, optional)),
        date=_moment(when.dt) if when else None,
        text="\n\n".join([_text(item, files) for item in items]),
        metadata={"UID": str(first["UID"])} if "UID" in first else {},
    )
    return Reading(content, files)


def _text(item: Any, files: list[File]) -> str:
    lines = [f"{label}: {_shown(name, value)}" for name, label in LABELS.items() for value in _values(item, name)]
    for attached in _values(item, "ATTACH"):
        if attached.params.get("ENCODING", "").upper() == "BASE64" or type(attached).__name__ == "vBinary":
            names = (attached.params.get(name) for name in ("X-FILENAME", "FILENAME", "X-APPLE-FILENAME"))
            ending = mimetypes.guess_extension(attached.params.get("FMTTYPE", "")) or ""
            name = next(filter(None, names), f"attachment {len(files) + 1}{ending}")
            files.append(File(name, Blob.of(base64.b64decode(attached.to_ical()))))
        else:
            lines.append(f"Attachment: {attached}")
    plain = "\n".join(map(str, _values(item, "DESCRIPTION"))).strip()
    formatted = html_to_text("".join(map(str, _values(item, "X-ALT-DESC"))))
    description = [plain] if set(formatted.split()) <= set(plain.split()) else [plain, formatted]
    return "\n\n".join(filter(None, ["\n".join(line for line in lines if not line.endswith(": ")), *description]))


def _values(item: Any, name: str) -> list[Any]:
    value = item.get(name, [])
    return value if isinstance(value, list) else [value]


def _shown(name: str, value: Any) -> str:
    if name in ("ORGANIZER", "ATTENDEE"):
        answer = value.params.get("PARTSTAT", "NEEDS-ACTION")
        return _person(value) + ("" if answer == "NEEDS-ACTION" else f" ({answer.lower()})")
    if isinstance(moment := getattr(value, "dt", None), datetime):
        return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if moment.tzinfo else f"{moment:%Y-%m-%d %H:%M}"
    if moment is not None:
        return str(moment)
    written = value if isinstance(value, str) else value.to_ical()
    return written.decode() if isinstance(written, bytes) else str(written)


def _person(value: Any) -> str:
    address = str(value)[7:] if str(value).lower().startswith("mailto:") else str(value)
    name = value.params.get("CN", "")
    return f"{name} <{address}>" if name and name != address else address


def _moment(when: Any) -> datetime | None:
    if isinstance(when, datetime):
        return in_utc(when, UTC)
    return in_utc(datetime.combine(when, time()), UTC) if isinstance(when, date) else None
