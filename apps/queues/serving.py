"""What a reviewer is given: their documents, with all that the screen shows beside them, and never a score."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet, prefetch_related_objects
from django.template.loader import render_to_string
from django.utils import timezone
from pyroaring import BitMap

from apps.coding.blindness import blind_to
from apps.coding.decisions import fields_of, values_in
from apps.coding.fields import panel_version
from apps.coding.models import Decision, Level
from apps.documents.numbers import documents_numbered
from apps.documents.viewing import Opened, Setting, open_documents
from apps.matters.models import User
from apps.matters.recurring import recurring
from apps.modeling.models import MODEL, Request, Review
from apps.modeling.ranking import highlights, round_to_serve
from apps.modeling.scopes import scope_of
from apps.modeling.suggestions.predictions import Suggestion, suggestions_for
from apps.queues.models import Question
from apps.queues.refill import MAX_LEASES, lease_documents
from apps.queues.remarks import remarks_on
from apps.queues.reviewing import confirmed_version
from apps.queues.side_queues import side_queue_named


@dataclass(frozen=True)
class Served(Opened):
    values: dict[str, Any]
    highlights: list[str]
    questions: list[Question]
    decisions: list[Decision] | None
    withheld: bool
    suggestions: list[Suggestion]
    setting: Setting


@dataclass(frozen=True)
class Serving:
    order: list[str]
    documents: list[Served]
    values: dict[str, dict[str, Any]]
    panel_version: str
    request: Request
    confirmed_version: int
    closed: bool


def serve(review: Review, user: User, *, count: int, queue: str, have: Collection[str] = ()) -> Serving:
    """`have` names documents that the caller was given before and need not be sent again."""
    side = side_queue_named(review, queue, user)
    # The model's words would mislead where it chose nothing, and would sway the reader of a sample.
    by_model = review.order == MODEL and not side
    round_ = round_to_serve(review) if by_model else None
    numbers = lease_documents(review, round_, user, count=count, queue=queue, side=side)
    held = documents_numbered(review.matter, numbers[:MAX_LEASES])
    opened = open_documents([document for document in held if document.identifier not in have])
    texts = {each.document.number: f"{each.document.subject}\n{each.part.text}" for each in opened}
    fields = fields_of(review.matter.pk)
    relatives = {member.number: member for each in opened for member in each.family.members}
    named = {document.number: document.identifier for document in (*held, *relatives.values())}
    values = values_in(fields, list(named))
    words = highlights(round_, texts) if round_ else {}
    questions = _questions(review.pk, texts)
    prefetch_related_objects(questions, "asked_by", "answered_by")
    if side and side.blind:
        own = review.field.name
        kept = [] if side.changes_nothing else [field.name for field in fields if field.name != own]
        values = {n: {name: each[name] for name in kept if name in each} for n, each in values.items()}
        # An answer to the reader's own question in this queue is the only thing that they may be told.
        questions = [q for q in questions if q.asked_by_id == user.pk and q.asked_at > side.created_at]
    hidden = BitMap() if side and side.blind else blind_to(review.matter, user)
    values = {n: {} if n in hidden else each for n, each in values.items()}
    questions = [q for q in questions if q.number not in hidden or q.asked_by_id == user.pk]
    competing = _competing(review, texts) if side and side.level > Level.FIRST and not side.blind else {}
    suggested = {} if side and side.blind else suggestions_for(review.matter, [n for n in texts if n not in hidden])
    served = [
        Served(
            **vars(each),
            values=values[n],
            highlights=[] if n in hidden else words.get(n, []),
            questions=[q for q in questions if q.number == n],
            decisions=None if n in hidden else competing.get(n),
            withheld=n in hidden,
            suggestions=suggested.get(n, []),
            setting=Setting(blind=bool(side and side.blind), scope=scope_of(review), given=True),
        )
        for each, n in zip(opened, texts, strict=True)
    ]
    request = review.request
    # The first version is on screen from the start, and needs no confirming.
    known = request.version == 1 or request.created_by_id == user.pk
    return Serving(
        order=[document.identifier for document in held],
        documents=served,
        values={identifier: values[number] for number, identifier in named.items()},
        panel_version=panel_version(fields),
        request=request,
        closed=bool(side.closed_at if side else review.closed_at),
        confirmed_version=request.version if known else confirmed_version(review, user),
    )


def render_competing(review: Review, served: Served) -> str:
    with timezone.override(review.matter.time_zone):
        remarks = remarks_on(review, served.document.number)
        context = {"review": review, "decisions": served.decisions, "remarks": remarks}
        return render_to_string("queues/competing.html", context)


def _competing(review: Review, numbers: Collection[int]) -> dict[int, list[Decision]]:
    """Each document's decisions in the review's field, blind ones too, less those that were taken back."""
    made = Decision.objects.filter(field=review.field_id, number__in=list(numbers)).select_related("author")
    undone = {decision.undoes for decision in made}
    standing: dict[int, list[Decision]] = {number: [] for number in numbers}
    for decision in sorted(made, key=lambda decision: decision.position):
        if decision.undoes is None and decision.position not in undone:
            standing[decision.number].append(decision)
    return standing


@recurring
def _questions(review: int, numbers: Collection[int]) -> QuerySet[Question]:
    return Question.objects.filter(review=review, number__in=numbers)
