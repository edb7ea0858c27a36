"""The words that a query's wildcards, stems, fuzzy words and regular expressions stand for."""

import heapq
from typing import NamedTuple

from apps.search.core.evaluation import patterns_in
from apps.search.core.index import Index
from apps.search.core.nodes import Query, Word

SHOWN = 10


class Expansion(NamedTuple):
    pattern: str
    total: int  # All of them are searched, however few are listed.
    words: dict[str, int]  # The commonest first, with how often each occurs in the matter.


def expansions_of(index: Index, query: Query | None, offset: int = 0, limit: int = SHOWN) -> list[Expansion]:
    return [expansion_of(index, word, offset, limit) for word in patterns_of(query)]


def patterns_of(query: Query | None) -> list[Word]:
    return [] if query is None else patterns_in(query)


def expansion_of(index: Index, word: Word, offset: int, limit: int) -> Expansion:
    found = index.expansion(word)
    commonest = heapq.nsmallest(offset + limit, found.items(), key=lambda item: (-item[1], item[0]))
    return Expansion(str(word), len(found), dict(commonest[offset:]))
