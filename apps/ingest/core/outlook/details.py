"""What an appointment, a task or a contact says in its fields, as lines of text."""

from datetime import datetime
from typing import Any

from apps.ingest.core.outlook.mapi import ADDRESS, APPOINTMENT, TASK, Item, Tag

START, END = APPOINTMENT | 0x820D, APPOINTMENT | 0x820E
MEMBERS = ADDRESS | 0x8054
_MEETING = {
    "Start": (START, 0x0060),
    "End": (END, 0x0061),
    "Location": (APPOINTMENT | 0x8208,),
    "Repeats": (APPOINTMENT | 0x8232,),
}
_TASK = {
    "Start": (TASK | 0x8104,),
    "Due": (TASK | 0x8105,),
    "Completed": (TASK | 0x810F,),
    "Owner": (TASK | 0x811F,),
}
_CONTACT = {
    "Name": (Tag.DISPLAY_NAME,),
    "Nickname": (0x3A4F,),
    "Job title": (0x3A17,),
    "Department": (0x3A18,),
    "Company": (0x3A16,),
    "Office": (0x3A19,),
    "E-mail": (ADDRESS | 0x8084, ADDRESS | 0x8083),
    "E-mail 2": (ADDRESS | 0x8094, ADDRESS | 0x8093),
    "E-mail 3": (ADDRESS | 0x80A4, ADDRESS | 0x80A3),
    "Instant messaging": (ADDRESS | 0x8062,),
    "Business phone": (0x3A08,),
    "Business phone 2": (0x3A1B,),
    "Company phone": (0x3A57,),
    "Home phone": (0x3A09,),
    "Home phone 2": (0x3A2F,),
    "Mobile phone": (0x3A1C,),
    "Other phone": (0x3A1F,),
    "Pager": (0x3A21,),
    "Business fax": (0x3A24,),
    "Home fax": (0x3A25,),
    "Business address": (ADDRESS | 0x801B,),
    "Home address": (ADDRESS | 0x801A,),
    "Other address": (ADDRESS | 0x801C,),
    "Postal address": (0x3A15,),
    "Web page": (0x3A51, 0x3A50),
    "Manager": (0x3A4E,),
    "Assistant": (0x3A30,),
    "Partner": (0x3A48,),
    "Birthday": (0x3A42,),
}
_FIELDS: dict[str, dict[str, Any]] = {
    "ipm.appointment": _MEETING,
    "ipm.schedule.meeting": _MEETING,
    "ipm.ole.class.{00061055": _MEETING,  # A changed occurrence, attached to its series.
    "ipm.task": _TASK,
    "ipm.contact": _CONTACT,
    "report.": {"Report": (Tag.REPORT,)},
}


def details_of(item: Item, message_class: str) -> str:
    fields = next((fields for start, fields in _FIELDS.items() if message_class.startswith(start)), {})
    lines = [(label, next(filter(None, (_shown(item, key) for key in keys)), "")) for label, keys in fields.items()]
    if message_class.startswith("ipm.distlist") and isinstance(members := item.value(MEMBERS), list):
        lines += [("Member", _member(item, entry)) for entry in members if isinstance(entry, bytes)]
    return "\n".join(f"{label}: {value}" for label, value in lines if value)


def _shown(item: Item, key: int) -> str:
    value = item.value(key)
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M} UTC"
    return ", ".join(filter(None, map(str.strip, item.decoded(value).splitlines())))


def _member(item: Item, entry: bytes) -> str:
    """From a one-off entry id (MS-OXCDATA 2.2.5.1): a name, a kind of address and an address."""
    wide = entry[23:24] >= b"\x80"
    strings = entry[24:].decode("utf-16-le", "replace") if wide else item.decoded(entry[24:])
    name, _, address, *_ = [*strings.split("\0"), "", ""]
    return name if address in name else f"{name} <{address}>"
