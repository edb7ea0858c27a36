"""What an office file's text holds and its printed pages lack, such as a comment or a cell that is cut off."""

import re
import unicodedata
from collections.abc import Iterator

RUN = 3  # A line counts as printed if every run of this many of its words is.

_WORDS = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+").findall
_HEADING = re.compile(r"\[[^\[\]]{1,40}\]")
_SLIDE = re.compile(r"\[Slide \d")
# Parts of the text that describe the file, and that nobody would expect on its pages.
_APPARATUS = ("[Links]", "[Slide masters]", "[Descriptions of pictures]", "Links", "Descriptions of pictures")
# These are listed whole: a comment of "Agreed" is not printed just because that word is.
_ALWAYS = ("[Comments]", "[Speaker notes]", "[Before tracked changes]", "Comments")


def unprinted(text: str, printed: str, kind: str, hidden: str) -> str:
    """Those lines of `text`, under their headings. If the file hides nothing, only those with a missing word."""
    words = _words(printed)
    runs = {run for length in range(1, RUN + 1) for run in _runs(words, length)}

    def is_missing(line: str) -> bool:
        if not hidden:  # Numbers and dates are printed in other forms than they are stored.
            return any(word.isalpha() and (word,) not in runs for word in _words(line))
        cells = map(_words, line.split("\t"))
        return any(run not in runs for cell in cells if cell for run in _runs(cell, min(RUN, len(cell))))

    lines: list[str] = []
    said: list[str] = []
    for headings, line in _under_headings(text, kind):
        section = headings[-1] if headings else ""
        if section not in _APPARATUS and line.strip() and (section in _ALWAYS or is_missing(line)):
            if headings != said:
                lines += ["", *headings]
            lines.append(line)
            said = headings
    return "\n".join(lines).strip("\n")


def _under_headings(text: str, kind: str) -> Iterator[tuple[list[str], str]]:
    if kind == "spreadsheet":
        for sheet in text.split("\f"):
            name, *rows = sheet.split("\n")
            yield from (([name], row) for row in rows)
        return
    headings: list[str] = []
    for line in text.split("\n"):
        if line == "[Speaker notes]":
            headings = [*headings[:1], line]
        elif _HEADING.fullmatch(line) and (line in _sections() or _SLIDE.match(line)):
            headings = [line]
        else:
            yield headings, line


def _sections() -> set[str]:
    from apps.ingest.core.readers.office.findings import Section

    return {f"[{section}]" for section in Section}


def _words(text: str) -> list[str]:
    return _WORDS(unicodedata.normalize("NFKC", text).casefold())


def _runs(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)
