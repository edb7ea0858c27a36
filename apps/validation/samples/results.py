"""A finished sample's figures, from its record alone."""

from dataclasses import dataclass

import numpy as np

from apps.modeling.judgments import judgments_of
from apps.validation.core.intervals import Interval
from apps.validation.core.samples import estimate, recall_given
from apps.validation.models import Sample


@dataclass(frozen=True)
class Result:
    frame: int
    sample: int
    relevant: int
    count: Interval
    share: Interval
    recall: Interval | None  # Of an elusion test, if anything had been found.


def result_of(sample: Sample) -> Result | None:
    if sample.counts is None:
        return None
    counts = {name: sample.counts[name] for name in ("frame", "sample", "relevant")}
    count, share = estimate(**counts, confidence=sample.confidence)
    recall = recall_given(found=sample.found or 0, missed=count) if sample.kind == Sample.Kind.ELUSION else None
    return Result(**counts, count=count, share=share, recall=recall)


def changed_since(sample: Sample) -> dict[int, bool]:
    """The documents whose value in force is no longer the sample's answer, with that value."""
    rows = judgments_of(sample.review).rows
    answers = {number: relevant for number, relevant, _ in sample.answers or []}
    rows = rows.compress(np.isin(rows["number"], list(answers)))
    now = zip(rows["number"].tolist(), rows["relevant"].tolist(), strict=True)
    return {number: relevant for number, relevant in now if relevant != answers[number]}
