"""Two coders' four cells and their measures, and whether another pair agrees more often."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from more_itertools import chunked

from apps.coding.blindness import blind_to
from apps.documents.core.bitmaps import numbers_in
from apps.documents.models import Document
from apps.matters.errors import Refusal
from apps.matters.models import User
from apps.modeling.models import Review
from apps.validation.agreement.coders import Coder, calls_of, coder_named, coders_of
from apps.validation.core.agreement import Cells, Difference, Measure, Measures, cells_of, difference_of, measures_of
from apps.validation.core.calls import Paired, pair_up

CONFIDENCE = 0.95
CHUNK = 500
# Each measure's name, whether it is a share, and its meaning.
MEASURES = {
    "agreement": ("Agreement", True, "Documents coded alike. It is high by itself when few are relevant."),
    "positive_agreement": ("Positive agreement", True, "Of all calls of relevant, those that the other shares."),
    "negative_agreement": ("Negative agreement", True, "Of all calls of not relevant, those that the other shares."),
    "overlap": ("Overlap (Jaccard)", True, "Of what either calls relevant, what both do."),
    "precision": ("Precision", True, "Of what the second calls relevant, what the first does too."),
    "recall": ("Recall", True, "Of what the first calls relevant, what the second does too."),
    "f1": ("F1", True, "The harmonic mean of precision and recall."),
    "kappa": ("Cohen's kappa", False, "Agreement beyond chance: 0 is none and 1 is perfect."),
    "phi": ("Phi", False, "The correlation of the two codings."),
    "d_prime": ("d′", False, "How well the second tells the first's two classes apart. It needs all four cells."),
}


class Line(NamedTuple):
    name: str
    is_share: bool
    meaning: str
    measure: Measure | None


class Disagreement(NamedTuple):
    document: str
    first: bool
    second: bool
    number: int


@dataclass(frozen=True)
class Comparison:
    review: Review
    first: Coder
    second: Coder
    paired: Paired
    cells: Cells
    measures: Measures
    withheld: int  # Left out, since the person asking has them to code blind.

    @property
    def documents(self) -> int:
        return sum(self.cells)

    @property
    def disagreements(self) -> np.ndarray:
        """Places in `paired`."""
        return np.flatnonzero(self.paired.first != self.paired.second)

    @property
    def lines(self) -> list[Line]:
        return [Line(*about, getattr(self.measures, name)) for name, about in MEASURES.items()]


def compare(review: Review, user: User, *, first: str, second: str, coders: list[Coder] | None = None) -> Comparison:
    coders = coders or coders_of(review)
    one, other = coder_named(coders, first), coder_named(coders, second)
    if one == other:
        raise Refusal("Choose two different coders.")
    paired = pair_up(calls_of(review, one), calls_of(review, other))
    shown = ~np.isin(paired.numbers, numbers_in(blind_to(review.matter, user)))
    paired = Paired(paired.numbers[shown], paired.first[shown], paired.second[shown], paired.same_decision)
    cells = cells_of(paired.first, paired.second)
    return Comparison(review, one, other, paired, cells, measures_of(cells, CONFIDENCE), int((~shown).sum()))


def other_pair(
    review: Review, user: User, *, third: str, fourth: str, coders: list[Coder] | None = None
) -> Comparison | None:
    if bool(third) != bool(fourth):
        raise Refusal("Choose both coders of the other pair, or neither.")
    return compare(review, user, first=third, second=fourth, coders=coders) if third else None


def contrast(one: Comparison, other: Comparison | None) -> Difference | None:
    if other is None:
        return None
    _, here, there = np.intersect1d(one.paired.numbers, other.paired.numbers, assume_unique=True, return_indices=True)
    agreed, agreed_too = (each.paired.first == each.paired.second for each in (one, other))
    return difference_of(one.cells, other.cells, cells_of(agreed[here], agreed_too[there]))


def disagreements_at(comparison: Comparison, places: np.ndarray) -> Iterator[Disagreement]:
    numbers, first = comparison.paired.numbers[places].tolist(), comparison.paired.first[places].tolist()
    return map(Disagreement, identifiers_of(comparison.review, numbers), first, [not call for call in first], numbers)


def identifiers_of(review: Review, numbers: list[int]) -> Iterator[str]:
    for chunk in chunked(numbers, CHUNK):
        named = dict(Document.objects.numbered(review.matter, chunk).values_list("number", "identifier"))
        yield from (named[number] for number in chunk)


def comparison_rows(comparison: Comparison, other: Comparison | None) -> Iterator[list[Any]]:
    yield ["First", "Second", "Measure", "Value", "Standard error", "95% low", "95% high"]
    for each in filter(None, (comparison, other)):
        pair = [each.first.name, each.second.name]
        for name, count in zip(("Both relevant", "First only", "Second only", "Neither"), each.cells, strict=True):
            yield [*pair, name, count]
        yield from ([*pair, line.name, *(line.measure or ["undefined"])] for line in each.lines)
        for name, value in (("Chi-square", each.measures.chi_square), ("Chi-square p", each.measures.chi_square_p)):
            yield [*pair, name, "undefined" if value is None else value]
    if difference := contrast(comparison, other):
        yield ["", "", "Difference in agreement", difference.difference]
        yield ["", "", f"p, by {difference.method}", difference.p]
