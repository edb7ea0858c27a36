"""Asking slow questions about past rounds, answering them in a job, and reading the answers."""

from contextlib import ExitStack
from typing import Any

from apps.coding.blindness import blind_to
from apps.documents.models import Document
from apps.matters.access import Access
from apps.matters.errors import Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Job, User
from apps.matters.progress import Progress
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.modeling.replay.replaying import numbered_round, replaying
from apps.reports.model import answers
from apps.reports.model.models import Inquiry
from apps.reports.model.terms import Data

JOB = "inquire-of-rounds"
Kind = Inquiry.Kind
TITLES = {
    Kind.REPLAY: "Replay of round {0} of {review}",
    Kind.FIT: "Check of round {0} of {review} for overfitting",
    Kind.COMPARISON: "Comparison of rounds {0} and {1} of {review}",
}


def inquire(
    review: Review, kind: Kind, number: int, other: int | None = None, *, actor: User | None, send: bool = True
) -> Inquiry:
    """If the same is being worked out already, that is returned."""
    check_rounds(review, number, other)
    with writing(review.matter, actor) as write:
        if (asked := newest_inquiry(review, kind, number, other)) and asked.job.is_active:
            return asked
        job = create_job(write, JOB, title=TITLES[kind].format(number, other, review=review), arguments={}, send=send)
        return Inquiry.objects.create(review=review, kind=kind, round=number, other=other, job=job)


def check_rounds(review: Review, number: int, other: int | None = None) -> None:
    if number == other:
        raise Refusal("Choose two different rounds.")
    for each in (number, other):
        if each is not None:
            numbered_round(review, each)


def newest_inquiry(review: Review, kind: Kind, number: int, other: int | None = None) -> Inquiry | None:
    return review.inquiries.filter(kind=kind, round=number, other=other).select_related("job").order_by("pk").last()


def answer_inquiry(job: Job, progress: Progress) -> None:
    inquiry = Inquiry.objects.select_related("review__matter", "review__field").get(job=job)
    review, numbers = inquiry.review, [n for n in (inquiry.round, inquiry.other) if n is not None]
    with ExitStack() as stack:
        # In one order, since each may take a lock.
        replayed = {n: stack.enter_context(replaying(numbered_round(review, n), progress)) for n in sorted(numbers)}
        replays = [replayed[n] for n in numbers]
        if inquiry.kind == Kind.REPLAY:
            answer = answers.replay_answer(*replays)
        elif inquiry.kind == Kind.FIT:
            answer = answers.fit_answer(replays[0], progress)
        else:
            answer = answers.comparison_answer(*replays)
    verdicts = list(map(answers.verdict_of, replays))
    with writing(review.matter, job.created_by) as write:
        if Inquiry.objects.filter(pk=inquiry.pk, answer__isnull=True).update(answer=answer | {"replays": verdicts}):
            for verdict in verdicts:
                write.audit("round.replayed", review=review.pk, purpose=inquiry.kind, **verdict)


def answer_for(access: Access, inquiry: Inquiry | None) -> Data | None:
    """With documents' ids and titles, and without those that this person has to code blind."""
    if not inquiry or not (answer := inquiry.answer):
        return None
    if inquiry.kind == Kind.REPLAY:
        return answer | {"head": _documents(access, answer["head"])}
    if inquiry.kind == Kind.COMPARISON:
        movers = {name: _documents(access, answer["ranking"][name]) for name in ("risers", "fallers")}
        return answer | {"ranking": answer["ranking"] | movers}
    return answer


def _documents(access: Access, rows: list[dict[str, Any]]) -> list[Data]:
    blind = blind_to(access.matter, access.user)
    found = Document.objects.numbered(access.matter, [row["number"] for row in rows if row["number"] not in blind])
    named = {
        each.number: {"document": each.identifier, "title": each.title}
        for each in found.exclude(state=Document.State.WITHDRAWN).defer("metadata")
    }
    return [row | named[row["number"]] for row in rows if row["number"] in named]
