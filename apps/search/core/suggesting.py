"""Finding terms from documents. Samples of text only nominate a term: every count that is shown is the index's."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import sqrt

from pyroaring import AbstractBitMap, BitMap

from apps.search.core.words import spaced

MOST_SUGGESTED = 12
TRIED_A_ROUND = 8
CANDIDATES = 20_000
LEAST_FEE = 30  # In documents. With less, it favours quirks of the missed documents over their subject.
LONGEST_WORD = 24
_BREAK = re.compile(r"[,.;:!?/@()<>]")

Zones = Sequence[str]  # One document's texts. No phrase runs from one into the next.


def terms_in(zones: Zones, *, phrases: bool = True) -> set[str]:
    """The words and two-word phrases that a person might propose, each written as a query."""
    found: set[str] = set()
    dull = _dull_words()
    for text in zones:
        # A phrase that runs over a comma or a full stop finds documents too, but means nothing to a reader.
        words = spaced(_BREAK.sub(" 0 ", text) if phrases else text).decode().split()
        fit = {w for w in set(words) - dull if w.isalpha() and (2 < len(w) <= LONGEST_WORD or not w.isascii())}
        found |= fit
        if phrases:
            found.update(f'"{one} {other}"' for one, other in pairwise(words) if one in fit and other in fit)
    return found


def cover(
    missed: AbstractBitMap,
    others: AbstractBitMap,
    *,
    missed_texts: Iterable[tuple[int, Zones]],
    other_texts: Iterable[tuple[int, Zones]],
    search: Callable[[str], AbstractBitMap],
) -> Iterator[tuple[str, BitMap]]:
    """Terms that catch `missed` and few `others`, best first, each with its hits among the two.

    It is the greedy cover of Chvátal (1979): each round takes the term that catches most for its price. The price is
    the other documents that it adds, plus a fee, so that one good term beats many that each name a single document.
    """
    holders: dict[str, list[int]] = {}
    read = BitMap()
    for number, zones in missed_texts:
        read.add(number)
        for term in terms_in(zones):
            holders.setdefault(term, []).append(number)
    commonest = heapq.nsmallest(CANDIDATES, holders, key=lambda term: (-len(holders[term]), " " in term, term))
    seen_in = {term: BitMap(holders[term]) for term in commonest}
    holders.clear()
    elsewhere: Counter[str] = Counter()
    sampled = 0
    for _, zones in other_texts:
        elsewhere.update(terms_in(zones) & seen_in.keys())
        sampled += 1

    fee, scale = max(LEAST_FEE, len(others) / 1000), len(others) / max(sampled, 1)
    uncaught, unadded = BitMap(missed), BitMap(others)
    tried: dict[str, BitMap] = {}

    def worth(catches: float, adds: float) -> float:
        # The first catch counts for little: every document has some word of its own.
        return (catches - 0.9) / (adds + fee)

    def promise(term: str) -> float:
        catches = seen_in[term].intersection_cardinality(uncaught)
        return worth(catches + max(catches - 1, 0) * (len(missed) / len(read) - 1), elsewhere[term] * scale)

    def merit(term: str) -> tuple[float, bool]:
        hits = tried[term]
        return worth(hits.intersection_cardinality(uncaught), hits.intersection_cardinality(unadded)), " " not in term

    for _ in range(MOST_SUGGESTED):
        seen_in = {term: numbers for term, numbers in seen_in.items() if numbers.intersect(uncaught)}
        for term in heapq.nlargest(TRIED_A_ROUND, seen_in, key=promise):
            tried[term] = BitMap(search(term) & (missed | others))
            del seen_in[term]
        best = max(tried, key=merit, default=None)
        if best is None or merit(best)[0] <= 0:
            return
        hits = tried.pop(best)
        yield best, hits
        uncaught -= hits
        unadded -= hits


def separating(relevant: Iterable[Zones], irrelevant: Iterable[Zones], most: int) -> tuple[list[str], list[str]]:
    """The words that most mark each of the two kinds."""
    (yes, yeses), (no, noes) = _frequencies(relevant), _frequencies(irrelevant)
    scores = {word: correlation(yes[word], yeses, no[word], noes) for word in sorted(yes.keys() | no.keys())}
    return (
        [word for word in heapq.nlargest(most, scores, key=scores.__getitem__) if scores[word] > 0],
        [word for word in heapq.nsmallest(most, scores, key=scores.__getitem__) if scores[word] < 0],
    )


def correlation(yes: int, yeses: int, no: int, noes: int) -> float:
    """The phi coefficient of having a word, as `yes` of `yeses` and `no` of `noes` do, with being relevant."""
    spread = yeses * noes * (yes + no) * (yeses + noes - yes - no)
    return (yes * noes - no * yeses) / sqrt(spread) if spread else 0.0


def _frequencies(documents: Iterable[Zones]) -> tuple[Counter[str], int]:
    counts: Counter[str] = Counter()
    total = 0
    for zones in documents:
        counts.update(terms_in(zones, phrases=False))
        total += 1
    return counts, total


@cache
def _dull_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # A second to import.

    # That list has some words that a case can turn on.
    return ENGLISH_STOP_WORDS - {"amount", "bill", "fire", "interest", "mill", "mine", "system"} | {"fby", "com", "www"}
