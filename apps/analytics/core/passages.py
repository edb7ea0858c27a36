"""The passages that two texts share, in any order. Side by side they are lost among the differences."""

import re

from apps.documents.core.characters import UNSPACED

SHORTEST = 7  # Words in a row. Letter case, punctuation and wrapping do not count.

_WORD = re.compile(rf"[^\W{UNSPACED}]+|[{UNSPACED}]")


def shared_passages(left: str, right: str) -> list[str]:
    """As the right one has them, and in its order."""
    known = set(_runs([word.casefold() for word in _WORD.findall(left)]))
    words = list(_WORD.finditer(right))
    spans: list[list[int]] = []
    for start, run in enumerate(_runs([word[0].casefold() for word in words])):
        if run not in known:
            continue
        if spans and start <= spans[-1][1]:
            spans[-1][1] = start + SHORTEST - 1
        else:
            spans.append([start, start + SHORTEST - 1])
    passages = (right[words[first].start() : words[last].end()] for first, last in spans)
    return list(dict.fromkeys(" ".join(passage.split()) for passage in passages))


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(words[shift:] for shift in range(SHORTEST)), strict=False))
