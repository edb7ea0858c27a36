"""Setting a study up, starting it and cancelling it."""

from collections.abc import Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.shortcuts import get_object_or_404
from django.utils import timezone

from apps.coding.models import Field
from apps.documents.sets import store_set
from apps.matters.access import Access
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Matter, User
from apps.matters.writes import Write, writing
from apps.modeling.core.estimates import Size
from apps.modeling.core.learners import DEFAULT, LEARNERS
from apps.modeling.features import current_features
from apps.modeling.models import Review
from apps.modeling.reviews import MAX_BATCH, access_review
from apps.protocols.core.protocol import MOST_SIZE, Protocol
from apps.reports.core.keywords import keywords_of
from apps.reports.core.methods import PROTOCOLS, methods_of
from apps.reports.core.timing import seconds_for
from apps.reports.studies.models import Study
from apps.reports.studies.truths import Truth, coded_truth, qrels_truth
from apps.search.saved.for_reviews import bm25_order
from apps.search.searching import Searcher

JOB = "study"
MOST_COMPARED = 12  # With the baselines, more would not be legible on one chart.
REPEATS, BATCH = 3, 10
LIMITS = {
    "repeats": ("The number of repeats", 1, 10),
    "seed_hits": ("The number of seeds", 0, MOST_SIZE),
    "batch": ("CAL's batch", 1, MAX_BATCH),
    "control_size": ("The size of the control set", 0, MOST_SIZE),
    "round_size": ("The size of a round", 1, MOST_SIZE),
}
MOST_ERROR = 0.5


def access_study(access: Access, review: int, pk: int) -> Study:
    return get_object_or_404(access_review(access, review).studies.select_related("job", "created_by"), pk=pk)


def plan_study(
    review: Review,
    *,
    name: str = "",
    field: Field | None = None,
    search: int | None = None,
    qrels: UploadedFile | None = None,
    topic: str = "",
    listed_only: bool = False,
    request: str = "",
    keywords: str = "",
    protocols: Sequence[str] = PROTOCOLS,
    learners: Sequence[str] = (DEFAULT,),
    misses: float = 0,
    false_alarms: float = 0,
    start: bool = False,
    actor: User | None,
    **counts: int | None,
) -> Study:
    """Fixes the set and its answers, and estimates the time. `counts` are those of LIMITS."""
    matter, request, keywords = review.matter, request.strip() or review.request.text, keywords.strip()
    design: dict[str, Any] = {"repeats": REPEATS, "seed_hits": 0, "batch": BATCH}
    design |= {setting: count for setting, count in counts.items() if count is not None}
    design |= {"misses": misses, "false_alarms": false_alarms}
    design |= {
        "protocols": _chosen(protocols, PROTOCOLS, "protocol"),
        "learners": _chosen(learners, LEARNERS, "learner"),
    }
    _check_design(design)
    design |= {"request": request, "keywords": keywords or keywords_of(request), "keywords_made": not keywords}
    if not design["keywords"]:
        raise Refusal("The request has no words to search for. Write a keyword query.")
    bm25_order(Searcher(matter, supervises=True), design["keywords"])
    if qrels:
        truth = qrels_truth(matter, qrels, search, topic=topic, listed_only=listed_only)
    elif topic or listed_only:
        raise Refusal("Choose the qrels file, or clear the options that are for one.")
    else:
        truth = coded_truth(matter, field or review.field, search)
    _check_truth(truth)
    seconds = _estimate(matter, truth, design)
    with writing(matter, actor) as write:
        design |= {"source": truth.source, "documents": len(truth.documents), "relevant": len(truth.relevant)}
        design["document_set_id"] = store_set(matter, truth.documents)
        design["relevant_set_id"] = store_set(matter, truth.relevant)
        name = name.strip() or f"Study {review.studies.count() + 1}"
        study = review.studies.create(name=name, notes=truth.notes, seconds=seconds, created_by=actor, **design)
        write.audit("study.created", study=study.pk, review=review.pk, name=name, **design)
        if start:
            _start(write, study)
    return study


def start_study(study: Study, *, actor: User | None) -> None:
    """One that was cancelled, or failed, goes on from the runs that it has."""
    with writing(study.review.matter, actor) as write:
        study.refresh_from_db()
        if study.state in (Study.State.RUNNING, Study.State.DONE):
            raise Conflict(f"This study is {study.state} already.")
        _start(write, study)


def cancel_study(study: Study, *, actor: User | None) -> None:
    """Its job stops after the round in hand."""
    with writing(study.review.matter, actor) as write:
        study.refresh_from_db()
        if study.state != Study.State.RUNNING:
            raise Conflict("Only a study that is running can be cancelled.")
        study.cancelled_at = timezone.now()
        study.save(update_fields=["cancelled_at"])
        write.audit("study.cancelled", study=study.pk)


def _start(write: Write, study: Study) -> None:
    """An earlier job that is still running sees that it is no longer the study's, and stops."""
    study.job = create_job(write, JOB, title=f"Comparison study: {study}", arguments={"study": study.pk})
    study.cancelled_at = None
    study.save(update_fields=["job", "cancelled_at"])
    write.audit("study.started", study=study.pk)


def _estimate(matter: Matter, truth: Truth, design: dict[str, Any]) -> dict[str, tuple[float, float]]:
    size = Size(len(truth.documents), Size.of(current_features(matter)).terms)
    sizes: dict[str, Any] = {name: design.get(name) for name in ("control_size", "round_size")}
    reading = {"relevant": len(truth.relevant), "batch": design["batch"]}
    return {
        method.key: seconds_for(Protocol(method.kind, **sizes), method.learner, size, **reading)
        for method in methods_of(design["protocols"], design["learners"])
        if method.learner
    }


def _chosen(names: Sequence[str], offered: Any, noun: str) -> list[str]:
    if not names or not set(names) <= set(offered):
        raise Refusal(f"Choose one {noun} or more, of: {', '.join(offered)}.")
    return [name for name in offered if name in names]


def _check_design(design: dict[str, Any]) -> None:
    if (compared := len(design["protocols"]) * len(design["learners"])) > MOST_COMPARED:
        raise Refusal(
            f"That makes {compared} pairs of a protocol and a learner. A study compares up to {MOST_COMPARED}."
        )
    for name, (what, least, most) in LIMITS.items():
        if not least <= design.get(name, least) <= most:
            raise Refusal(f"{what} is from {least:,} to {most:,}.")
    if not all(0 <= design[name] <= MOST_ERROR for name in ("misses", "false_alarms")):
        raise Refusal(f"A reviewer's rate of error is from 0 to {MOST_ERROR:.0%}.")


def _check_truth(truth: Truth) -> None:
    if not truth.documents:
        raise Refusal(f"There are no documents to study, by {truth.source}.")
    if len(truth.relevant) in (0, len(truth.documents)):
        raise Refusal(
            f"By {truth.source}, {'every' if truth.relevant else 'no'} document is relevant. A study needs both kinds."
        )
