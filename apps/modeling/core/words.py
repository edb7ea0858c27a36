"""From text to words, and from a word to the term that stands for it.

Text is cut in two steps. `chunks` cuts at ASCII punctuation and space, at the speed of C. `words` then applies the
Unicode rules to one chunk; chunks repeat, so callers remember its answers.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator

import Stemmer

LONGEST_WORD = 40  # Anything longer is encoded data.
PIECE = 1 << 20

_ASCII_WORDS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()
_ACCENTS_AND_INVISIBLES = re.compile("[\u0300-\u036f\u00ad\u200c\u200d\u2060\ufe00-\ufe0f]")
# Thai and Lao, Myanmar, Khmer, kana, Han, and Hangul (whose spaces leave particles attached).
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U0003ffff]+)"
)


class _Separators(dict[int, int]):
    r"""A table for `str.translate`. The `\w` of `re` would cut Indic words at each vowel sign."""

    def __missing__(self, code: int) -> int:
        inside = unicodedata.category(chr(code))[0] in "LMN" or _ACCENTS_AND_INVISIBLES.match(chr(code))
        self[code] = code if inside else 32
        return self[code]


class _English(threading.local):
    """A stemmer holds state, so each thread has its own."""

    def __init__(self) -> None:
        self.stem = Stemmer.Stemmer("english", 0).stemWord


_separators, _english = _Separators(), _English()


def spaced(text: str) -> bytes:
    """The text in UTF-8, with its ASCII letters in lower case and a space for all else in ASCII but digits."""
    return text.encode(errors="replace").translate(_ASCII_WORDS)


def chunks(text: str) -> Iterator[list[bytes]]:
    """The text's chunks in UTF-8, about a megabyte's worth at a time."""
    content = spaced(text)
    start = 0
    while (stop := content.find(b" ", start + PIECE)) > 0:
        yield content[start:stop].split()
        start = stop
    yield content[start:].split()


def words(chunk: bytes) -> Iterator[str]:
    """A chunk's words as written, in lower case. Scripts without spaces give overlapping pairs of characters."""
    text = chunk.decode()
    if chunk.isascii():
        yield text
        return
    for position, run in enumerate(_UNSPACED.split(text.translate(_separators).lower())):
        if position % 2:
            whole = unicodedata.normalize("NFKC", run)  # Half-width kana write a voicing mark as a character.
            yield from (whole[start : start + 2] for start in range(max(len(whole) - 1, 1)))
        else:
            yield from run.split()


def term(word: str) -> str:
    """What the word is counted as: its stem, without case or accents. Empty if it is not counted."""
    if len(word) > LONGEST_WORD:
        return ""
    if not word.isascii():
        folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", word).casefold())
        word = unicodedata.normalize("NFC", _ACCENTS_AND_INVISIBLES.sub("", folded))
    return _english.stem(word)


def text_terms(text: str) -> list[str]:
    """Every term of a short text, in order."""
    found = (term(word) for piece in chunks(text) for chunk in piece for word in words(chunk))
    return [each for each in found if each]
