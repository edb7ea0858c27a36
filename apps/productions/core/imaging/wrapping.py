"""Text as lines that cannot run off the page. typst breaks only between words, and lets a long one overflow."""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial

COLUMNS = 92
LONGEST_RUN = 24  # Of characters of unknown width with nowhere to break.
LONGEST_PARAGRAPH = 4000
MOST_BLANK_LINES = 5
BREAK = "\u200b"
VIRAMA = 9  # The class of the signs that join Indic consonants.

_LINE_END = re.compile("\r\n|[\n\r\v\f\u2028\u2029]")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f]")
# Characters that fill exactly one column in the main font.
_COLUMNAR = re.compile("[ -\xac\xae-\u017f\u0400-\u045f\u2010-\u2026\u20ac\u2122]*")
_PARAGRAPH = re.compile(f".{{1,{LONGEST_PARAGRAPH}}}(?: |$)|.{{{LONGEST_PARAGRAPH}}}")
# Where a line can surely break (UAX 14). It cannot at just any space: not in ". . . ." or "( ( (".
_BREAKS = r"[\u4e00-\u9fff\uac00-\ud7a3]|(?<=[^\s(\[{\"'«¿¡\u2018-\u201f\u3008-\u301b（] )[^\W_]"
_RUN = re.compile(f"(?:(?!{_BREAKS}).){{{LONGEST_RUN + 1},}}")
_VERY_WIDE = re.compile("[\ufdfd\u2e3a\u2e3b\U00012000-\U0001254f]")
_JOINS_BACK = re.compile("[\u200d\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")


def lines_of(text: str, columns: int = COLUMNS) -> Iterator[str]:
    """Each is at most `columns` wide, or has places to break."""
    blank = 0
    for line in _LINE_END.split(_CONTROL.sub(" ", text)):
        line = line.expandtabs().rstrip()
        blank = 0 if line else blank + 1
        if not line:
            if blank <= MOST_BLANK_LINES:
                yield ""
        elif not _COLUMNAR.fullmatch(line):
            for paragraph in _PARAGRAPH.findall(line):
                yield _VERY_WIDE.sub(rf"\g<0>{BREAK}", _RUN.sub(partial(_breakable, columns), paragraph))
        elif len(line) <= columns:
            yield line
        else:
            pieces = re.findall(f"(.{{1,{columns}}})(?: +|$)|(.{{{columns}}})", line)
            yield from (words.rstrip() or cut for words, cut in pieces)


def is_right_to_left(line: str) -> bool:
    """By its first letter, as in UAX 9."""
    if line.isascii():
        return False
    return next((way for way in map(unicodedata.bidirectional, line) if way in ("L", "R", "AL")), "L") != "L"


def _breakable(columns: int, run: re.Match[str]) -> str:
    """With an invisible break now and then, but not between a letter and its marks or inside a joined emoji."""
    if len(run[0]) < columns - LONGEST_RUN and run[0].isascii():  # Such as an address, which should stay searchable.
        return run[0]
    pieces, since, before = [], 0, " "
    for character in run[0]:
        joined = before == "\u200d" or unicodedata.combining(before) == VIRAMA or _JOINS_BACK.match(character)
        is_mark = unicodedata.category(character)[0] == "M"
        if since >= LONGEST_RUN + (LONGEST_RUN if joined or is_mark else 0):
            pieces.append(BREAK)
            since = 0
        pieces.append(character)
        since, before = since + 1, character
    return "".join(pieces)
