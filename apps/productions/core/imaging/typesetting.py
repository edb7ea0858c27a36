"""Mail, text and slip sheets as pages, set by typst."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import orjson

from apps.productions.core.imaging import pages
from apps.productions.core.imaging.pool import still_working
from apps.productions.core.imaging.source import Imaged, check_length
from apps.productions.core.imaging.wrapping import COLUMNS, LONGEST_PARAGRAPH, is_right_to_left, lines_of

LINES_A_PAGE = 60
PART_LINES = 50 * LINES_A_PAGE  # typst holds all that it sets in memory, so a long text is set in parts.
SLIP_SHEET_LINES, SLIP_SHEET_CHARACTERS = 8, 200
HEADER_COLUMNS, SLIP_SHEET_COLUMNS = 79, 60
MOST_NAMED = 5
# Tried in this order after the main font, and then any other that is installed.
FONTS = (
    *("Noto Sans Arabic", "Noto Sans Hebrew", "DejaVu Sans", "Noto Sans Devanagari", "Noto Sans CJK SC"),
    *("WenQuanYi Micro Hei", "Symbola", "Noto Color Emoji"),
)

_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
_UNDRAWN = re.compile(r'the text `"(.+?)"` could not be displayed')
_ESCAPE = re.compile(r"\\u\{([0-9a-f]+)\}")
_drawable: dict[str, bool] = {}


def typeset(text: str, header: Sequence[tuple[str, str]] = ()) -> Imaged:
    check_length(len(text) // COLUMNS // LINES_A_PAGE)
    codes = _codes("".join([text, *(value for _, value in header)]))
    rows = [(f"{label}:", "\n".join(lines_of(value.translate(codes), HEADER_COLUMNS))) for label, value in header]
    lines = list(lines_of((text.translate(codes) if codes else text).rstrip()))
    check_length(sum(map(_height, lines)) // LINES_A_PAGE)
    parts = [_set("document", part, rows if index == 0 else ()) for index, part in enumerate(_parts(lines))]
    pdf = pages.joined(parts)
    warnings = [f"No installed font has {named(map(chr, codes))}, so the pages give the code instead."] if codes else []
    return Imaged(pdf, pages.page_count(pdf), tuple(warnings))


def slip_sheet(lines: Sequence[str]) -> bytes:
    """One page, with these lines in its middle. What would not fit is cut short."""
    shown = [_one_line(line, SLIP_SHEET_CHARACTERS) for line in lines[:SLIP_SHEET_LINES]]
    pdf = _set("slip sheet", [piece for line in shown for piece in lines_of(line, SLIP_SHEET_COLUMNS)])
    return pdf if pages.page_count(pdf) == 1 else slip_sheet(lines[: len(shown) - 1])


def label(words: str) -> bytes:
    """A page just large enough for one line."""
    return _set("label", [_one_line(words, SLIP_SHEET_CHARACTERS * 5)])


def lacking_fonts(text: str) -> set[str]:
    """The characters that a further font would draw. No font can be expected for private or unassigned ones."""
    return {character for character in _undrawable(text) if not _is_private(character)}


def named(characters: Iterable[str]) -> str:
    ordered = sorted(characters)
    names = [f"U+{ord(each):04X} {unicodedata.name(each, '').lower()}".strip() for each in ordered[:MOST_NAMED]]
    return ", ".join(names) + (f" and {len(ordered) - MOST_NAMED:,} more" if ordered[MOST_NAMED:] else "")


def _one_line(words: str, most: int) -> str:
    words = " ".join(" ".join(lines_of(words.translate(_codes(words)), LONGEST_PARAGRAPH)).split())
    return words if len(words) <= most else f"{words[:most]}…"


def _codes(text: str) -> dict[int, str]:
    return {ord(character): f"[U+{ord(character):04X}]" for character in _undrawable(text)}


def _is_private(character: str) -> bool:
    code = ord(character)
    is_noncharacter = 0xFDD0 <= code <= 0xFDEF or code & 0xFFFE == 0xFFFE
    return is_noncharacter or unicodedata.category(character) in ("Co", "Cs")


def _undrawable(text: str) -> set[str]:
    if text.isascii():
        return set()
    characters = {
        each for each in set(text) if not each.isascii() and unicodedata.category(each) not in ("Cc", "Zl", "Zp")
    }
    if new := characters - _drawable.keys():
        private = set(filter(_is_private, new))  # What a font has there is not what the writer saw.
        lacking = private | _refused(sorted(new - private))
        _drawable.update({character: character not in lacking for character in new})
    return {character for character in characters if not _drawable[character]}


def _refused(characters: Sequence[str]) -> set[str]:
    """PDF/A forbids the box for a missing glyph, so asking for it makes typst name each character that it lacks."""
    import typst

    refused: set[str] = set()
    for start in range(0, len(characters), 500):
        try:
            _set("document", characters[start : start + 500], standards=["a-2b"])
        except typst.TypstError as error:
            for quoted in _UNDRAWN.findall(error.diagnostic):
                refused.update(_BEYOND_ASCII.findall(_ESCAPE.sub(lambda code: chr(int(code[1], 16)), quoted)))
    return refused


def _height(line: str) -> int:
    return 1 + max(len(line) - 1, 0) // COLUMNS


def _parts(lines: Sequence[str]) -> Iterator[Sequence[str]]:
    start = height = 0
    for index, line in enumerate(lines):
        if height >= PART_LINES:
            yield lines[start:index]
            start, height = index, 0
        height += _height(line)
    yield lines[start:]


def _set(layout: str, lines: Sequence[str], header: Sequence[tuple[str, str]] = (), standards: Any = ()) -> bytes:
    compiler, template, fonts = _typst()
    # A blank line has a space, or one at the end of a passage would take no room.
    passages = [(turned, "\n".join(line or " " for line in run)) for turned, run in groupby(lines, is_right_to_left)]
    given = orjson.dumps({"layout": layout, "fonts": fonts, "header": header, "passages": passages}).decode()
    pdf = compiler.compile(template, sys_inputs={"given": given}, pdf_tags=False, pdf_standards=list(standards))
    still_working()
    return pdf


@cache
def _typst() -> tuple[Any, bytes, list[str]]:
    import typst

    fonts, template = typst.Fonts(), Path(__file__).with_name("page.typ")
    installed = set(fonts.families())
    compiler = typst.Compiler(root=template.parent, font_paths=fonts)
    return compiler, template.read_bytes(), [name for name in FONTS if name in installed]
