"""Answering a query from an index."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from pyroaring import AbstractBitMap, BitMap

from apps.documents.core.bitmaps import bitmap_of
from apps.search.core.index import Counts, Index
from apps.search.core.nodes import ANY_WORD, And, Choice, Filter, Match, Near, Not, Or, Phrase, Query, Span, Word, Words

# The fields of the index that each name in a query searches. Any other name is a column of a table, by that name.
HEADERS = ("from", "to", "cc", "bcc")
ZONES = {
    "": ("text", "subject", "name", *HEADERS),
    "participant": HEADERS,
    "recipient": HEADERS[1:],
    **{name: (name,) for name in ("text", "subject", "name", *HEADERS)},
}
# Robertson and Zaragoza, "The Probabilistic Relevance Framework: BM25 and Beyond", with Lucene's usual values.
K1, B = 1.2, 0.75


def zones_of(field: str) -> frozenset[str]:
    return frozenset(ZONES.get(field, (field,)))


@dataclass
class Evaluation:
    """Remembers each span's hits, so one of these serves one query, or one report's worth of them."""

    index: Index
    filtered: Callable[[Filter], AbstractBitMap]
    _counts: dict[Words, Counts] = field(default_factory=dict)

    def documents(self, query: Query) -> BitMap:
        match query:
            case Words():
                return bitmap_of(self.counts(query).numbers)
            case Filter():
                return BitMap(self.filtered(query)) & self.index.documents
            case And():
                return BitMap.intersection(*map(self.documents, query.parts))
            case Or():
                return BitMap.union(*map(self.documents, query.parts))
            case Not():
                return BitMap(self.index.documents) - self.documents(query.part)

    def counts(self, words: Words) -> Counts:
        if words not in self._counts:
            self._counts[words] = self.index.count(words.span, zones_of(words.field))
        return self._counts[words]

    def bm25(self, query: Query) -> np.ndarray:
        """By number. A phrase, a proximity or a wildcard counts as one term."""
        lengths, total = self.index.lengths, max(len(self.index.documents), 1)
        scores, average = np.zeros(self.index.size, np.float32), max(lengths.sum() / total, 1)
        for numbers, hits in map(self.counts, dict.fromkeys(sought(query))):
            idf = np.log1p((total - len(numbers) + 0.5) / (len(numbers) + 0.5), dtype=np.float32)
            scores[numbers] += idf * hits * (K1 + 1) / (hits + K1 * (1 - B + B * lengths[numbers] / average))
        return scores


def sought(query: Query, *, negated: bool = False) -> Iterator[Words]:
    """Its searches for words, except those that it rules out; or with `negated`, only those."""
    if isinstance(query, Words) and not negated:
        yield query
    elif isinstance(query, And | Or):
        yield from (words for part in query.parts for words in sought(part, negated=negated))
    elif isinstance(query, Not):
        yield from sought(query.part, negated=not negated)


def patterns_in(query: Query) -> list[Word]:
    """Its wildcards, stems, fuzzy words and regular expressions."""
    searches = (*sought(query), *sought(query, negated=True))
    words = dict.fromkeys(word for search in searches for word in _words_in(search.span))
    return [word for word in words if word.match is not Match.EXACT and word != ANY_WORD]


def _words_in(span: Span) -> Iterator[Word]:
    match span:
        case Word():
            yield span
        case Phrase(parts) | Choice(parts):
            yield from (word for part in parts for word in _words_in(part))
        case Near(left, right):
            yield from (*_words_in(left), *_words_in(right))
