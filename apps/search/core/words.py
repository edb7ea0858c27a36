"""What a word is, for the index and for queries alike.

A word is a run of letters and digits, without case or accents. In scripts that have no spaces each character is a
word, so that a phrase finds any run of them. No word is too common or too long to count.
"""

import re
import unicodedata
from collections.abc import Iterator

from apps.documents.core.characters import ACCENTS_AND_INVISIBLES, HALF_WIDTH_KANA, LOWER_ASCII_WORDS, UNSPACED

_BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")
_RUN = re.compile(r"[A-Za-z0-9\x80-\U0010ffff]+")
_HALF_WIDTH_KANA = re.compile(f"[{HALF_WIDTH_KANA}]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
# Letters with a stroke have no accent to take off, though people type them without it.
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


class _Folding(dict[int, str]):
    """A table for `str.translate`. It needs no context, so a word can be traced back to its characters."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if ACCENTS_AND_INVISIBLES.match(character):
            folded = ""
        elif not _is_letter(character):
            folded = " "
        elif _UNSPACED.match(character):
            folded = f" {character} "
        else:
            plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
            kept = "".join(filter(_is_letter, ACCENTS_AND_INVISIBLES.sub("", plain)))
            folded = kept.translate(_STROKED)
        self[code] = folded
        return folded


_folding = _Folding()


def composed(text: str) -> str:
    """The form of a text that `located` counts characters in."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _HALF_WIDTH_KANA.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text))


def spaced(text: str) -> bytes:
    """The text's words in UTF-8, with spaces between them."""
    if not text.isascii():
        text = _BEYOND_ASCII.sub(lambda run: run[0].translate(_folding), composed(text))
    return text.encode().translate(LOWER_ASCII_WORDS)


def located(text: str) -> Iterator[tuple[int, int]]:
    """Where each word of a `composed` text starts and ends."""
    for run in _RUN.finditer(text):
        if run[0].isascii():
            yield run.span()
            continue
        start = None
        for place in range(*run.span()):
            folded = _folding[ord(text[place])]
            if folded.startswith(" "):
                if start is not None:
                    yield start, place
                    start = None
                if folded != " ":
                    yield place, place + 1
            elif folded and start is None:
                start = place
        if start is not None:
            yield start, run.end()


def _is_letter(character: str) -> bool:
    # Marks too: the `\\w` of `re` would cut Indic words at each vowel sign.
    return (category := unicodedata.category(character))[0] in "LM" or category == "Nd"
