"""The orders in which results are listed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from apps.documents.core.bitmaps import numbers_in
from apps.matters.errors import Refusal
from apps.modeling.models import Review
from apps.modeling.ranking import scores_to_search
from apps.search.core.evaluation import sought
from apps.search.core.nodes import And, Filter, Not, Or, Query
from apps.search.core.ordering import place_of, stretch
from apps.search.core.segments import NO_VALUE
from apps.search.searching import Found, Searcher

SORTS = {"relevance": "Best match", "newest": "Newest first", "oldest": "Oldest first", "loaded": "Order of loading"}


class Neighbours(NamedTuple):
    previous: int | None
    next: int | None
    place: int  # How many results come before the document.
    is_result: bool


@dataclass(frozen=True)
class Order:
    name: str
    numbers: np.ndarray  # The results, in the order of loading.
    keys: np.ndarray | None  # By number. The lowest comes first.

    def between(self, start: int, stop: int) -> np.ndarray:
        if self.keys is None:
            return self.numbers[start:stop]
        return self.numbers[stretch(self.keys.take(self.numbers), start, stop)]

    def around(self, number: int) -> Neighbours:
        """Also of a document that is no longer a result, as when coding it took it out."""
        place = given = int(self.numbers.searchsorted(number))
        is_result = number in self.numbers[given : given + 1]
        if self.keys is not None and number < len(self.keys):
            place = place_of(self.keys.take(self.numbers), self.keys[number], given)
        near = self.between(max(place - 1, 0), place + 1 + is_result).tolist()
        following = near[-1] if place + is_result < len(self.numbers) else None
        return Neighbours(near[0] if place else None, following, place, is_result)


def scored_reviews(searcher: Searcher) -> dict[str, Review]:
    """By the name of the sort and of the column. A reviewer has none."""
    return {f"score{review.pk}": review for review in searcher.matter.reviews.all()} if searcher.supervises else {}


def scores_by_number(searcher: Searcher, review: Review) -> np.ndarray:
    """-inf for a document without a score."""
    scores = np.full(searcher.index.size, -np.inf, np.float32)
    if (known := scores_to_search(review)) is not None:
        scores[: len(known)] = known[: len(scores)]
    scores[[number for number in searcher.withheld if number < len(scores)]] = -np.inf
    return scores


def usual_sort(searcher: Searcher, found: Found) -> str:
    """A query with neither words nor a filter by likeness has no best match."""
    if found.query is None:
        return "loaded"
    return "relevance" if any(sought(found.query)) or any(_by_likeness(searcher, found.query)) else "loaded"


def order_of(searcher: Searcher, found: Found, sort: str, *, families: bool) -> Order:
    """With `families`, a family stays together: at its head's date, or where its best member would be."""
    index, numbers = searcher.index, numbers_in(found.documents)
    if sort in ("", "relevance"):
        sort = usual_sort(searcher, found)
    if sort == "loaded":
        return Order(sort, numbers, None)
    if sort in ("newest", "oldest"):
        dates = index.figure("date")
        if families:
            dates = dates.take(index.figure("family"), mode="clip")
        return Order(sort, numbers, np.where(dates == NO_VALUE, ~NO_VALUE, dates if sort == "oldest" else -dates))
    if sort == "relevance" and found.query is not None:
        keys = -_match(searcher, found.query)
    else:
        keys = -_scores(searcher, sort)
    if families:
        heads = index.figure("family")
        np.minimum.at(keys, heads.take(numbers), keys.take(numbers))
        keys = keys.take(heads, mode="clip")
    return Order(sort, numbers, keys)


def _match(searcher: Searcher, query: Query) -> np.ndarray:
    """By likeness if the query asks for that, and the words then only narrow it. Otherwise by BM25."""
    if not (filters := list(_by_likeness(searcher, query))):
        return searcher.evaluation.bm25(query)
    best = np.zeros(searcher.index.size, np.float32)
    for wanted in filters:
        if likeness := searcher.filters[wanted.field].likeness:
            np.maximum(best, likeness(wanted.value), out=best)
    return best


def _by_likeness(searcher: Searcher, query: Query, wanted: bool = True) -> Iterator[Filter]:
    match query:
        case Filter(field) if wanted and searcher.filters[field].likeness:
            yield query
        case And(parts) | Or(parts):
            yield from (each for part in parts for each in _by_likeness(searcher, part, wanted))
        case Not(part):
            yield from _by_likeness(searcher, part, not wanted)


def _scores(searcher: Searcher, sort: str) -> np.ndarray:
    reviews = scored_reviews(searcher)
    if sort not in reviews:
        raise Refusal(f"There is no sort named {sort[:50]!r}. There are: {', '.join([*SORTS, *reviews])}.")
    scores = scores_by_number(searcher, reviews[sort])
    if not np.isfinite(scores).any():
        raise Refusal(f"{reviews[sort]} has no scores at the moment. Choose another order.")
    return scores
