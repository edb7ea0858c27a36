"""Queues whose decisions overrule earlier ones: one reviewer's work, the model's doubts, and adjudication."""

from collections.abc import Iterator
from datetime import date, datetime, time
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from pyroaring import BitMap

from apps.coding.blindness import blind_to
from apps.coding.models import Level
from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.matters.errors import Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.core.scale import POINTS
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.queues.side_queues import open_side_queue
from apps.validation.agreement.coders import coder_named, coders_of, readings_by, rechecks_of
from apps.validation.agreement.comparisons import compare, identifiers_of
from apps.validation.agreement.progress import answered
from apps.validation.agreement.readings import counted, readings_of
from apps.validation.agreement.recipients import ANYONE, new_to_someone, recipients_named
from apps.validation.agreement.scoring import margins_of
from apps.validation.audits import adjudication
from apps.validation.core.calls import rulings
from apps.validation.core.doubts import most_doubted
from apps.validation.models import Recheck


class Doubts(NamedTuple):
    """Worst first."""

    numbers: np.ndarray
    relevant: np.ndarray
    margins: np.ndarray


class Doubt(NamedTuple):
    document: str
    relevant: bool
    margin: float
    number: int


def requeue(
    review: Review,
    *,
    of: str,
    since: date | None = None,
    until: date | None = None,
    relevant: bool | None = None,
    to: str = ANYONE,
    fresh_eyes: bool = True,
    actor: User,
) -> Recheck:
    """What a reviewer decided on those days, both included, in the matter's time zone, and nobody has overruled."""
    coder = coder_named(coders_of(review), of)
    if coder.kind != "reviewer":
        raise Refusal("Choose one reviewer.")
    if since and until and since > until:
        raise Refusal("The first day is after the last.")
    rows = rulings(readings_by(review, coder))
    final = rulings(readings_of(review))
    highest = final["level"][final["number"].searchsorted(rows["number"])]
    kept = (rows["level"] == highest) & (rows["level"] < Level.ADJUDICATION) & counted(review, rows["number"])
    kept &= rows["value"] >= 0 if relevant is None else rows["value"] == relevant
    zone = ZoneInfo(review.matter.time_zone)
    made = review.matter.decisions.filter(author=coder.pk, field=review.field_id)
    # The calendar's very first and last days cannot be put into UTC.
    if since:
        made = made.filter(made_at__gte=datetime.combine(max(since, date(2, 1, 1)), time.min, zone))
    if until and until < date.max:
        made = made.filter(made_at__lte=datetime.combine(max(until, date(2, 1, 1)), time.max.replace(fold=1), zone))
    rows = rows.compress(kept & np.isin(rows["position"], list(made.values_list("position", flat=True))))
    numbers = rows["number"][rows["position"].argsort()]
    if not len(numbers := _not_waiting(review, numbers, Level.SECOND)):
        raise Refusal(f"Nothing to re-queue: {coder.name} made no such decisions, or all are checked or queued.")
    coded = {None: "", True: f", coded {review.sought}", False: f", coded not {review.sought}"}[relevant]
    days = (f", from {since}" if since else "") + (f", to {until}" if until else "")
    return second_level(review, Recheck.Kind.REQUEUE, coder.name + days + coded, numbers, to, fresh_eyes, actor)


def doubts_of(review: Review, user: User) -> Doubts:
    """First-level values that the model contradicts, unless they are queued or the user has to code them blind."""
    margins, judgments, readings = margins_of(review), judgments_of(review), readings_of(review)
    ruled = readings["number"][~readings["blind"] & (readings["level"] > Level.FIRST)]
    # Not a control set's: mending only what the model contradicts would flatter the model that it measures.
    rows = judgments.settled.compress(judgments.settled["trains"])
    rows = rows.compress(np.isin(rows["number"], judgments.training["number"]) & (rows["number"] < len(margins)))
    settled = np.r_[ruled, numbers_in(waiting(review, Level.SECOND) | blind_to(review.matter, user))]
    rows = rows.compress(counted(review, rows["number"]) & ~np.isin(rows["number"], settled))
    rows = rows.take(most_doubted(margins[rows["number"]], rows["relevant"]))
    return Doubts(rows["number"], rows["relevant"], POINTS * margins[rows["number"]])


