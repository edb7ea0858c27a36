"""Appending to the ledger, and what follows from it."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db import connection
from django.utils import timezone

from apps.coding.models import UNTAUGHT, Coding, Decision
from apps.coding.signals import decisions_recorded
from apps.documents.bulk import insert_rows, upsert_rows
from apps.matters.models import Counters, Matter
from apps.matters.writes import Write

DERIVED = ["value", "decision_id", "trains", "trains_instead_id", "first_read", "changed"]
SEALED = ["position", "number", "field_id", "value", "undoes", "level", "how", "purpose"]
SEALED += ["author_id", "queue", "request_version", "key"]
PLAIN = ["matter_id", *(name for name in SEALED if name != "value")]


def append(
    write: Write, decisions: Sequence[Decision], event: str, *, more_to_come: bool = False, **details: Any
) -> None:
    """Record a few hundred decisions at most. Their matter, author, time and positions are filled in here."""
    now, author = timezone.now(), write.actor.pk if write.actor else None
    for decision in decisions:
        write.counters.ledger += 1
        decision.matter_id, decision.author_id, decision.made_at = write.matter.pk, author, now
        decision.position = write.counters.ledger
    plain, made_at = attrgetter(*PLAIN), connection.ops.adapt_datetimefield_value(now)
    insert_rows(Decision, ["value", "made_at", *PLAIN], [(_stored(d.value), made_at, *plain(d)) for d in decisions])

    histories: dict[tuple[int, int], list[Decision]] = defaultdict(list)
    touched = {(decision.field_id, decision.number) for decision in decisions}
    for decision in Decision.objects.filter(field__in={f for f, _ in touched}, number__in={n for _, n in touched}):
        histories[decision.field_id, decision.number].append(decision)
    codings = [in_force(histories[pair]) for pair in sorted(touched)]
    rest = attrgetter(*DERIVED[1:])
    rows = [(coding.field_id, coding.number, _stored(coding.value), *rest(coding)) for coding in codings]
    upsert_rows(Coding, ["field_id", "number"], DERIVED, rows)

    write.audit(event, **details, ledger=[decisions[0].position, decisions[-1].position], digest=_digest(decisions))
    decisions_recorded.send(Decision, write=write, codings=codings, more_to_come=more_to_come)


def in_force(history: Sequence[Decision]) -> Coding:
    """Of all the decisions on one field of one document, the latest at the highest level stands."""
    undone = {decision.undoes for decision in history}
    standing = [
        decision
        for decision in history
        if decision.undoes is None and decision.position not in undone and decision.purpose != Decision.Purpose.BLIND
    ]
    rank = attrgetter("level", "position")
    winner = max(standing, key=rank, default=None)
    teacher = max((decision for decision in standing if decision.how not in UNTAUGHT), key=rank, default=None)
    held_out = any(decision.purpose == Decision.Purpose.CONTROL for decision in history)
    return Coding(
        field_id=history[0].field_id,
        number=history[0].number,
        value=winner.value if winner else None,
        decision=winner,
        trains=teacher is winner and not held_out,
        trains_instead_id=teacher.pk if teacher and teacher is not winner and not held_out else None,
        first_read=min((d.position for d in standing if d.how == Decision.How.READ), default=None),
        changed=max(decision.position for decision in history),
    )


def ledger_faults(matter: Matter) -> Iterator[str]:
    """Checks the ledger against the audit log, and the values in force against the ledger."""
    last = Counters.objects.get(pk=matter.pk).ledger
    ledger = matter.decisions.filter(position__lte=last)
    rows = ledger.order_by("position").iterator()
    row, audited = next(rows, None), 0
    for entry in matter.audit_entries.filter(event__startswith="decisions.").order_by("position").iterator():
        first, end = entry.details["ledger"]
        if end > last:
            break
        covered = []
        while row is not None and row.position <= end:
            covered.append(row)
            row = next(rows, None)
        if _digest(covered) != entry.details["digest"]:
            which = f"Decision {first}" if first == end else f"One of decisions {first} to {end}"
            yield f"{which} was altered or deleted: it does not match audit entry {entry.position}."
        audited = end
    if audited != last:
        yield f"Decisions {audited + 1} to {last} have no audit entry."

    for field in matter.fields.all():
        stored = {number: tuple(rest) for number, *rest in field.codings.values_list("number", *DERIVED).iterator()}
        for number, history in groupby(ledger.filter(field=field).order_by("number").iterator(), lambda d: d.number):
            coding, found = in_force(list(history)), stored.pop(number, None)
            if found != tuple(getattr(coding, name) for name in DERIVED) and (found is None or found[-1] <= last):
                yield f"{field} of document number {number} does not follow from the ledger."
        yield from (
            f"{field} of document number {n} has no decision." for n, rest in stored.items() if rest[-1] <= last
        )


def _stored(value: Any) -> str | None:
    return None if value is None else json.dumps(value)


def _digest(decisions: Sequence[Decision]) -> str:
    rows = [
        [*attrgetter(*SEALED)(decision), decision.made_at.astimezone(UTC).isoformat(timespec="microseconds")]
        for decision in decisions
    ]
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()
