"""Outlook items for tests, and their .msg and winmail.dat forms. `pst_files` puts them in a mailbox."""

import struct
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from apps.ingest.core.readers.office.compound import write_compound

SENT = datetime(2024, 3, 5, 14, 30, tzinfo=UTC)
APPOINTMENT, ADDRESS = 0x62002, 0x62004
GUID_END = bytes.fromhex("00000000c000000000000046")
# Each named property, as its set and number, and the tag that these files give it.
NAMED = {
    name: 0x8000 + index for index, name in enumerate([(APPOINTMENT, 0x820D), (APPOINTMENT, 0x8208), (ADDRESS, 0x8083)])
}


class Ansi(bytes):
    """An 8-bit string."""


@dataclass
class Item:
    properties: dict
    recipients: list = field(default_factory=list)
    attachments: list = field(default_factory=list)  # Properties, of which the data may be an `Item`.


def item(subject="Budget", body="The numbers are attached.", attachments=None, more=None, bcc=None):
    """Says what `samples.mail` says. An attachment is bytes, an item, or its own properties."""
    properties = {0x001A: "IPM.Note", 0x0037: subject, 0x1000: body, 0x0039: SENT, 0x0C1F: "ann@acme.example"}
    recipients = [{0x0C15: 1, 0x3001: "bob@acme.example", 0x3003: "bob@acme.example"}]
    if bcc:
        recipients.append({0x0C15: 3, 0x3001: bcc[0], 0x3003: "/O=ACME/CN=X", 0x39FE: bcc[1]})
    attached = [
        {0x3707: name}
        | (held if isinstance(held, dict) else {0x3705: 5 if isinstance(held, Item) else 1, 0x3701: held})
        for name, held in (attachments or {}).items()
    ]
    return Item(
        {tag: value for tag, value in (properties | (more or {})).items() if value is not None}, recipients, attached
    )


def typed(value):
    """Its MAPI type and its bytes."""
    if isinstance(value, str):
        return 0x1F, value.encode("utf-16-le")
    if isinstance(value, int):
        return 0x03, struct.pack("<I", value)
    if isinstance(value, datetime):
        return 0x40, struct.pack("<Q", (value - datetime(1601, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1) * 10)
    return 0x1E if isinstance(value, Ansi) else 0x102, bytes(value)


def name_map():
    sets = [APPOINTMENT, ADDRESS]
    entries = [
        struct.pack("<IHH", number, (3 + sets.index(of)) << 1, tag - 0x8000) for (of, number), tag in NAMED.items()
    ]
    return {2: b"".join(struct.pack("<I", each) + GUID_END for each in sets), 3: b"".join(entries), 4: b"\0\0\0\0"}


def compressed_rtf(rtf):
    """Every byte as a literal, and then the reference to the present position that marks the end."""
    whole = len(rtf) // 8 * 8
    runs = b"".join(b"\0" + rtf[at : at + 8] for at in range(0, whole, 8))
    runs += bytes([1 << len(rtf) % 8]) + rtf[whole:] + struct.pack(">H", (207 + len(rtf)) % 4096 << 4)
    return struct.pack("<II4sI", len(runs) + 12, len(rtf), b"LZFu", 0) + runs


def msg(message):
    return write_compound(_message_storage(message, 32) | {"__nameid_version1.0": _storage(name_map(), 8)})


def _message_storage(message, header):
    storage = _storage(message.properties, header)
    for prefix, rows in (("recip", message.recipients), ("attach", message.attachments)):
        storage |= {f"__{prefix}_version1.0_#{number:08X}": _storage(row, 8) for number, row in enumerate(rows)}
    return storage


def _storage(properties, header):
    storage, fixed = {}, bytes(header)
    for key, value in properties.items():
        tag = NAMED.get(key, key)
        if isinstance(value, Item):
            storage[f"__substg1.0_{tag:04X}000D"] = _message_storage(value, 24)
            continue
        kind, data = typed(value)
        if kind not in (0x03, 0x40):
            storage[f"__substg1.0_{tag:04X}{kind:04X}"], data = data, struct.pack("<I", len(data))
        fixed += struct.pack("<HHI8s", kind, tag, 6, data)
    return storage | {"__properties_version1.0": fixed}


def tnef(message):
    def attribute(level, name, data):
        return struct.pack("<BII", level, name, len(data)) + data + struct.pack("<H", sum(data) & 0xFFFF)

    rows = struct.pack("<I", len(message.recipients)) + b"".join(map(_property_list, message.recipients))
    data = (
        b"\x78\x9f\x3e\x22\1\0"
        + attribute(1, 0x69003, _property_list(message.properties))
        + attribute(1, 0x69004, rows)
    )
    for attached in message.attachments:
        data += attribute(2, 0x69002, bytes(14)) + attribute(2, 0x69005, _property_list(attached))
    return data


def _property_list(properties):
    listed = struct.pack("<I", len(properties))
    for key, value in properties.items():
        kind, data = (
            (0x0D, struct.pack("<I", 0x20307) + GUID_END + tnef(value)) if isinstance(value, Item) else typed(value)
        )
        listed += struct.pack("<HH", kind, NAMED.get(key, key))
        if key in NAMED:
            listed += struct.pack("<I12sII", key[0], GUID_END, 0, key[1])
        listed += data if kind in (0x03, 0x40) else struct.pack("<II", 1, len(data)) + data + bytes(-len(data) % 4)
    return listed