def doubts_at(review: Review, doubts: Doubts, places: slice | np.ndarray) -> Iterator[Doubt]:
    numbers, relevant, margins = (column[places].tolist() for column in doubts)
    return map(Doubt, identifiers_of(review, numbers), relevant, margins, numbers)


def queue_doubts(review: Review, *, size: int, to: str = ANYONE, fresh_eyes: bool = True, actor: User) -> Recheck:
    if not len(numbers := doubts_of(review, actor).numbers):
        raise Refusal("The model contradicts no decision that has not been checked or queued.")
    description = "The decisions that the model most doubts"
    return second_level(review, Recheck.Kind.DOUBTS, description, numbers, to, fresh_eyes, actor, size)


def to_adjudicate(review: Review, disagreements: np.ndarray) -> np.ndarray:
    """Without those that are adjudicated, or waiting to be."""
    readings = readings_of(review)
    ruled = readings["number"][readings["level"] == Level.ADJUDICATION]
    return _not_waiting(review, disagreements[~np.isin(disagreements, ruled)], Level.ADJUDICATION)


def adjudicate(review: Review, *, first: str, second: str, to: str = ANYONE, actor: User) -> Recheck:
    comparison, recipients = compare(review, actor, first=first, second=second), recipients_named(review.matter, to)
    description = f"Where {comparison.first.name} and {comparison.second.name} disagree"
    with writing(review.matter, actor) as write:
        if not len(numbers := to_adjudicate(review, comparison.paired.numbers[comparison.disagreements])):
            raise Refusal("They have no disagreement that is not adjudicated or waiting to be.")
        name = f"Adjudication {rechecks_of(review).filter(kind=Recheck.Kind.ADJUDICATION).count() + 1}"
        queue = adjudication.adjudicate(write, review, numbers.tolist(), name=name, members=recipients.members)
        write.audit("disagreements.queued", review=review.pk, queue=queue.key, first=first, second=second)
        terms = {"kind": Recheck.Kind.ADJUDICATION, "description": description, "team": recipients.team}
        return Recheck.objects.create(queue=queue, **terms)


def waiting(review: Review, level: int) -> BitMap:
    """What open queues have yet to have read at this level or above."""
    queues = review.side_queues.filter(closed_at=None, level__gte=level)
    return BitMap().union(*(BitMap(queue.drawn) - answered(review, queue) for queue in queues))


def _not_waiting(review: Review, numbers: np.ndarray, level: int) -> np.ndarray:
    return numbers[~np.isin(numbers, numbers_in(waiting(review, level)))]


def second_level(
    review: Review,
    kind: str,
    description: str,
    numbers: np.ndarray,
    to: str,
    fresh_eyes: bool,
    actor: User,
    most: int | None = None,
) -> Recheck:
    recipients = recipients_named(review.matter, to)
    if fresh_eyes:
        servable = new_to_someone(review, bitmap_of(numbers), recipients.members)
        if not len(numbers := numbers[np.isin(numbers, numbers_in(servable))]):
            raise Refusal(
                "They have coded all those documents. Send them to someone else, or let people check their own."
            )
    with writing(review.matter, actor) as write:
        # Again under the lock, as a form may be sent twice.
        if not len(numbers := _not_waiting(review, numbers[:most], Level.SECOND)):
            raise Refusal("Those documents are waiting in a queue already.")
        # The name does not tell its reader whose work is in question, or that the model doubts it.
        count = rechecks_of(review).filter(queue__level=Level.SECOND).count()
        queue = open_side_queue(
            write,
            review,
            name=f"Quality check {count + 1}",
            numbers=numbers.tolist(),
            level=Level.SECOND,
            fresh_eyes=fresh_eyes,
            members=recipients.members,
        )
        write.audit("recheck.queued", review=review.pk, queue=queue.key, kind=kind, description=description)
        return Recheck.objects.create(queue=queue, kind=kind, description=description, team=recipients.team)
