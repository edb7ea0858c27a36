"""Browsing the words of an index."""

import heapq
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, islice

from apps.search.core.index import Index
from apps.search.core.patterns import Vocabulary


def words_starting(index: Index, prefix: str, *, after: str = "", most: int) -> list[str]:
    """In alphabetical order. It reads only as far as it must, however many words have the prefix."""
    start = max(prefix.encode(), after.encode() + b"\0")

    def of(vocabulary: Vocabulary) -> Iterator[bytes]:
        numbers = range(bisect_left(vocabulary, start), bisect_left(vocabulary, prefix.encode() + b"\xff"))
        return map(vocabulary.__getitem__, numbers)

    merged = heapq.merge(*(of(segment.vocabulary) for segment in index.segments))
    return [word.decode() for word, _ in islice(groupby(merged), most)]
