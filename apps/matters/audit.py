"""The audit log. Each entry's hash covers the one before, and the newest hash is also kept outside the database."""

import fcntl
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection
from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.module_loading import import_string
from more_itertools import chunked

from apps.matters.models import AuditEntry, Counters, Matter, Mention, User

Head = tuple[int, str]  # An entry's position and hash.

# The details that hold documents' numbers, as a list or as the keys of a mapping.
NUMBERED = ("numbers", "digests")

# Whether the request in hand has left an entry.
recorded = ContextVar("recorded", default=False)

_masks: list[str] = []


class Link(NamedTuple):
    position: int
    at: str
    actor: str
    event: str
    details_json: str
    hash: str = ""
    document: str | None = None


def append(counters: Counters, actor: User | None, event: str, details: dict[str, Any]) -> None:
    position, now = counters.audit + 1, timezone.now()
    link = Link(position, time_text(now), actor.username if actor else "", event, as_stored(details))
    link = link._replace(hash=_hash(counters.audit_hash, link), document=identifier_in(details))
    AuditEntry(matter_id=counters.pk, **link._asdict() | {"at": now}).save(force_insert=True)
    _mention(counters.pk, position, numbers_in(event, details))
    counters.audit, counters.audit_hash = position, link.hash
    recorded.set(True)


def as_stored(details: dict[str, Any]) -> str:
    return json.dumps(details, cls=DjangoJSONEncoder, sort_keys=True, separators=(",", ":"))


def register_mask(mask: str) -> None:
    """The dotted path of `function(matter, entries)`, which takes what nobody may now read out of their details."""
    _masks.append(mask)


def as_shown(matter: Matter, entries: Iterable[AuditEntry]) -> list[AuditEntry]:
    """For people to read, and never to be saved. The stored entries stay whole, and `verify` checks those."""
    shown = list(entries)
    for mask in _masks:
        import_string(mask)(matter, shown)
    return shown


