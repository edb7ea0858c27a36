"""A study's job. Each run is stored as it ends, so a crash or a cancellation loses only the one in hand."""

import time
from contextlib import suppress
from functools import partial
from itertools import product

import numpy as np
from django.utils import timezone

from apps.documents.core.bitmaps import numbers_in
from apps.documents.sets import stored_set
from apps.matters.errors import Refusal
from apps.matters.jobs import RESEND_AFTER, run_job
from apps.matters.models import Job
from apps.matters.progress import Progress
from apps.matters.writes import writing
from apps.modeling.features import current_features, update_features
from apps.protocols.core.simulator import ReviewerError
from apps.reports.core.methods import Trial, methods_of, narrowed, run_method
from apps.reports.studies.checking import digest_of_runs
from apps.reports.studies.models import Study
from apps.reports.studies.planning import JOB
from apps.search.saved.for_reviews import bm25_order
from apps.search.searching import Searcher

LOOK_UP_SECONDS = 0.5


class _Superseded(Exception):
    """The study was cancelled, or has another job."""


class _Watch:
    def __init__(self, job: Job, progress: Progress) -> None:
        self._progress, self._next_look = progress, 0.0
        self.study = Study.objects.filter(pk=job.arguments["study"], job=job, cancelled_at=None)

    def __call__(self, label: str, done: int, runs: int, found: int, needed: int) -> None:
        self._progress(f"{label} has found {found:,} of {needed:,}. Runs finished", done, runs)
        if time.monotonic() >= self._next_look:
            if not self.study.exists():
                raise _Superseded
            _give_way()
            self._next_look = time.monotonic() + LOOK_UP_SECONDS


def run_study(job: Job, progress: Progress) -> None:
    watch = _Watch(job, progress)
    if (study := watch.study.filter(finished_at=None).first()) is None:
        return
    numbers = numbers_in(stored_set(study.document_set_id)).astype(np.int64)
    with suppress(_Superseded):
        _run_all(study, _trial(study, numbers, progress), numbers, watch)


def _run_all(study: Study, trial: Trial, numbers: np.ndarray, watch: _Watch) -> None:
    matter, lineage = study.review.matter, trial.features.lineage
    # Runs on text that was prepared another way could not be compared with the rest.
    study.runs.exclude(lineage=lineage).delete()
    done = set(study.runs.values_list("seed", "method"))
    # Every method once before any twice, and the baselines first, so that an early look is a whole comparison.
    methods = sorted(methods_of(study.protocols, study.learners), key=lambda method: bool(method.learner))
    runs = list(product(range(study.repeats), methods))
    for place, (seed, method) in enumerate(runs):
        if (seed, method.key) in done:
            continue
        run = run_method(trial, method, seed, partial(watch, method.label, place, len(runs)))
        arrays = {"order": numbers[run.order], "finds": run.finds, "kept": run.kept}
        stored = run._asdict() | {name: array.astype("<u4").tobytes() for name, array in arrays.items()}
        with writing(matter, None):
            if not watch.study.exists():
                raise _Superseded
            study.runs.create(method=method.key, seed=seed, lineage=lineage, **stored)
    digest = digest_of_runs(study)
    with writing(matter, None) as write:
        if watch.study.update(finished_at=timezone.now()):
            write.audit("study.finished", study=study.pk, runs=len(runs), digest=digest)


def _trial(study: Study, numbers: np.ndarray, progress: Progress) -> Trial:
    matter = study.review.matter
    update_features(matter, progress)
    features, scores = current_features(matter), bm25_order(Searcher(matter, supervises=True), study.keywords)
    if features is None or min(features.count, len(scores)) <= numbers[-1]:
        raise Refusal("Some of the documents are not indexed yet. Retry when the load has finished.")
    return Trial(
        narrowed(features, numbers),
        study.request,
        np.isin(numbers, numbers_in(stored_set(study.relevant_set_id))),
        scores[numbers],
        seed_hits=study.seed_hits,
        batch=study.batch,
        control_size=study.control_size,
        round_size=study.round_size,
        error=ReviewerError(study.misses, study.false_alarms),
    )


def _give_way() -> None:
    """A study may take hours of the only worker. A load or an export that no other has taken up runs here first."""
    waiting = Job.objects.filter(state=Job.State.WAITING, created_at__lt=timezone.now() - RESEND_AFTER)
    for job in waiting.exclude(kind=JOB).select_related("matter").order_by("pk"):
        run_job(job, wait=False)
