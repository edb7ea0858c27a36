"""The work that waits for one person."""

from collections.abc import Iterator
from typing import NamedTuple

from apps.coding.models import Level
from apps.matters.access import Access
from apps.matters.core.rounding import counted
from apps.matters.errors import Refusal
from apps.modeling.reviews import reviews_open_to
from apps.modeling.status import Status, status_of
from apps.productions.privilege.hits import screening_job
from apps.productions.privilege.queues import access_queue
from apps.productions.privilege.readers import may_review_privilege
from apps.productions.privilege.screen import screen_state
from apps.productions.redaction.shelves import shelves_for
from apps.queues.questions import questions_of
from apps.queues.remainder import Remainder, remainder_of
from apps.queues.side_queues import Tally, open_queues
from apps.workspace.guide.producing import hits_step, redaction_step
from apps.workspace.guide.steps import State, Step, address


class Work(NamedTuple):
    """One review, as it stands for one person."""

    status: Status
    left: Remainder
    queues: list[Tally]


def work_of(access: Access) -> list[Work]:
    reviews, user = reviews_open_to(access).select_related("field"), access.user
    return [Work(status_of(review), remainder_of(review, user), open_queues(review, user)) for review in reviews]


def supervisors_duties(access: Access, work: list[Work]) -> Iterator[Step]:
    """What nobody else can do, or is kept waiting by."""
    if count := questions_of(access.matter).filter(answered_at=None).count():
        sentence = "A reviewer's document is set aside until a supervisor answers their question about it."
        yield Step(
            "questions", State.DUE, "", address(access, "questions"), f"Answer {counted(count, 'question')}", sentence
        )
    for each in work:
        for tally in each.queues:
            if tally.queue.level == Level.ADJUDICATION or tally.queue.members.exists():
                yield _queue(tally)


def reviewers_duties(access: Access, work: list[Work]) -> Iterator[Step]:
    """Side queues come first: they are short, and a result waits for them. It says nothing of recall."""
    yield from (_queue(tally) for each in work for tally in each.queues)
    for status, left, _ in work:
        review, screen = status.review, address(access, "review", status.review.pk)
        if review.closed_at:
            continue
        if left.uncoded > left.without_text + left.unranked + left.asked and not left.awaited:
            sentence = f"Read the request, then press r for {review.sought} or n for not. The likeliest come first."
            step = Step("review", State.DUE, "", screen, "Review documents", sentence)
        elif left.without_text:
            sentence = "These have no words that could be read, so someone has to look at each."
            step = Step(
                "review",
                State.DUE,
                "",
                f"{screen}?queue=no-text",
                f"Review {left.without_text:,} without text",
                sentence,
            )
        else:
            continue
        yield step.of(review) if len(work) > 1 else step
    if may_review_privilege(access.matter, access.user) and (hits := _hits(access)):
        yield hits_step(access, hits)
    if waiting := shelves_for(access)["waiting"].documents:
        yield redaction_step(access, waiting)


def _queue(tally: Tally) -> Step:
    queue = tally.queue
    if queue.level == Level.ADJUDICATION:
        sentence = "People disagree about these documents. You see both sides, and your ruling stands."
    elif queue.blind:
        sentence = "Code these blind: you are shown no earlier decision and no score."
    else:
        sentence = "A supervisor has picked these documents out to be read."
    return Step("queue", State.DUE, "", queue.get_absolute_url(), f"{queue.title}: {tally.left:,} to read", sentence)


def _hits(access: Access) -> int:
    if screening_job(access.matter):  # Or this page would run every search that was left to the job.
        return 0
    try:
        return len(access_queue(access, "").waiting(screen_state(access.matter)))
    except Refusal:  # The index is being mended.
        return 0
