"""The model as a coder: out-of-fold scores, which a job makes when a supervisor asks."""

from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from apps.documents.core.saving import save_array
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Job, User
from apps.matters.progress import Progress
from apps.matters.writes import writing
from apps.modeling.core.folds import FOLDS, out_of_fold_scores
from apps.modeling.features import current_features
from apps.modeling.inputs import gather, recipe_of
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.validation.core.calls import Calls
from apps.validation.core.doubts import cut_off

KIND = "score-out-of-fold"
LEAST = 5  # Decisions of each value.


class NotScored(Conflict):
    def __init__(self) -> None:
        super().__init__("The model has no out-of-fold scores yet. Have it score the decisions first.")


def start_scoring(review: Review, *, actor: User) -> Job:
    """Returns the job that is under way, if there is one."""
    _refuse_too_few(review, judgments_of(review).training["relevant"])
    with writing(review.matter, actor) as write:
        if (job := latest_scoring(review)) and job.is_active:
            return job
        return create_job(write, KIND, title=f"Out-of-fold scores for {review}", arguments={"review": review.pk})


def latest_scoring(review: Review) -> Job | None:
    return review.matter.jobs.filter(kind=KIND, arguments__review=review.pk).order_by("-pk").first()


def finished_scoring(review: Review) -> Job | None:
    jobs = review.matter.jobs.filter(kind=KIND, arguments__review=review.pk, state=Job.State.DONE)
    return jobs.order_by("-finished_at").first() if _path(review).exists() else None


def run_scoring(job: Job, progress: Progress) -> dict[str, Any]:
    review = job.matter.reviews.get(pk=job.arguments["review"])
    with FileLock(review.folder / "margins.lock"):
        if not (features := current_features(review.matter)):
            raise Refusal("The documents have no features yet. Retry when the load has ended.")
        judgments = judgments_of(review)
        rows = judgments.training.compress(judgments.training["number"] < features.count)
        rows = rows.compress(features.rankable[rows["number"]])
        numbers, relevant = rows["number"], rows["relevant"]
        _refuse_too_few(review, relevant)
        progress("Fitting models", 0, FOLDS)
        scores = out_of_fold_scores(
            features,
            review.request.text,
            numbers,
            relevant,
            **gather(review, features, recipe_of(review), review.request.text, judgments).options,
            fitted=lambda done, total: progress("Fitting models", done, total),
        )
        cut = cut_off(scores[numbers], relevant)
        draft = _path(review).with_suffix(".draft.npy")
        save_array(draft, scores - cut)
        draft.replace(_path(review))
    return {
        "ledger_position": judgments.ledger_position,
        "request_version": review.request_version,
        "trained_on": len(numbers),
        "folds": FOLDS,
        "learner": review.learner,
        "cut_off": cut,
    }


def margins_of(review: Review) -> np.ndarray:
    """Each document's score less the cut-off, by number; -inf if it cannot be ranked."""
    try:
        return np.load(_path(review))
    except (OSError, EOFError, ValueError) as error:
        raise NotScored from error


def model_calls(review: Review) -> Calls:
    margins = margins_of(review)
    numbers = np.flatnonzero(np.isfinite(margins))
    return Calls(numbers, margins[numbers] > 0, np.zeros(len(numbers), np.int64))


def _refuse_too_few(review: Review, relevant: np.ndarray) -> None:
    yes, no = int(relevant.sum()), int((~relevant).sum())
    if min(yes, no) < LEAST:
        raise Refusal(
            f"The model needs at least {LEAST} documents coded {review.sought} and {LEAST} coded not. "
            f"It has {yes:,} and {no:,}."
        )


def _path(review: Review) -> Path:
    return review.folder / "margins.npy"
