"""Finding samples again, and what the audit log holds of each."""

import hashlib
import json
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from apps.modeling.models import Request, Review
from apps.validation.models import Look, Sample

DRAW = ["review_id", "kind", "number", "frame_id", "frame_size", "size", "seed", "seed_agreed", "confidence", "depth"]
DRAW += ["reading", "families", "request_version", "scope_version", "ledger_position"]
DRAW += ["read_id", "read_relevant_id", "found", "unread_coded"]


def access_sample(review: Review, pk: int) -> Sample:
    return get_object_or_404(review.samples.select_related("queue", "created_by", "ended_by"), pk=pk)


def samples_on(field_id: int) -> QuerySet[Sample]:
    """In every review of the field, so that starting a new review does not wipe the record clean."""
    return Sample.objects.filter(review__field=field_id).defer("answers")


def meaning_changed(sample: Sample) -> bool:
    """The request has been widened or narrowed since the draw."""
    review = sample.review
    later = review.requests.filter(version__gt=sample.request_version).exclude(change=Request.Change.WORDING)
    return review.request_version > sample.request_version and later.exists()


def draw_record(sample: Sample) -> dict[str, Any]:
    return {"sample": sample.pk, **{name.removesuffix("_id"): getattr(sample, name) for name in DRAW}}


def end_record(sample: Sample) -> dict[str, Any]:
    record = {"sample": sample.pk, "coded": sample.coded}
    if sample.counts is None:
        return record | {"reason": sample.reason}
    return record | {"frame": sample.counted_frame_id, "counts": sample.counts, "answers": _digest(sample.answers)}


def look_record(look: Look) -> dict[str, Any]:
    # As 32-bit floats are written: a database may give 1.0 back as 1, and -0.0 as 0.
    numbers = [*(value for cut in look.cut_offs for value in cut), *look.scores]
    written = [None if value is None else f"{value + 0.0:.9g}" for value in numbers]
    return {"sample": look.sample_id, "round": look.round, "trained_on": look.trained_on, "scores": _digest(written)}


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
