"""A document's own cells in the DAT. Each is built from a named fact: nothing passes through unasked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from apps.productions.core.columns import HEADER
from apps.productions.core.specification import DATE_FORMATS, Specification

_EXTENSION = re.compile(r"\.([A-Za-z0-9]{1,10})\Z")


@dataclass(frozen=True)
class Facts:
    kind: str
    is_file: bool
    identifier: str = ""
    name: str = ""
    subject: str = ""
    sender: str = ""
    to: str = ""
    cc: str = ""
    bcc: str = ""
    date: datetime | None = None
    hidden: str = ""
    size: int | None = None
    md5: str = ""
    sha256: str = ""
    custodians: Sequence[str] = ()
    headers: Mapping[str, str] = field(default_factory=dict)


def cells_of(facts: Facts, agreed: Specification) -> dict[str, str]:
    """Of the columns that were agreed, those that it fills."""
    headers = {name.casefold(): str(value) for name, value in facts.headers.items()}
    cells = {
        "CUSTODIAN": "".join(facts.custodians[:1]),
        "ALLCUSTODIANS": "; ".join(facts.custodians),
        "FROM": _one_line(facts.sender),
        "TO": facts.to,
        "CC": facts.cc,
        "BCC": facts.bcc,
        "SUBJECT": _one_line(facts.subject),
        "FILENAME": _one_line(facts.name),
        "FILEEXT": extension_of(facts.name),
        "DOCTYPE": facts.kind,
        "FILESIZE": "" if facts.size is None else str(facts.size),
        "MD5HASH": facts.md5,
        "SHA256HASH": facts.sha256,
        "MESSAGEID": headers.get("message-id", ""),
        "FOLDER": headers.get("folder", ""),
        "HIDDENCONTENT": facts.hidden,
        "CONTROLID": facts.identifier,
        **_when(facts, agreed),
    }
    values = (
        (
            source,
            headers.get(source.removeprefix(HEADER).casefold()) if source.startswith(HEADER) else cells.get(source),
        )
        for source in agreed.sources
    )
    return {source: value for source, value in values if value}


def extension_of(name: str) -> str:
    """Empty unless it is fit to end a file's name on any system."""
    found = _EXTENSION.search(name)
    return found[1].lower() if found else ""


def _when(facts: Facts, agreed: Specification) -> dict[str, str]:
    if facts.date is None:
        return {}
    zone = agreed.time_zone or "UTC"
    try:
        local = facts.date.astimezone(ZoneInfo(zone))
    except OverflowError:  # The year 1 or 9999, which mail programs write for no date.
        local, zone = facts.date.astimezone(UTC), "UTC"
    if local.fold:  # The hour that comes twice when the clocks go back is told apart only by its offset.
        zone = f"UTC{local.isoformat()[-6:]}"
    event = "LASTMOD" if facts.is_file else "SENT"
    day = DATE_FORMATS[agreed.date_format].format(local.year, local.month, local.day)
    return {f"DATE{event}": day, f"TIME{event}": f"{local:%H:%M:%S}", "TIMEZONE": zone}


def _one_line(value: str) -> str:
    return " ".join(value.splitlines())
