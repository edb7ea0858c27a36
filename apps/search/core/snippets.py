"""A few words of a text around its hits."""

import re
from html import escape
from itertools import islice
from typing import NamedTuple

import numpy as np

from apps.search.core.places import characters_of, seek
from apps.search.core.words import composed, located

WORDS_BEFORE, WORDS = 8, 32
MOST_CHARACTERS = 400
HITS_COMPARED = 50


class Marked(NamedTuple):
    text: str
    hits: list[tuple[int, int]]  # The start and end of each, in characters.

    @property
    def html(self) -> str:
        pieces, done = [], 0
        for start, end in self.hits:
            pieces.append(f"{escape(self.text[done:start])}<mark>{escape(self.text[start:end])}</mark>")
            done = end
        return "".join(pieces) + escape(self.text[done:])


def marked(text: str, hits: np.ndarray, first: int = 0) -> Marked:
    text = composed(text)
    return Marked(text, [(start, end) for _, start, end in characters_of(text, hits, first)])


def snippet(text: str, hits: np.ndarray) -> Marked:
    """Where the first hits lie closest together, or else the text's opening."""
    first = 0
    if len(starts := hits[:HITS_COMPARED, 0]):
        crowds = starts.searchsorted(starts + (WORDS - WORDS_BEFORE)) - np.arange(len(starts))
        first = max(int(starts[crowds.argmax()]) - WORDS_BEFORE, 0)
    offset, place = seek(text, first)
    piece = composed(text[offset : offset + 20_000])
    words = list(islice(located(piece), first - place, first - place + WORDS + 1))
    if not words:
        return Marked("", [])
    end = words[WORDS][0] if len(words) > WORDS else len(piece)
    # Rules of dashes and runs of spaces would crowd out the words.
    shown = re.sub(r"([\W_])\1{3,}", r"\1\1\1", " ".join(piece[words[0][0] : end].split()))
    goes_on = len(shown) > MOST_CHARACTERS or len(words) > WORDS
    return marked("… " * bool(first) + shown[:MOST_CHARACTERS] + " …" * goes_on, hits, first)
