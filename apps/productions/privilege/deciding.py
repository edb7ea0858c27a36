"""A second-level decision on privilege, and taking it back."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from apps.coding import decisions
from apps.coding.blindness import refuse_if_blind
from apps.coding.fields import checked_value
from apps.coding.models import Decision, Field, Level
from apps.documents.models import Document
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Counters
from apps.matters.writes import writing
from apps.productions.privilege.calls import Calls, calls_in
from apps.productions.privilege.claims import PrivilegeFields, Treatment, privilege_fields, treatment_of
from apps.productions.privilege.hits import hits_of
from apps.productions.privilege.queues import PrivilegeQueue, Stamp, hand_back
from apps.search.searching import Searcher


def decide(
    queue: PrivilegeQueue,
    document: Document,
    privilege: Any,
    *,
    values: Mapping[str, Any],
    stamp: Stamp,
    key: str,
    seen: Mapping[str, Any] | None = None,
) -> int:
    """Returns its position in the ledger. `values` are other fields', by name. The same key again adds nothing."""
    matter, user = queue.access.matter, queue.access.user
    refuse_if_blind(queue.access, document)
    with transaction.atomic():
        Counters.objects.select_for_update().get(pk=matter.pk)  # Nothing may change between the checks and the save.
        fields = privilege_fields(matter)
        field, calls = fields.for_review(), calls_in(matter, fields)
        if (value := checked_value(field, privilege)) is None:
            raise Refusal(f"Give a value of {field}.")
        saved = matter.decisions.filter(author=user, queue=queue.ledger_name, key=key, undoes=None, field=field).first()
        if saved:
            if (saved.number, saved.value) != (document.number, value):
                raise Conflict("That key was used for a different decision. Give each decision a key of its own.")
            return saved.position
        if queue.sample and document.number not in queue.sample.drawn:
            raise Refusal(f"{document} is not in this sample.")
        if treatment_of(value) != Treatment.WITHHOLD:
            _refuse_if_changed(document, stamp, calls)
        level = _level(queue, adjudicated=calls.level[document.number] == Level.ADJUDICATION)
        others = {name: each for name, each in values.items() if name.casefold() != field.name.casefold()}
        if treatment_of(value) == Treatment.NONE:
            others |= _left_over(fields, document, others)
        origin = decisions.Origin(queue.ledger_name, level=level)
        # Last, so that a claim in another field of the same save does not flag it again.
        made: list[Decision] = decisions.code_document(
            matter, document, others | {field.name: value}, key=key, origin=origin, actor=user, seen=seen
        )
        matter.privilege_leases.filter(number=document.number).delete()
    return made[-1].position


def undo(queue: PrivilegeQueue, key: str) -> None:
    with writing(queue.access.matter, queue.access.user) as write:
        if queue.sample and write.matter.privilege_samples.filter(pk=queue.sample.pk).exclude(closed_at=None).exists():
            raise Conflict("The sample is closed. Decide the document again from its own page.")
        if (number := decisions.undo(write, queue=queue.ledger_name, key=key)) is not None:
            hand_back(write, queue.access.user, number)


def _level(queue: PrivilegeQueue, *, adjudicated: bool) -> int:
    """A second-level decision would not be in force over an adjudicated one."""
    if adjudicated and queue.access.supervises:
        return Level.ADJUDICATION
    if adjudicated and not queue.sample:  # In a sample, a claim flags it for a supervisor.
        raise Conflict("Its privilege has been adjudicated, so only a supervisor can decide it again.")
    return Level.SECOND


def _refuse_if_changed(document: Document, stamp: Stamp, calls: Calls) -> None:
    """A reader clears only what they were shown."""
    matter, again = document.matter, "since it was handed to you. It will come to you again."
    document.refresh_from_db(fields=["revised"])
    if (document.revised or 0) > stamp.audit:
        raise Conflict(f"It has been revised {again}")
    if calls.claimed[document.number] > stamp.ledger:
        raise Conflict(f"Someone has claimed privilege for it {again}")
    if (screen := matter.privilege_screens.last()) and screen.version != stamp.screen:
        shown = matter.privilege_screens.filter(version=stamp.screen).first()
        found = hits_of(Searcher(matter, supervises=False), screen.since).by_query
        if any(document.number in hits for query, hits in found.items() if not shown or query not in shown.since):
            raise Conflict(f"A new entry of the screen has hit it {again}")


def _left_over(fields: PrivilegeFields, document: Document, given: Mapping[str, Any]) -> dict[str, None]:
    """A decision against privilege empties the basis, and claims in retired fields, which no panel shows."""
    stale: list[Field] = [fields.basis, *(field for field in fields.deciding if field.retired)]
    coded = {coding.field_id for coding in decisions.codings_of(stale, [document.number])}
    return {field.name: None for field in stale if field.pk in coded or field.name in given}
