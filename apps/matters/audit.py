"""The audit log. Each entry's hash covers the one before, and the newest hash is also kept outside the database."""

import fcntl
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from datetime import UTC
from pathlib import Path
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone
from django.utils.module_loading import import_string

from apps.matters.models import AuditEntry, Counters, Matter, User

Head = tuple[int, str]  # An entry's position and hash.

_masks: list[str] = []


def append(counters: Counters, actor: User | None, event: str, details: dict[str, Any]) -> None:
    entry = AuditEntry(
        matter_id=counters.pk,
        position=counters.audit + 1,
        at=timezone.now(),
        actor=actor.username if actor else "",
        event=event,
        details_json=json.dumps(details, cls=DjangoJSONEncoder, sort_keys=True, separators=(",", ":")),
    )
    entry.hash = _hash(counters.audit_hash, entry)
    entry.save(force_insert=True)
    counters.audit, counters.audit_hash = entry.position, entry.hash


def register_mask(mask: str) -> None:
    """The dotted path of `function(matter, entries)`, which takes what nobody may now read out of their details."""
    _masks.append(mask)


def as_shown(matter: Matter, entries: Iterable[AuditEntry]) -> list[AuditEntry]:
    """For people to read, and never to be saved. The stored entries stay whole, and `verify` checks those."""
    shown = list(entries)
    for mask in _masks:
        import_string(mask)(matter, shown)
    return shown


def keep_head(matter: Matter, before: Head, after: Head) -> None:
    """The file's first line is the newest head. Any others are heads that the chain no longer passes through."""
    matter.folder.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.open(_head_path(matter), os.O_RDWR | os.O_CREAT, 0o600), "r+", errors="replace") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        kept = _heads_in(file.read())[:1]
        if kept and kept[0][0] >= after[0]:
            return
        if kept and kept != [before] and not matter.audit_entries.filter(position=kept[0][0], hash=kept[0][1]).exists():
            file.write(_line(kept[0]))  # Or ordinary work would soon wipe out the sign of a cut.
        file.seek(0)
        file.write(_line(after))


def chain_faults(matter: Matter) -> Iterator[str]:
    # Heads are read first, so entries that are written during the check cannot look like faults.
    kept = _heads_in(_head_path(matter).read_text(errors="replace")) if _head_path(matter).exists() else []
    if not kept:
        yield "The audit log's head is missing from the data folder."
    counters = Counters.objects.get(pk=matter.pk)
    heads = [("the head kept in the data folder", head) for head in kept]
    heads.append(("the matter's counter", (counters.audit, counters.audit_hash)))

    position, digest = 0, ""
    for entry in matter.audit_entries.order_by("position").iterator():
        if entry.position != position + 1:
            yield f"Audit entries are missing from {position + 1} to {entry.position - 1}."
        elif entry.hash != _hash(digest, entry):
            yield f"Audit entry {entry.position} ({entry.event}) was altered."
        position, digest = entry.position, entry.hash
        for name, head in heads:
            if head[0] == position and head[1] != digest:
                yield f"Audit entry {position} does not match {name}."
    for name, (last, _) in heads:
        if last > position:
            yield f"Audit entries are missing from {position + 1} to {last}, going by {name}."


def _hash(previous: str, entry: AuditEntry) -> str:
    at = entry.at.astimezone(UTC).isoformat(timespec="microseconds")
    content = [previous, entry.position, at, entry.actor, entry.event, entry.details_json]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _head_path(matter: Matter) -> Path:
    return matter.folder / "audit-head"


def _line(head: Head) -> str:
    return f"{head[0]:020} {head[1]}\n"  # Of fixed width, so that it is overwritten whole.


def _heads_in(text: str) -> list[Head]:
    return [(int(position), digest) for position, digest in re.findall(r"(\d{20}) (\w{64})", text)]
