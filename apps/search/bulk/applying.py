"""Carrying out a previewed bulk action, and undoing it. Each chunk commits with the mark of how far it has come."""

import hashlib
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict

from django.db import connection
from django.utils import timezone
from pyroaring import BitMap

from apps.coding import ledger
from apps.coding.decisions import Origin
from apps.coding.models import UNTAUGHT, Coding, Decision
from apps.documents.models import Document
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Job, User
from apps.matters.progress import Progress
from apps.matters.writes import Write, writing
from apps.modeling.scheduling import call_for_rounds
from apps.search.bulk.previewing import KEPT_FOR, documents_to_code, values_of
from apps.search.models import BulkAction

CODE, UNDO = "bulk-code", "bulk-undo"
CHUNK = 250  # Decisions. A reviewer's save may have to wait for one chunk.
LONGEST_PAUSE = 0.1


def start(action: BulkAction, *, allow: Collection[str] = (), actor: User) -> None:
    """`allow` names the obstacles to overrule. Asking again for the same starts nothing more."""
    with writing(action.matter, actor) as write:
        action.refresh_from_db()
        if action.job:
            if set(action.allowed) != set(allow):
                raise Conflict("This has been started already, with other choices.")
            return
        if action.counts is None:
            raise Conflict("The preview is still being counted.")
        if action.created_at < timezone.now() - KEPT_FOR:
            raise Conflict("This preview is more than a day old. Preview it again.")
        action.allowed = sorted(set(allow))
        values, documents = values_of(action), documents_to_code(action)
        if not documents:
            raise Refusal("No document would change.")
        title = f"Code {len(documents):,} in bulk"
        if action.source is not None:
            title = f"Propagate to {len(documents):,}"
            now = Coding.objects.filter(field__in=values, number=action.source).values_list("field", "value")
            if dict(now) != dict(action.values):
                raise Conflict("The decision to propagate has been changed since the preview. Preview it again.")
        action.job = create_job(write, CODE, title=title, arguments={"action": action.pk})
        action.save(update_fields=["allowed", "job"])
        write.audit(
            "bulk.started",
            action=action.pk,
            values={field.name: value for field, value in values.items()},
            train=action.train,
            **({"propagation": action.propagation} if action.propagation else {}),
            allowed=action.allowed,
            documents=len(documents),
            set=hashlib.sha256(documents.to_array()).hexdigest(),
        )


def start_undo(action: BulkAction, *, actor: User) -> None:
    """If it is still coding, it stops."""
    with writing(action.matter, actor) as write:
        action.refresh_from_db()
        if not action.job:
            raise Conflict("This is only a preview: nothing has been coded.")
        if not action.undo_job:
            action.undo_job = create_job(write, UNDO, title="Undo bulk coding", arguments={"action": action.pk})
            action.save(update_fields=["undo_job"])
            write.audit("bulk.undo_started", action=action.pk)


def run_coding(job: Job, progress: Progress) -> dict[str, int]:
    action = job.matter.bulk_actions.get(pk=job.arguments["action"])
    _in_chunks(job, action, documents_to_code(action), action.next_number, _code, "Coding", progress)
    return {"coded": action.coded, "passed_over": action.passed_over}


def run_undo(job: Job, progress: Progress) -> dict[str, int]:
    action = job.matter.bulk_actions.get(pk=job.arguments["action"])
    reached = documents_to_code(action) & BitMap(range(action.next_number))
    _in_chunks(job, action, reached, action.next_to_undo, _undo, "Undoing", progress)
    return {"undone": action.undone, "decided_since": action.decided_since}


def _in_chunks(
    job: Job,
    action: BulkAction,
    documents: BitMap,
    first: int,
    step: Callable[[Write, BulkAction, Sequence[int]], bool],
    stage: str,
    progress: Progress,
) -> None:
    numbers, size = documents.to_array(), max(CHUNK // len(action.values), 1)
    try:
        for place in range(documents.range_cardinality(0, first), len(numbers), size):
            progress(stage, place, len(numbers))
            with writing(job.matter, job.created_by) as write:
                locked = time.monotonic()
                if not step(write, action, numbers[place : place + size].tolist()):
                    return
            # SQLite keeps no queue for its lock. A waiting writer looks again at intervals that grow with its wait.
            if connection.vendor == "sqlite":
                time.sleep(min(time.monotonic() - locked, LONGEST_PAUSE))
        progress(stage, len(numbers), len(numbers))
    finally:
        call_for_rounds(job.matter.reviews.filter(field__in=[field for field, _ in action.values]))


def _code(write: Write, action: BulkAction, numbers: Sequence[int]) -> bool:
    if BulkAction.objects.filter(pk=action.pk).exclude(undo_job=None).exists():
        return False
    values = values_of(action)
    # A field that is tied to one of these by a requirement counts too: the preview relied on its value.
    tied = {field.condition_field_id or field.pk for field in values}
    tied.update(write.matter.fields.filter(condition_field__in=values).values_list("pk", flat=True))
    codings = Coding.objects.filter(field__in=tied | {field.pk for field in values}, number__in=numbers)
    rows = list(codings.values_list("field", "number", "value", "changed", "decision__how"))
    gone = Document.objects.numbered(write.matter, list(numbers)).exclude(state=Document.State.LIVE)
    left = {number for _, number, _, changed, _ in rows if changed > action.ledger_position}
    left.update(gone.values_list("number", flat=True))

    # An equal value stays its author's. Only a bulk one is made again, and only so that it trains.
    held = {(f, n): value for f, n, value, _, how in rows if not (action.train and how in UNTAUGHT)}
    origin = asdict(Origin(action.queue, how=action.how))
    filled = {(f, n) for f, n, value, _, _ in rows if value is not None}
    decisions = [
        Decision(field_id=field.pk, number=number, value=value, key=f"{number:010}", **origin)
        for number in numbers
        if number not in left
        for field, value in values.items()
        if ((field.pk, number) in filled if value is None else held.get((field.pk, number)) != value)
    ]
    if decisions:
        ledger.append(write, decisions, "decisions.bulk_coded", more_to_come=True, action=action.pk)
    action.next_number = numbers[-1] + 1
    action.coded += len(numbers) - len(left)
    action.passed_over += len(left)
    action.save(update_fields=["next_number", "coded", "passed_over"])
    return True


def _undo(write: Write, action: BulkAction, numbers: Sequence[int]) -> bool:
    """A decision that has been overtaken is taken back too, or undoing the later one would bring it back."""
    fields = [field for field, _ in action.values]
    made = Decision.objects.filter(field__in=fields, number__in=numbers, queue=action.queue)
    rows = sorted(made.values_list("position", "field", "number", "key", "how"))
    standing = Coding.objects.filter(field__in=fields, number__in=numbers).values_list("decision__position", flat=True)
    in_force = set(standing)
    origins = {how: asdict(Origin(action.queue, how=how)) for how in {row[-1] for row in rows}}
    reversals = [Decision(field_id=f, number=n, undoes=at, key=key, **origins[how]) for at, f, n, key, how in rows]
    if reversals:
        ledger.append(write, reversals, "decisions.bulk_undone", more_to_come=True, action=action.pk)
    action.next_to_undo = numbers[-1] + 1
    action.undone += len({reversal.number for reversal in reversals})
    action.decided_since += len({reversal.number for reversal in reversals if reversal.undoes not in in_force})
    action.save(update_fields=["next_to_undo", "undone", "decided_since"])
    return True
