"""The samples that a search-term report's estimates rest on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pyroaring import AbstractBitMap, BitMap

from apps.coding.models import Field
from apps.documents.sets import stored_set
from apps.validation.core.searches import Stratum, precision_and_recall
from apps.validation.models import Sample
from apps.validation.samples.records import meaning_changed, samples_on

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Evidence:
    strata: list[Stratum]
    basis: dict[str, Any]

    def estimates(self, hits: AbstractBitMap) -> dict[str, Any]:
        figures = zip(("precision", "recall"), precision_and_recall(hits, self.strata, CONFIDENCE), strict=True)
        return {name: interval and interval._asdict() for name, interval in figures}


def evidence_for(field: Field, scope: AbstractBitMap) -> Evidence | None:
    """Finished samples that do not overlap. They are chosen by their sizes, and never by what they found."""
    finished = samples_on(field.pk).defer(None).exclude(counted_frame=None).select_related("review").order_by("-pk")
    candidates = [(sample, list(_strata(sample, scope))) for sample in finished if not meaning_changed(sample)]
    candidates.sort(key=lambda each: -len(each[1][0].sampled) * sum(len(stratum.documents) for stratum in each[1]))
    covered, strata, used = BitMap(), [], []
    for sample, own in candidates:
        if own[0].sampled and not any(covered.intersect(stratum.documents) for stratum in own):
            covered.update(*(stratum.documents for stratum in own))
            strata += own
            counts = {"sampled": len(own[0].sampled), "relevant": len(own[0].relevant)}
            read = sum(len(stratum.documents) for stratum in own[1:])
            used.append({"id": sample.pk, "review": sample.review_id, "name": str(sample), **counts, "read": read})
    return Evidence(strata, {"confidence": CONFIDENCE, "covered": len(covered), "samples": used}) if used else None


def _strata(sample: Sample, scope: AbstractBitMap) -> Iterator[Stratum]:
    answers = [(number, relevant) for number, relevant, _ in sample.answers or [] if number in scope]
    sampled, relevant = BitMap(number for number, _ in answers), BitMap(number for number, yes in answers if yes)
    yield Stratum(stored_set(sample.counted_frame_id or "") & scope, sampled, relevant)
    if sample.is_of_unread:  # The rest of the review's scope had been read, and counts as it stood at the draw.
        read = stored_set(sample.read_id) & scope
        yield Stratum(read, read, stored_set(sample.read_relevant_id) & scope)
