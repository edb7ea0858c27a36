"""Appending to the ledger, and what follows from it."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from apps.coding.models import UNTAUGHT, Coding, Decision
from apps.coding.signals import decisions_recorded
from apps.documents.bulk import insert_rows, upsert_rows
from apps.matters.audit import hashed_time, kept_ledger, time_text
from apps.matters.models import Counters, Matter
from apps.matters.recurring import recurring
from apps.matters.writes import Write

DERIVED = ["value", "decision_id", "trains", "trains_instead_id", "first_read", "changed"]
SEALED = ["position", "number", "field_id", "value", "undoes", "level", "how", "purpose"]
SEALED += ["author_id", "queue", "request_version", "key"]
PLAIN = ["matter_id", *(name for name in SEALED if name != "value")]
MARK = 6  # Hexadecimal digits.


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
    for decision in _decisions_on({field for field, _ in touched}, {number for _, number in touched}):
        histories[decision.field_id, decision.number].append(decision)
    codings = [in_force(histories[pair]) for pair in sorted(touched)]
    rest = attrgetter(*DERIVED[1:])
    rows = [(coding.field_id, coding.number, _stored(coding.value), *rest(coding)) for coding in codings]
    upsert_rows(Coding, ["field_id", "number"], DERIVED, rows)

    sealed = [[*attrgetter(*SEALED)(decision), time_text(now)] for decision in decisions]
    if len(sealed) > 1:
        details["marks"] = "".join(map(_mark, sealed))
    if "document" not in details:
        details["numbers"] = sorted({decision.number for decision in decisions})
    write.audit(event, **details, ledger=[decisions[0].position, decisions[-1].position], digest=_digest(sealed))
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
    # In this order, so that decisions which are made during the check cannot look like faults.
    kept = kept_ledger(matter)
    newest = matter.decisions.order_by("-position").values_list("position", flat=True).first() or 0
    counters = Counters.objects.get(pk=matter.pk)
    yield from _seal_faults(matter, counters, max(newest, counters.ledger), kept)
    yield from _coding_faults(matter, counters.ledger)


def _seal_faults(matter: Matter, counters: Counters, last: int, kept: int) -> Iterator[str]:
    rows = _sealed_rows(matter, last)
    row, audited = next(rows, None), 0
    entries = matter.audit_entries.filter(event__startswith="decisions.", position__lte=counters.audit)
    for position, said in entries.order_by("position").values_list("position", "details_json").iterator():
        try:
            details = json.loads(said)
            (first, end), digest, marks = map(int, details["ledger"]), details["digest"], str(details.get("marks", ""))
        except (ValueError, TypeError, KeyError):
            continue  # The chain names that entry, and its decisions are left without one.
        if first > audited + 1:
            yield _unaudited(audited + 1, first - 1)
        covered = []
        while row is not None and row[0] <= end:
            covered += [row] if row[0] >= first else []
            row = next(rows, None)
        if _digest(covered) != digest:
            found = {each[0]: _mark(each) for each in covered}
            audits = enumerate((marks[start : start + MARK] for start in range(0, len(marks), MARK)), first)
            named = [f"Decision {place}" for place, mark in audits if found.get(place) != mark]
            for which in named or [f"Decision {first}" if first == end else f"One of decisions {first} to {end}"]:
                yield f"{which} was altered or deleted: it does not match audit entry {position}."
        audited = max(audited, end)
    if audited > counters.ledger:
        yield f"The matter's counter stops at decision {counters.ledger}, and its audit log at decision {audited}."
    if last > audited:
        yield _unaudited(audited + 1, last)
    if kept > (known := max(last, audited)):
        which = f"Decision {kept} was" if kept == known + 1 else f"Decisions {known + 1} to {kept} were"
        yield f"{which} deleted, going by the head kept in the data folder."


def _sealed_rows(matter: Matter, last: int) -> Iterator[list[Any]]:
    """Values and times are read as text, so that a row which was edited into nonsense is named like any other."""
    columns = [Cast(name, TextField()) if name in ("value", "made_at") else name for name in (*SEALED, "made_at")]
    value, author, moves = SEALED.index("value"), SEALED.index("author_id"), _moves(matter)
    for *row, made_at in (
        matter.decisions.filter(position__lte=last).order_by("position").values_list(*columns).iterator()
    ):
        if row[value] not in (None, "null"):  # JSON's null is never stored, and must not pass for the database's.
            with suppress(ValueError):
                row[value] = json.loads(row[value])
        for position, was in moves:
            if row[0] <= position and row[author] is not None:
                row[author] = was.get(row[author], "nobody who was restored")
        yield [*row, hashed_time(made_at)]


def _moves(matter: Matter) -> list[tuple[int, dict[int, int]]]:
    """For each restore, newest first: the last decision before it, and the key that each person had until then."""
    moves = []
    for entry in matter.audit_entries.filter(event="matter.restored").order_by("-position").only("details_json"):
        with suppress(ValueError, TypeError, KeyError):  # The chain names that entry.
            moves.append((int(entry.details["ledger_position"]), {new: old for old, new in entry.details["authors"]}))
    return moves


def _unaudited(first: int, last: int) -> str:
    return (
        f"Decision {first} has no audit entry."
        if first == last
        else f"Decisions {first} to {last} have no audit entry."
    )


def _coding_faults(matter: Matter, last: int) -> Iterator[str]:
    ledger = matter.decisions.filter(position__lte=last).defer("made_at")
    for field in matter.fields.all():
        stored = {number: tuple(rest) for number, *rest in field.codings.values_list("number", *DERIVED).iterator()}
        for number, history in groupby(ledger.filter(field=field).order_by("number").iterator(), lambda d: d.number):
            coding, found = in_force(list(history)), stored.pop(number, None)
            if found != tuple(getattr(coding, name) for name in DERIVED) and (found is None or found[-1] <= last):
                position = coding.decision.position if coding.decision else coding.changed
                yield f"{field} of document number {number} does not follow from the ledger (decision {position})."
        yield from (
            f"{field} of document number {n} has no decision." for n, rest in stored.items() if rest[-1] <= last
        )


def _stored(value: Any) -> str | None:
    return None if value is None else json.dumps(value)


def _digest(sealed: Sequence[Any]) -> str:
    return hashlib.sha256(json.dumps(sealed, default=repr).encode()).hexdigest()


def _mark(row: Sequence[Any]) -> str:
    """The digest shows that one of an entry's decisions was changed. This, a part of each one's own, shows which."""
    return _digest(row)[:MARK]


@recurring
def _decisions_on(fields: set[int], numbers: set[int]) -> QuerySet[Decision]:
    return Decision.objects.filter(field__in=fields, number__in=numbers)
