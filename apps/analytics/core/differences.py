"""Two texts side by side, in rows that begin at the same words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from rapidfuzz.distance import Levenshtein

from apps.documents.core.characters import UNSPACED

LONGEST = 500_000  # Characters of each text.
EFFORT = 400_000_000  # Tokens times differences. Beyond it only the beginnings are compared,
BEGINNING = 20_000  # which have this many tokens.
CONTEXT = 25  # Tokens shown beside a difference, unless a line ends sooner.
FOLDED = 80  # An equal stretch of more tokens is folded away.
SHORTEST_MATCH = 3  # Fewer equal tokens between two differences are chance, and would only break them up.

_TOKEN = re.compile(rf"([^\W{UNSPACED}]+|\S)\s*")

Piece = tuple[str, bool]  # Some text, and whether the other side lacks it.


@dataclass
class Row:
    left: list[Piece] = field(default_factory=list)
    right: list[Piece] = field(default_factory=list)
    folded: bool = False


@dataclass(frozen=True)
class Difference:
    rows: list[Row]
    changes: int
    whole: bool  # False if only the beginnings were compared.


def difference(left: str, right: str) -> Difference:
    """Letter case and punctuation count. Spacing and line breaks do not."""
    codes: dict[str, int] = {}
    (ours, one), (theirs, other) = _tokens(left, codes), _tokens(right, codes)
    whole, longer = max(len(left), len(right)) <= LONGEST, max(len(one), len(other))
    if longer > BEGINNING and Levenshtein.distance(one, other, score_cutoff=EFFORT // longer) > EFFORT // longer:
        one, other, whole = one[:BEGINNING], other[:BEGINNING], False
    rows, changes = [Row()], 0

    def add(a: int, b: int, c: int, d: int, differs: bool = False) -> None:
        for side, tokens in ((rows[-1].left, ours[a:b]), (rows[-1].right, theirs[c:d])):
            if tokens:
                side.append(("".join(tokens), differs))

    for differs, a, b, c, d in _stretches(one, other):
        changes += differs
        # A new row starts where a line ends, if one does nearby.
        after = next((n for n in range(a, min(a + CONTEXT, b)) if "\n" in ours[n]), a + CONTEXT) + 1 if a or c else 0
        before = next((n for n in range(b - 1, max(b - CONTEXT, a) - 1, -1) if "\n" in ours[n]), b - CONTEXT) + 1
        before = b if (b, d) == (len(one), len(other)) else before
        if differs or after > before:
            add(a, b, c, d, differs)
            continue
        add(a, after, c, c + after - a)
        rows.append(Row(folded=before - after > FOLDED))
        add(after, before, c + after - a, c + before - a)
        rows.append(Row())
        add(before, b, c + before - a, d)
    return Difference([row for row in rows if row.left or row.right], changes, whole)


def _tokens(text: str, codes: dict[str, int]) -> tuple[list[str], list[int]]:
    """Each token with the space after it, and a number that stands for the token."""
    found, fresh = list(_TOKEN.finditer(text[:LONGEST].lstrip())), count(max(codes.values(), default=-1) + 1)
    return [each[0] for each in found], [codes.setdefault(each[1], next(fresh)) for each in found]


def _stretches(one: list[int], other: list[int]) -> Iterator[tuple[bool, int, int, int, int]]:
    """Differing and equal by turns, each with its range in both."""
    at, there = 0, 0
    for a, c, size in Levenshtein.opcodes(one, other, score_hint=64).as_matching_blocks():
        if size >= SHORTEST_MATCH or (a, c) == (0, 0) or (a + size, c + size) == (len(one), len(other)):
            if (a, c) != (at, there):
                yield True, at, a, there, c
            if size:
                yield False, a, a + size, c, c + size
            at, there = a + size, c + size
