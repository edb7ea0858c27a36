"""Which words of a vocabulary a wildcard, stem, fuzzy word or regular expression stands for. None is ever left out."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import re2
import Stemmer
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extract

from apps.documents.core.runs import places_in_runs
from apps.search.core.nodes import Match, Word
from apps.search.core.words import spaced

REMEMBERED = 200
_WILDCARDS = {"*": ".*", "?": ".", "=": "[0-9]"}
# The only letters that a stem may have and its words lack: "die" is that of "dying".
_REWRITTEN = re.compile(r"(?<=.)[eily]{1,2}$")
# A class, a count, a group's flags or an escape, and then whether it may be left out.
_PIECE = re.compile(r"(\[(?:\[:\w+:\]|\\.|[^]\\])*+\]|(?:\\[pPx])?\{[^{}]*\}|\(\?[^:)>]*[:)>]|\\?.)([?*]|\{0[,\d]*\})?")


class Vocabulary:
    """Words in the order of their bytes, each followed by a newline. A word's number is its place."""

    def __init__(self, spellings: memoryview, starts: np.ndarray) -> None:
        self.spellings, self.starts = spellings, starts
        self._starts = starts.data  # Indexed several times faster than the array.
        self._expansions: dict[Word, np.ndarray] = {}  # A page asks again, to show them and to mark their hits.

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, number: int) -> bytes:
        return self.spellings[self._starts[number] : self._starts[number + 1] - 1].tobytes()

    def find(self, word: Word) -> np.ndarray:
        """The numbers of the words that it stands for, in order."""
        if (numbers := self._expansions.get(word)) is None:
            numbers = np.fromiter(self._found(word), np.int64)
            if word.match is not Match.EXACT:
                if len(self._expansions) >= REMEMBERED:
                    self._expansions = {}
                self._expansions[word] = numbers
        return numbers

    def _found(self, word: Word) -> Iterator[int]:
        text = word.text
        if word.match is Match.EXACT:
            number = bisect_left(self, text.encode())
            yield from [number] if number < len(self) and self[number] == text.encode() else []
        elif word.match is Match.REGEX:
            yield from self._matching(range(len(self)), text)
        elif word.match is Match.WILDCARD:
            root, *rest = re.split(r"([*?=])", text)
            pattern = root + "".join(_WILDCARDS.get(piece, piece) for piece in rest)
            longest = max(rest[1::2], key=len)
            if rest == ["*", ""]:
                yield from self._starting(root)
            elif len(longest) > 1 and not root:
                holding = self._holding([longest])
                yield from holding[list(self._subset(holding)._matching(range(len(holding)), pattern))].tolist()
            else:
                yield from self._matching(self._starting(root), pattern)
        elif word.match is Match.STEM:
            stemmer = Stemmer.Stemmer("english", 0)
            stem = stemmer.stemWord(text)
            numbers = self._starting(_REWRITTEN.sub("", stem))
            stems = stemmer.stemWords(self._words(numbers))
            yield from (number for number, other in zip(numbers, stems, strict=True) if other == stem)
        else:
            root = text.partition("%")[0] if "%" in text.rstrip("%") else ""
            yield from self._alike(text.replace("%", ""), text.count("%"), root)

    def _alike(self, meant: str, differences: int, root: str) -> list[int]:
        # Cut a word into one piece more than the differences allowed, and one piece must be left whole.
        cuts = [len(meant) * place // (differences + 1) for place in range(differences + 2)]
        pieces = [meant[start:stop] for start, stop in pairwise(cuts)]
        if root or min(map(len, pieces)) < 2:
            numbers, words = list(self._starting(root)), self._words(self._starting(root))
        else:
            holding = self._holding(pieces)
            numbers, words = holding.tolist(), self._subset(holding)._words(range(len(holding)))
        near = extract(meant, words, scorer=Levenshtein.distance, score_cutoff=differences, limit=None)
        return sorted(numbers[place] for _, _, place in near)

    def _holding(self, pieces: list[str]) -> np.ndarray:
        """The words that have any of these in them. With no root to go by, this spares a slower look at each word."""
        spellings, found = np.asarray(self.spellings), []
        for first, *others in map(str.encode, pieces):
            places = np.flatnonzero((spellings[:-1] == first) & (spellings[1:] == others[0]))
            for offset, byte in enumerate(others[1:], 2):
                places = places[spellings.take(places + offset, mode="clip") == byte]
            found.append(self.starts.searchsorted(places, "right") - 1)
        numbers = np.sort(np.concatenate(found))
        return numbers[np.diff(numbers, prepend=-1) > 0]

    def _subset(self, numbers: np.ndarray) -> "Vocabulary":
        lengths = self.starts[numbers + 1] - self.starts[numbers]
        starts = np.r_[0, lengths.cumsum()]
        places = places_in_runs(self.starts[numbers], lengths)
        return Vocabulary(np.asarray(self.spellings).take(places).data, starts)

    def _starting(self, root: str) -> range:
        return range(bisect_left(self, root.encode()), bisect_left(self, root.encode() + b"\xff"))

    def _lines(self, numbers: range) -> bytes:
        return self.spellings[self._starts[numbers.start] : self._starts[numbers.stop]].tobytes()

    def _words(self, numbers: range) -> list[str]:
        return self._lines(numbers).decode().split("\n")[:-1]

    def _matching(self, numbers: range, pattern: str) -> Iterator[int]:
        places = [found.start() for found in _whole_lines(pattern).finditer(self._lines(numbers)) if found.group()]
        yield from self.starts.searchsorted(np.array(places, np.int64) + self._starts[numbers.start]).tolist()


@lru_cache(maxsize=256)
def check_regex(pattern: str) -> str:
    """What is wrong with it, if anything."""
    try:
        re2.compile(pattern.encode(errors="replace"), _options())
        _whole_lines(pattern)
    except re2.error as error:
        return error.args[0].decode(errors="replace")
    return ""


def never_in_a_word(pattern: str) -> str:
    """The first thing that a valid expression asks for and no indexed word has, such as a hyphen or an accent."""
    for piece, optional in _PIECE.findall(pattern):
        if optional or piece in tuple(".^$|()*+?"):
            continue
        if len(piece) == 1 and spaced(piece).decode() != piece.lower():
            return piece
        if re.fullmatch(r"\\[\WsW]|\[(?!\^)(\\s|[^\w\\]|\\\W)+\]", piece):
            return piece
    return ""


@lru_cache(maxsize=256)
def _whole_lines(pattern: str) -> Any:
    # RE2 takes time in proportion to the text, whatever the pattern.
    inner = re.sub(r"^\^|(?<!\\)\$$", "", pattern)
    return re2.compile(f"(?m)^(?:{inner})$".encode(errors="replace"), _options())


def _options() -> Any:
    options = re2.Options()
    options.case_sensitive, options.never_nl, options.never_capture, options.log_errors = False, True, True, False
    return options