def keep_head(matter: Matter, before: Head, after: Head, ledger: int = 0) -> None:
    """The file's first line is the newest head. Any others are heads that the chain no longer passes through."""
    matter.folder.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.open(_head_path(matter), os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        old = file.read()
        kept, line = _heads_in(old.decode(errors="replace"))[:1], _line(after, ledger).encode()
        new = line + old[len(line) :]
        if kept and kept[0][0] >= after[0]:
            return
        if kept and kept != [before] and not matter.audit_entries.filter(position=kept[0][0], hash=kept[0][1]).exists():
            new += _line(kept[0]).encode()  # Or ordinary work would soon wipe out the sign of a cut.
        # A full disk may take only a part. A head that is behind is no fault, but half of each would look like one.
        if (written := os.pwrite(file.fileno(), new, 0)) < len(new):
            os.pwrite(file.fileno(), old[:written], 0)
            file.truncate(len(old))


def kept_ledger(matter: Matter) -> int:
    """How many decisions there were when the head was last kept."""
    found = re.match(r"\d{20} \w{64} (\d{20})", _kept(matter))
    return int(found[1]) if found else 0


def chain_faults(matter: Matter) -> Iterator[str]:
    # In this order, so that entries which are written during the check cannot look like faults.
    kept = _heads_in(_kept(matter))
    newest = matter.audit_entries.order_by("-position").values_list("position", flat=True).first() or 0
    counters = Counters.objects.get(pk=matter.pk)
    if not kept:
        yield "The audit log's head is missing from the data folder."
    if newest > counters.audit:
        yield f"Audit entries {counters.audit + 1} to {newest} lie beyond the matter's counter."
    heads = [("the head kept in the data folder", head) for head in kept]
    heads.append(("the matter's counter", (counters.audit, counters.audit_hash)))

    position, digest, end = 0, "", max(newest, counters.audit)
    mentions = matter.mentions.filter(position__lte=end).order_by("position", "number")
    indexed = groupby(mentions.values_list("position", "number").iterator(), itemgetter(0))
    place, group = next(indexed, (end + 1, iter(())))
    for link in links(matter, end):
        while place < link.position:
            place, group = next(indexed, (end + 1, iter(())))
        numbers = [number for _, number in group] if place == link.position else []
        if link.position != position + 1:
            yield f"Audit entries are missing from {position + 1} to {link.position - 1}."
        elif link.hash != _hash(digest, link):
            yield f"Audit entry {link.position} ({link.event}) was altered."
        elif not _is_found_by(link, numbers):
            yield f"Audit entry {link.position} ({link.event}) was altered: it is filed under other documents."
        position, digest = link.position, link.hash
        for name, head in heads:
            if head[0] == position and head[1] != digest:
                yield f"Audit entry {position} does not match {name}."
    for name, (last, _) in heads:
        if last > position:
            yield f"Audit entries are missing from {position + 1} to {last}, going by {name}."


def links(matter: Matter, last: int) -> Iterator[Link]:
    """The chain as it is stored, even where an edit has left a row that could not be read as an entry."""
    rows = matter.audit_entries.filter(position__lte=last).order_by("position")
    columns = rows.values_list("position", Cast("at", TextField()), *Link._fields[2:])
    return (Link(position, hashed_time(at), *rest) for position, at, *rest in columns.iterator())


def hashed_time(stored: str) -> str:
    """From the database's own text for it. What is no time is left as it is, and so matches no hash."""
    try:
        at = datetime.fromisoformat(stored)
        return time_text(at if at.tzinfo else at.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        return stored


def time_text(at: datetime) -> str:
    return at.astimezone(UTC).isoformat(timespec="microseconds")


def details_digest(details_json: str) -> str:
    return hashlib.sha256(details_json.encode()).hexdigest()


def identifier_in(details: dict[str, Any]) -> str | None:
    return named if isinstance(named := details.get("document"), str) else None


def numbers_in(event: str, details: dict[str, Any]) -> list[int]:
    """The documents that an entry names by number, in order. A load names only the first that it added."""
    named = [number for key in NUMBERED for number in details.get(key, ())]
    if event == "documents.added" and "first" in details:
        named.append(details["first"])
    elif event.startswith("release.") and "number" in details:
        named.append(details["number"])
    elif event == "clawback.confirmed":
        named += [n for key, each in details.items() if key != "volumes" and isinstance(each, list) for n in each]
    return sorted(set(map(int, named)))


def _mention(matter_id: int, position: int, numbers: list[int]) -> None:
    # Every `next` comes this way, and the ORM would take longer to build the statement than the database to run it.
    for some in chunked(numbers, 500):
        rows = ", ".join(f"({matter_id:d}, {number:d}, {position:d})" for number in some)
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO {Mention._meta.db_table} (matter_id, number, position) VALUES {rows}")


def _is_found_by(link: Link, numbers: list[int]) -> bool:
    try:
        details = json.loads(link.details_json)
        return (link.document, numbers) == (identifier_in(details), numbers_in(link.event, details))
    except (ValueError, TypeError, AttributeError):  # Whoever wrote such details also made the hash fit.
        return False


def _hash(previous: str, link: Link) -> str:
    # The details go in by their own hash, so that the chain can be recomputed where they must be withheld.
    content = [previous, link.position, link.at, link.actor, link.event, details_digest(str(link.details_json))]
    return hashlib.sha256(json.dumps(content, default=repr).encode()).hexdigest()


def _kept(matter: Matter) -> str:
    with suppress(FileNotFoundError), _head_path(matter).open(errors="replace") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        return file.read()
    return ""


def _head_path(matter: Matter) -> Path:
    return matter.folder / "audit-head"


def _line(head: Head, ledger: int = 0) -> str:
    return f"{head[0]:020} {head[1]} {ledger:020}\n"  # Of fixed width, so that it is overwritten whole.


def _heads_in(text: str) -> list[Head]:
    return [(int(position), digest) for position, digest in re.findall(r"^(\d{20}) (\w{64})", text, re.MULTILINE)]
