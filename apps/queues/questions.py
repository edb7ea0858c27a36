"""Asking a supervisor. The document waits, held by nobody else, and returns to the asker with the answer."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from apps.coding.blindness import blind_to
from apps.documents.models import Document
from apps.documents.reach import within_reach
from apps.matters.access import Access, matters_open_to
from apps.matters.models import Matter, User
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.modeling.reviews import reviews_open_to
from apps.queues.leases import ASKED, CLOSED, hand_back, held_by
from apps.queues.models import Assignment, Question

MAX_QUESTION = 5000
ANSWERED_LEASE = timedelta(days=1)


def questions_of(matter: Matter) -> QuerySet[Question]:
    """Those that wait for an answer, then the most recently answered."""
    questions = Question.objects.filter(review__matter=matter).select_related("review", "asked_by", "answered_by")
    return questions.order_by(F("answered_at").desc(nulls_first=True), "pk")


def questions_for(access: Access) -> list[Question] | QuerySet[Question]:
    """Those about documents that the person may reach, in reviews that they may open."""
    asked = questions_of(access.matter).filter(review__in=reviews_open_to(access))
    if not access.is_confined:
        return asked
    reached = within_reach(access, asked.values_list("number", flat=True))
    return [question for question in asked if question.number in reached]


def readable(asked: Iterable[Question], matter: Matter, user: User) -> list[Question]:
    """A supervisor's answer to someone else would sway a person who has that document to code blind."""
    hidden = blind_to(matter, user)
    return [each for each in asked if each.number not in hidden or not each.answer or each.asked_by_id == user.pk]


def ask(review: Review, document: Document, user: User, *, text: str) -> Question:
    with writing(review.matter, user) as write:
        # The same question again, while it waits, is a retry.
        question, new = review.questions.get_or_create(
            number=document.number, asked_by=user, text=text, answered_at=None
        )
        held_by(review, user).filter(number=document.number).update(state=ASKED)
        if new:
            write.audit("question.asked", question=question.pk, document=document.identifier, text=text)
    return question


def answer(question: Question, *, text: str, actor: User) -> None:
    review, asker = question.review, question.asked_by
    with writing(review.matter, actor) as write:
        question.answer, question.answered_by, question.answered_at = text, actor, timezone.now()
        question.save()
        write.audit("question.answered", question=question.pk, text=text)
        waiting = Assignment.objects.filter(field=review.field_id, number=question.number, holder=asker, state=ASKED)
        queues = list(waiting.values_list("queue", flat=True))
        waiting.update(state=CLOSED)
        if queues and matters_open_to(asker).filter(pk=review.matter_id).exists():
            sides = {side.key: side for side in review.side_queues.defer("drawn")}
            for queue in queues:
                hand_back(write, review, asker, question.number, side=sides.get(queue), lease=ANSWERED_LEASE)
