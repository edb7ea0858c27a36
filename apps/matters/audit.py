"""The audit log. Each entry's hash covers the one before, and the newest hash is also kept outside the database."""

import fcntl
import hashlib
import json
import os
from collections.abc import Iterator
from datetime import UTC
from pathlib import Path
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone

from apps.matters.models import AuditEntry, Counters, Matter, User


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


def keep_head(matter: Matter, position: int, digest: str) -> None:
    matter.folder.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.open(_head_path(matter), os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        head = f"{position:020} {digest}\n"  # Fixed width: compares as text, and is overwritten whole.
        if head > file.read():
            file.seek(0)
            file.write(head)


def chain_faults(matter: Matter) -> Iterator[str]:
    # Heads are read first, so entries that are written during the check cannot look like faults.
    heads = {}
    if _head_path(matter).exists():
        kept_position, _, kept_hash = _head_path(matter).read_text().strip().partition(" ")
        if kept_position.isdigit():
            heads["the head kept in the data folder"] = (int(kept_position), kept_hash)
    if not heads:
        yield "The audit log's head is missing from the data folder."
    counters = Counters.objects.get(pk=matter.pk)
    heads["the matter's counter"] = (counters.audit, counters.audit_hash)

    position, digest = 0, ""
    for entry in matter.audit_entries.order_by("position").iterator():
        if entry.position != position + 1:
            yield f"Audit entries are missing from {position + 1} to {entry.position - 1}."
        elif entry.hash != _hash(digest, entry):
            yield f"Audit entry {entry.position} ({entry.event}) was altered."
        position, digest = entry.position, entry.hash
        for name, head in heads.items():
            if head[0] == position and head[1] != digest:
                yield f"Audit entry {position} does not match {name}."
    for name, (last, _) in heads.items():
        if last > position:
            yield f"Audit entries are missing from {position + 1} to {last}, going by {name}."


def _hash(previous: str, entry: AuditEntry) -> str:
    at = entry.at.astimezone(UTC).isoformat(timespec="microseconds")
    content = [previous, entry.position, at, entry.actor, entry.event, entry.details_json]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _head_path(matter: Matter) -> Path:
    return matter.folder / "audit-head"
