"""From text to words, and from a word to the term that stands for it.

Text is cut in two steps. `chunks` cuts at ASCII punctuation and space, at the speed of C. `words` then applies the
Unicode rules to one chunk; chunks repeat, so callers remember its answers.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache

import Stemmer

from apps.documents.core.characters import (
    ACCENTS_AND_INVISIBLES,
    ASCII_WORDS,
    HALF_WIDTH_KANA,
    LOWER_ASCII_WORDS,
    UNSPACED,
)

LONGEST_WORD = 40  # Anything longer is encoded data.
PIECE = 1 << 20

_UNSPACED = re.compile(f"([{UNSPACED}{HALF_WIDTH_KANA}]+)")


class _Separators(dict[int, int]):
    r"""A table for `str.translate`. The `\w` of `re` would cut Indic words at each vowel sign."""

    def __missing__(self, code: int) -> int:
        inside = unicodedata.category(chr(code))[0] in "LMN" or ACCENTS_AND_INVISIBLES.match(chr(code))
        self[code] = code if inside else 32
        return self[code]


class _Stemmers(threading.local):
    """A stemmer holds state, so each thread has its own."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0).stemWord
        self.of = cache(lambda language: Stemmer.Stemmer(language, 0).stemWord)


_separators, _stemmers = _Separators(), _Stemmers()


def spaced(text: str, keep_case: bool = False) -> bytes:
    """The text in UTF-8, with its ASCII letters in lower case and a space for all else in ASCII but digits."""
    return text.encode(errors="replace").translate(ASCII_WORDS if keep_case else LOWER_ASCII_WORDS)


def chunks(text: str, keep_case: bool = False) -> Iterator[list[bytes]]:
    """The text's chunks in UTF-8, about a megabyte's worth at a time."""
    content = spaced(text, keep_case)
    start = 0
    while (stop := content.find(b" ", start + PIECE)) > 0:
        yield content[start:stop].split()
        start = stop
    yield content[start:].split()


def runs(chunk: bytes, keep_case: bool = False) -> Iterator[tuple[str, bool]]:
    """A chunk's runs of letters and digits, and whether each is in a script without spaces."""
    text = chunk.decode().translate(_separators)
    for position, run in enumerate(_UNSPACED.split(text if keep_case else text.lower())):
        if position % 2:
            yield unicodedata.normalize("NFKC", run), True  # Half-width kana write a voicing mark as a character.
        else:
            for word in run.split():
                yield word, False


def words(chunk: bytes, keep_case: bool = False) -> Iterator[str]:
    """A chunk's words as written, in lower case. Scripts without spaces give overlapping pairs of characters."""
    if chunk.isascii():
        yield chunk.decode()
        return
    for run, unspaced in runs(chunk, keep_case):
        if unspaced:
            yield from (run[start : start + 2] for start in range(max(len(run) - 1, 1)))
        else:
            yield run


def folded(word: str, keep_case: bool = False) -> str:
    """A word that `words` gave, without accents, ligatures and the like."""
    if word.isascii():
        return word
    plain = unicodedata.normalize("NFKD", word)
    plain = plain if keep_case else unicodedata.normalize("NFKD", plain.casefold())
    return unicodedata.normalize("NFC", ACCENTS_AND_INVISIBLES.sub("", plain))


def term(word: str, language: str = "english") -> str:
    """What the word is counted as: its stem, without case or accents. Empty if it is not counted."""
    if len(word) > LONGEST_WORD:
        return ""
    if language == "english":
        return _stemmers.english(word if word.isascii() else folded(word))
    # The rules of other languages go by accents, so those come off afterwards.
    return folded(_stemmers.of(language)(unicodedata.normalize("NFKC", word)) if language else word)
