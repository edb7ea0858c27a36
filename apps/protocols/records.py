"""What the audit log says of each step, and `verify` holds the step against."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from pyroaring import BitMap

from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.documents.sets import stored_set
from apps.matters.models import Matter
from apps.protocols.core.cutting import classes_at
from apps.protocols.core.nearness import Classes
from apps.protocols.models import Cut, Freeze, TrainingRound
from apps.protocols.state import frozen_scores

STARTED, FROZEN, CUT = "protocol.round_started", "protocol.frozen", "protocol.cut"


def round_record(round_: TrainingRound) -> dict[str, Any]:
    record = {"review": round_.review_id, "number": round_.number, "source": round_.source, "query": round_.query}
    return record | {"size": len(round_.numbers), "sha256": digest_of(json.dumps(round_.numbers).encode())}


def freeze_record(freeze: Freeze) -> dict[str, Any]:
    record = {name: getattr(freeze, name) for name in ("round", "request_version", "trained_on", "digest")}
    return record | {"review": freeze.review_id, "freeze": freeze.pk, "extends": freeze.extends_id}


def cut_record(cut: Cut) -> dict[str, Any]:
    sets = {name: getattr(cut, f"{name}_id") for name in ("to_review", "accepted", "rejected")}
    chosen = {"depth": cut.depth and f"{cut.depth:g}", "levels": [f"{level + 0.0:.9g}" for level in cut.levels]}
    return {"review": cut.freeze.review_id, "freeze": cut.freeze_id, "accept": cut.accept, **chosen, **sets}


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def sets_of(classes: Classes, *, accept: bool) -> tuple[BitMap, BitMap, BitMap]:
    """What is to be reviewed, what is accepted, and what is rejected."""
    relevant, grey, irrelevant = (BitMap(bitmap_of(numbers)) for numbers in classes)
    return (grey, relevant, irrelevant) if accept else (relevant | grey, BitMap(), irrelevant)


def protocol_faults(matter: Matter) -> Iterator[str]:
    freezes = Freeze.objects.filter(review__matter=matter).select_related("review")
    cuts = list(
        Cut.objects.filter(freeze__review__matter=matter).select_related("freeze__review").defer("freeze__scores")
    )
    for event, name, records in (
        (
            STARTED,
            "training rounds",
            map(round_record, TrainingRound.objects.filter(review__matter=matter).order_by("pk")),
        ),
        (FROZEN, "frozen models", map(freeze_record, freezes.defer("scores"))),
        (CUT, "cut-offs", map(cut_record, cuts)),
    ):
        audited = matter.audit_entries.filter(event=event).order_by("position")
        if [entry.details for entry in audited] != list(records):
            yield f"The {name} of this matter's protocols do not match the audit log."
    altered = {
        each.pk: each.review.name for each in freezes.iterator(1) if digest_of(bytes(each.scores)) != each.digest
    }
    yield from (f"A frozen ranking of {name!r} was altered." for name in altered.values())
    for cut in cuts:
        if cut.freeze_id not in altered and not _follows(cut):
            yield f"The predictions of {cut.freeze.review.name!r} are not what its frozen ranking and cut-off give."


def _follows(cut: Cut) -> bool:
    try:
        kept = [stored_set(digest) for digest in (cut.to_review_id, cut.accepted_id, cut.rejected_id)]
    except ValueError:
        return False
    classes = classes_at(frozen_scores(cut.freeze), numbers_in(BitMap().union(*kept)), cut.levels)
    return list(sets_of(classes, accept=cut.accept)) == kept
