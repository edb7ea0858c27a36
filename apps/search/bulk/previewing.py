"""What coding a set of documents in bulk would do. The preview fixes the set: no search is run again afterwards."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone
from pyroaring import BitMap

from apps.coding.fields import checked_value, condition_in_words, lowers_privilege, meets_condition
from apps.coding.models import UNTAUGHT, Coding, Decision, Field, Level
from apps.documents.bulk import rows_having
from apps.documents.models import Document
from apps.matters.errors import Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Counters, Job, Matter, User
from apps.matters.progress import Progress
from apps.matters.writes import writing
from apps.search.models import BulkAction, BulkSet
from apps.search.searching import Searcher

KIND = "bulk-preview"
MOST_TICKED = 1000
COUNTED_AT_ONCE = 200_000  # With more values in force than this to read, counting is a job.
KEPT_FOR = timedelta(days=1)

# Why a document is left as it is, unless the supervisor says otherwise.
OBSTACLES = READ, PRIVILEGE, REQUIRED = "read", "privilege", "required"
SELECTED, DIFFERING = "selected", "differing"


@dataclass(frozen=True)
class Selection:
    documents: BitMap
    query: str | None = None
    families: bool = False
    source: int | None = None  # The document whose values are propagated to these,
    propagation: dict[str, Any] | None = None  # and how these were chosen.


class Held(NamedTuple):
    """A value in force, and how it came about."""

    value: Any
    how: str
    level: int
    covers_training: bool


def found_by(matter: Matter, query: str, *, families: bool) -> Selection:
    return Selection(Searcher(matter, supervises=True).search(query, families=families).documents, query, families)


def ticked(matter: Matter, identifiers: Collection[str]) -> Selection:
    live = Document.objects.filter(matter=matter, state=Document.State.LIVE)
    numbers = dict(rows_having(live, "identifier", set(identifiers), "number"))
    if missing := set(identifiers) - set(numbers):
        raise Refusal(f"No document for review has the id {min(missing)!r}.")
    return Selection(BitMap(numbers.values()))


def preview(matter: Matter, selection: Selection, values: Mapping[str, Any], *, train: bool, actor: User) -> BulkAction:
    """`values` are by field name. Nothing is coded until the action is started."""
    offered = {field.name.casefold(): field for field in matter.fields.filter(retired=False)}
    if unknown := [name for name in values if name.casefold() not in offered]:
        raise Refusal(f"There is no field named {unknown[0]!r}.")
    given = {offered[name.casefold()]: value for name, value in values.items()}
    if not given:
        raise Refusal("Choose a value for at least one field.")
    if not selection.documents:
        raise Refusal("There are no documents to code.")
    if train and not any(field.kind == Field.Kind.YES_NO and value is not None for field, value in given.items()):
        raise Refusal("A model learns only from a yes or a no, so there is nothing here to train on.")
    checked = sorted((field.pk, checked_value(field, value)) for field, value in given.items())
    slow = _codings(_bearing_on(given, offered.values()), selection.documents).count() > COUNTED_AT_ONCE

    with writing(matter, actor) as write:
        matter.bulk_actions.filter(job=None, created_at__lt=timezone.now() - KEPT_FOR).delete()
        action = matter.bulk_actions.create(
            created_by=actor,
            query=selection.query,
            families=selection.families,
            source=selection.source,
            propagation=selection.propagation,
            values=checked,
            train=train,
            selected=len(selection.documents),
        )
        _store(action, {SELECTED: selection.documents})
        write.audit("bulk.previewed", action=action.pk, query=action.query, documents=action.selected)
        if slow:
            action.counting = create_job(write, KIND, title="Bulk coding preview", arguments={"action": action.pk})
            action.save(update_fields=["counting"])
    if not slow:
        _count(action)
    return action


def run_counting(job: Job, progress: Progress) -> None:
    progress("Comparing with the present coding", 0)
    for action in job.matter.bulk_actions.filter(pk=job.arguments["action"], counts__isnull=True):
        _count(action)


def sets_of(action: BulkAction) -> dict[str, BitMap]:
    return {name: BitMap.deserialize(bytes(bitmap)) for name, bitmap in action.sets.values_list("name", "bitmap")}


def documents_to_code(action: BulkAction) -> BitMap:
    sets = sets_of(action)
    return sets[DIFFERING] - BitMap.union(BitMap(), *(sets[name] for name in OBSTACLES if name not in action.allowed))


def values_of(action: BulkAction) -> dict[Field, Any]:
    """Refuses if a field has been changed since the preview, so that it no longer takes its value."""
    fields = action.matter.fields.in_bulk()
    if retired := [fields[pk] for pk, _ in action.values if fields[pk].retired]:
        raise Refusal(f"{retired[0]} has been retired since the preview.")
    return {fields[pk]: checked_value(fields[pk], value) for pk, value in action.values}


def _count(action: BulkAction) -> None:
    # Read first, so that a decision made while this counts is taken as made after the preview, and is left alone.
    position = Counters.objects.get(pk=action.matter_id).ledger
    selected, values = sets_of(action)[SELECTED], values_of(action)
    offered = list(action.matter.fields.filter(retired=False))
    held = {field.pk: _held(field, selected) for field in _bearing_on(values, offered)}
    sets, higher = _differences(selected, values, held, train=action.train)
    same = selected - sets[DIFFERING]
    sets[DIFFERING] -= higher
    lacking = _lacking(sets[DIFFERING], offered, {field.pk: value for field, value in values.items()}, held)
    sets[REQUIRED] = BitMap.union(BitMap(), *lacking.values())

    groups = []
    for behind in product([False, True], repeat=len(OBSTACLES)):
        group = sets[DIFFERING]
        for name, is_behind in zip(OBSTACLES, behind, strict=True):
            group = group & sets[name] if is_behind else group - sets[name]
        groups.append({"obstacles": [o for o, b in zip(OBSTACLES, behind, strict=True) if b], "documents": len(group)})
    action.ledger_position = position
    action.counts = {
        "will_change": groups[0]["documents"],
        "same": len(same),
        "higher_level": len(higher),
        **{name: len(sets[name] & sets[DIFFERING]) for name in OBSTACLES},
        "requirements": [requirement for requirement, documents in lacking.items() if documents],
        "groups": [group for group in groups if group["documents"]],
    }
    with writing(action.matter, action.created_by):
        _store(action, sets)
        action.save(update_fields=["ledger_position", "counts"])


def _differences(
    selected: BitMap, values: Mapping[Field, Any], held: Mapping[int, list[tuple[Held, BitMap]]], *, train: bool
) -> tuple[dict[str, BitMap], BitMap]:
    """Also those with another value from a higher level of review, over which a bulk one would not stand."""
    sets, higher = {name: BitMap() for name in (DIFFERING, READ, PRIVILEGE)}, BitMap()
    for field, value in values.items():
        if value is not None:
            sets[DIFFERING] |= selected - _having(held[field.pk], lambda _: True)
        teaching = train and field.kind == Field.Kind.YES_NO
        for old, documents in held[field.pk]:
            if old.value == value and not (teaching and old.how in UNTAUGHT):
                continue
            sets[DIFFERING] |= documents
            if old.level > Level.FIRST:
                higher |= documents
            if old.how not in (*UNTAUGHT, Decision.How.BULK_TRAINING) or (teaching and old.covers_training):
                sets[READ] |= documents
            if lowers_privilege(field, old.value, value):
                sets[PRIVILEGE] |= documents
    return sets, higher


def _lacking(
    documents: BitMap, fields: Sequence[Field], values: Mapping[int, Any], held: Mapping[int, list[tuple[Held, BitMap]]]
) -> dict[str, BitMap]:
    """By the requirement in words, the documents that would not meet it."""

    def afterwards(field: int, wanted: Callable[[Any], bool]) -> BitMap:
        if field in values:
            return documents if values[field] is not None and wanted(values[field]) else BitMap()
        return documents & _having(held.get(field, []), wanted)

    lacking = {}
    for field in (field for field in fields if field.required):
        empty = documents - afterwards(field.pk, lambda _: True)
        if field.condition_field_id is None:
            lacking[f"{field} is required."] = empty
        else:
            bound = afterwards(field.condition_field_id, partial(meets_condition, field))
            lacking[f"{field} is required {condition_in_words(field)}."] = empty & bound
    return lacking


def _having(held: Iterable[tuple[Held, BitMap]], wanted: Callable[[Any], bool]) -> BitMap:
    return BitMap.union(BitMap(), *(documents for old, documents in held if wanted(old.value)))


def _held(field: Field, documents: BitMap) -> list[tuple[Held, BitMap]]:
    rows = _codings([field], documents).values_list(
        "number", Cast("value", TextField()), "decision__how", "decision__level", "trains_instead"
    )
    alike: dict[tuple[str, str, int, bool], BitMap] = defaultdict(BitMap)
    for number, value, how, level, covered in rows.iterator(10_000):
        if number in documents:
            alike[value, how, level, covered is not None].add(number)
    return [(Held(json.loads(value), *rest), numbers) for (value, *rest), numbers in alike.items()]  # type: ignore[arg-type]


def _codings(fields: Collection[Field], documents: BitMap) -> QuerySet[Coding]:
    """Those of the documents, and perhaps of others between them."""
    codings = Coding.objects.filter(field__in=fields, value__isnull=False)
    if len(documents) <= MOST_TICKED:
        return codings.filter(number__in=list(documents))
    return codings.filter(number__range=(documents.min(), documents.max()))


def _bearing_on(given: Collection[Field], offered: Collection[Field]) -> list[Field]:
    conditions = {field.condition_field_id for field in offered}
    return [field for field in offered if field in given or field.required or field.pk in conditions]


def _store(action: BulkAction, sets: Mapping[str, BitMap]) -> None:
    for documents in sets.values():
        documents.run_optimize()
    BulkSet.objects.bulk_create(BulkSet(action=action, name=name, bitmap=s.serialize()) for name, s in sets.items())
