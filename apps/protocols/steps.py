"""The steps that need the model, and so run as jobs: checked when they are asked for, and again when they run."""

from collections.abc import Callable
from typing import Any, NamedTuple

from apps.matters.errors import Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Job, User
from apps.matters.progress import Progress
from apps.matters.writes import writing
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.protocols import freezing, training
from apps.protocols.choosing import check_free
from apps.protocols.state import JOB, State


class Step(NamedTuple):
    title: str
    check: Callable[..., None]
    run: Callable[..., None]


STEPS = {
    "start-round": Step("Choosing documents", training.check_start, training.start_round),
    "finish-round": Step("Training", training.check_finish, training.finish_round),
    "freeze": Step("Freezing the model", freezing.check_freeze, freezing.freeze_model),
    "extend": Step("Applying the frozen model", freezing.check_extend, freezing.extend_freeze),
}


def take_step(review: Review, step: str, *, actor: User, **arguments: Any) -> Job:
    judgments_of(review)  # Catching up can be slow, so it is done before the lock is taken.
    if arguments.get("query"):
        training.picked_by(State(review), arguments["query"])
    with writing(review.matter, actor) as write:
        check_free(review)
        if not review.has_stages:
            raise Refusal("CAL has no steps: its model learns from every decision until the review stops.")
        STEPS[step].check(State(review), **arguments)
        asked = {"review": review.pk, "step": step, "after": _mark(review), "arguments": arguments}
        return create_job(write, JOB, title=f"{STEPS[step].title} for {review.name}", arguments=asked)


def run_step(job: Job, progress: Progress) -> None:
    """A job that runs again after it took effect, or is retried after a later step, does nothing."""
    review, step = job.matter.reviews.get(pk=job.arguments["review"]), STEPS[job.arguments["step"]]
    if _mark(review) == job.arguments["after"] and job.created_by:
        progress(step.title, 0, None)
        step.check(State(review), **job.arguments["arguments"])
        step.run(review, actor=job.created_by, **job.arguments["arguments"])


def _mark(review: Review) -> list[int]:
    """Every step changes it."""
    kept = (review.training_rounds.all(), review.freezes.all())
    return [count for rows in kept for count in (rows.count(), rows.filter(ended_at=None).count())]
