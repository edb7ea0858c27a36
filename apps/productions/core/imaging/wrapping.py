"""Text as lines that cannot run off the page. The typesetter breaks only between words, and lets a long one overflow."""

import re
import unicodedata
from collections.abc import Iterator

COLUMNS = 92
LONGEST_RUN = 24  # Of characters of unknown width with nowhere to break.
LONGEST_PARAGRAPH = 4000
MOST_BLANK_LINES = 5
BREAK = "\u200b"

_LINE_END = re.compile("\r\n|[\n\r\v\f\u2028\u2029]")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f]")
# Characters that fill exactly one column in the main font.
_COLUMNAR = re.compile("[ -\xac\xae-\u017f\u0400-\u045f\u2010-\u2026\u20ac\u2122]*")
_PIECE = re.compile(f"(.{{1,{COLUMNS}}})(?: +|$)|(.{{{COLUMNS}}})")
_PARAGRAPH = re.compile(f".{{1,{LONGEST_PARAGRAPH}}}(?: |$)|.{{{LONGEST_PARAGRAPH}}}")
# Where a line can surely break (UAX 14). It cannot at just any space: not in ". . . ." or "( ( (".
_RUN = re.compile(r"(?:(?![\u4e00-\u9fff\uac00-\ud7a3]|(?<=[\w,.] )[^\W_]).)" + f"{{{LONGEST_RUN + 1},}}")
_VERY_WIDE = re.compile("[\ufdfd\u2e3a\u2e3b\U00012000-\U0001254f]")
_JOINS_BACK = re.compile("[\u200d\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")


def lines_of(text: str, *, columns: bool = True) -> Iterator[str]:
    """Each is at most `COLUMNS` wide or has places to break. Without `columns`, as for a narrower space, the latter."""
    blank = 0
    for line in _LINE_END.split(_CONTROL.sub(" ", text)):
        line = line.expandtabs().rstrip()
        blank = 0 if line else blank + 1
        if not line:
            if blank <= MOST_BLANK_LINES:
                yield ""
        elif not (columns and _COLUMNAR.fullmatch(line)):
            for paragraph in _PARAGRAPH.findall(line):
                yield _VERY_WIDE.sub(rf"\g<0>{BREAK}", _RUN.sub(_breakable, paragraph))
        elif len(line) <= COLUMNS:
            yield line
        else:
            yield from (words.rstrip() or cut for words, cut in _PIECE.findall(line))


def is_right_to_left(line: str) -> bool:
    """By its first letter, as in UAX 9."""
    if line.isascii():
        return False
    return next((way for way in map(unicodedata.bidirectional, line) if way in ("L", "R", "AL")), "L") != "L"


def _breakable(run: re.Match[str]) -> str:
    """With an invisible break now and then, but not between a letter and its marks or inside a joined emoji."""
    pieces, since, before = [], 0, ""
    for character in run[0]:
        joined = before == "\u200d" or unicodedata.category(character)[0] == "M" or _JOINS_BACK.match(character)
        if since >= LONGEST_RUN + (LONGEST_RUN if joined else 0):
            pieces.append(BREAK)
            since = 0
        pieces.append(character)
        since, before = since + 1, character
    return "".join(pieces)
