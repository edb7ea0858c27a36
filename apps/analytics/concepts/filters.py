"""The filters `concept:` and `like:`, and the same two as orders for a review."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
from pyroaring import BitMap

from apps.analytics.concepts.asking import Likeness, likeness_to_document, likeness_to_text
from apps.analytics.core.likeness import usual_cut
from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.matters.errors import Refusal
from apps.search.fields import FilterField
from apps.search.searching import Searcher

_CUT = re.compile(r"\s@([0-9]{1,3})\Z")


def filters(searcher: Searcher) -> Iterator[FilterField]:
    yield _filter(searcher, "concept", likeness_to_text, '"price caps"')
    yield _filter(searcher, "like", likeness_to_document, '"DOC-000123 @40"')


def at_least(scores: np.ndarray, least: int | None) -> BitMap:
    """`least` is a likeness out of 100, or None for the usual one."""
    if least is not None and not 1 <= least <= 100:
        raise Refusal("The least likeness is from 1 to 100.")
    cut = usual_cut(scores) if least is None else (least - 0.5) / 100
    return bitmap_of(np.flatnonzero(scores >= max(cut, 0.005)))


def with_least(value: str, least: int | None) -> str:
    """A filter's value. One that itself ends like a least likeness is closed with a space."""
    return f"{value} @{least}" if least is not None else value + " " * bool(_CUT.search(value))


def concept_order(searcher: Searcher, argument: str) -> np.ndarray:
    found = likeness_to_text(searcher, argument)
    if not found.scores.any():
        raise Refusal("No document has any of those words, so nothing is like them.")
    return _order(searcher, found)


def like_order(searcher: Searcher, argument: str) -> np.ndarray:
    return _order(searcher, likeness_to_document(searcher, argument))


def _order(searcher: Searcher, found: Likeness) -> np.ndarray:
    """Every document for review has a place: an order does not cull."""
    scores, live = np.full(len(found.scores), -np.inf, np.float32), numbers_in(searcher.index.documents)
    scores[live] = found.scores[live]
    return scores


def _filter(searcher: Searcher, name: str, ask: Callable[[Searcher, str], Likeness], example: str) -> FilterField:
    @lru_cache(maxsize=8)
    def scores(typed: str) -> np.ndarray:
        return ask(searcher, _CUT.sub("", typed)).scores

    def find(typed: str) -> BitMap:
        try:
            return at_least(scores(typed), int(cut[1]) if (cut := _CUT.search(typed)) else None)
        except Refusal as refusal:
            raise ValueError(str(refusal)) from refusal

    return FilterField(name, find, example, follows_loads=True, likeness=scores)
