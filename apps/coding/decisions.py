"""Coding a document, and taking that back."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.db.models import QuerySet

from apps.coding import ledger
from apps.coding.blindness import blind_to
from apps.coding.fields import checked_value, unmet_requirement, value_in_words
from apps.coding.models import Coding, Decision, Field, Level
from apps.documents.models import Document
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, User
from apps.matters.recurring import recurring
from apps.matters.writes import Write, writing


@dataclass(frozen=True)
class Origin:
    """Where and how decisions were made."""

    queue: str
    request_version: int | None = None
    level: int = Level.FIRST
    how: str = Decision.How.READ
    purpose: str = Decision.Purpose.REVIEW


VIEWER = Origin("viewer")


def code_document(
    matter: Matter,
    document: Document,
    values: Mapping[str, Any],
    *,
    key: str,
    origin: Origin,
    actor: User,
    seen: Mapping[str, Any] | None = None,
) -> list[Decision]:
    """Save values, given by field name. The same key again returns the first save and adds nothing.

    `seen` has the values that the actor had on screen. One that has changed since is not overwritten unseen,
    unless the actor has the document to code blind: a refusal would tell them the value.
    """
    with writing(matter, actor) as write:
        fields = {field.name.casefold(): field for field in fields_of(matter.pk)}
        if unknown := [name for name in values if name.casefold() not in fields]:
            raise Refusal(f"There is no field named {unknown[0]!r}.")
        given = {fields[name.casefold()]: value for name, value in values.items()}
        checked = {field.pk: checked_value(field, value) for field, value in given.items()}
        if not checked:
            raise Refusal("There is nothing to save.")

        if earlier := _saved_as(write, origin.queue, key):
            if earlier[0].number != document.number or {d.field_id: d.value for d in earlier} != checked:
                raise Conflict("That key was used for a different decision. Give each decision a key of its own.")
            return earlier

        offered = [field for field in fields.values() if not field.retired]
        before = {coding.field_id: coding.value for coding in codings_of(offered, [document.number])}
        for field in given:
            now = before.get(field.pk)
            stale = seen and field.name in seen and now not in (seen[field.name], checked[field.pk])
            if stale and document.number not in blind_to(matter, actor):
                raise Conflict(f"{field} was changed meanwhile, to {value_in_words(now) or 'nothing'!r}.")
        if origin.purpose != Decision.Purpose.BLIND and (unmet := unmet_requirement(offered, before | checked)):
            raise Refusal(unmet)
        decisions = [
            Decision(field_id=field_id, number=document.number, value=value, key=key, **asdict(origin))
            for field_id, value in checked.items()
        ]
        ledger.append(write, decisions, "decisions.made", document=document.identifier, fields=[f.name for f in given])
    return decisions


def undo(write: Write, *, queue: str, key: str) -> int | None:
    """Take back one of the actor's own saves. Returns its document's number, or None if it was undone already."""
    saved = _saved_as(write, queue, key)
    if not saved:
        raise Refusal("You have made no decision with that key.")
    first = saved[0]
    if Decision.objects.filter(field=first.field_id, number=first.number, undoes=first.position).exists():
        return None
    origin = Origin(queue, first.request_version, first.level, first.how, first.purpose)
    reversals = [
        Decision(field_id=d.field_id, number=d.number, undoes=d.position, key=key, **asdict(origin)) for d in saved
    ]
    document = Document.objects.numbered(write.matter, [first.number]).get()
    ledger.append(write, reversals, "decisions.undone", document=document.identifier)
    return first.number


def refuse_if_coded(matter: Matter, numbers: Sequence[int]) -> None:
    coded = Document.objects.numbered(matter, [each.number for each in codings_of(list(matter.fields.all()), numbers)])
    if document := coded.exclude(state=Document.State.WITHDRAWN).first():
        raise Refusal(f"{document} has been coded, so it cannot be withdrawn.")


def codings_of(fields: Sequence[Field], numbers: Sequence[int]) -> list[Coding]:
    return [coding for coding in _codings([field.pk for field in fields], numbers) if coding.value is not None]


@recurring
def fields_of(matter: int) -> QuerySet[Field]:
    return Field.objects.filter(matter=matter)


def values_in_force(matter: Matter, numbers: Sequence[int]) -> dict[int, dict[str, Any]]:
    """Each document's values, by field name."""
    return values_in(list(matter.fields.all()), numbers)


def values_in(fields: Sequence[Field], numbers: Sequence[int]) -> dict[int, dict[str, Any]]:
    names = {field.pk: field.name for field in fields}
    values: dict[int, dict[str, Any]] = {number: {} for number in numbers}
    for coding in codings_of(fields, numbers):
        values[coding.number][names[coding.field_id]] = coding.value
    return values


def _saved_as(write: Write, queue: str, key: str) -> list[Decision]:
    saved = _saved(write.matter.pk, write.actor.pk, queue, key) if write.actor else []
    return sorted(saved, key=lambda decision: decision.position)


@recurring
def _saved(matter: int, author: int, queue: str, key: str) -> QuerySet[Decision]:
    return Decision.objects.filter(matter=matter, author=author, queue=queue, key=key, undoes=None)


@recurring
def _codings(fields: Sequence[int], numbers: Sequence[int]) -> QuerySet[Coding]:
    return Coding.objects.filter(field__in=fields, number__in=numbers)
