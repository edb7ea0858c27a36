"""What a redaction covers, and the pages or sheets that it is made on."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from apps.productions.core.redaction.wording import Wording

# A box is left, top, right and bottom, as shares of the page as it is shown. Cells are first row, first column, last
# row and last column, from 0.
Area = tuple[float, ...]

WHOLE_PAGE = (0.0, 0.0, 1.0, 1.0)
LAST_ROW, LAST_COLUMN = (1 << 20) - 1, (1 << 14) - 1
MARGIN = 0.0015  # Around a word, for the ink that strays beyond its box.


class Kind(StrEnum):
    BOX = "box"
    PAGE = "page"
    CELLS = "cells"
    NAME = "name"  # Of a sheet.


class Mark(NamedTuple):
    kind: Kind
    part: int  # The page or sheet, from 1.
    area: Area = ()
    reason: str = ""

    @property
    def box(self) -> Area:
        return WHOLE_PAGE if self.kind is Kind.PAGE else self.area


class Item(NamedTuple):
    """A word with its box, a cell with its row and column, or a sheet's name with no area."""

    part: int
    text: str
    area: Area


@dataclass
class Layout:
    by_cell: bool
    # Of a page, its width and height in points. Of a sheet, its columns and rows in use.
    sizes: list[tuple[float, float]]
    items: list[Item]  # In reading order.
    header: int = 0  # So many of the first items are the header that was typeset from the metadata.
    notes: list[str] = field(default_factory=list)

    @cached_property
    def wording(self) -> "Wording":
        from apps.productions.core.redaction.wording import Wording  # It imports numpy, and the models import this.

        return Wording.of(item.text for item in self.items)

    def place(self, item: Item) -> str:
        if not self.by_cell:
            return f"page {item.part}"
        return f"sheet {item.part}, " + (cell_name(*map(int, item.area)) if item.area else "its name")


class Cover(NamedTuple):
    """Positions among a layout's items."""

    touched: dict[int, str]  # With the reason. Enough of each is covered that it was meant to go.
    hidden: set[int]  # Those of which nothing can be read.


def checked(mark: Mark, layout: Layout) -> Mark:
    """Raises ValueError with what to tell the person. A box is cut to the page."""
    noun = "sheet" if layout.by_cell else "page"
    if (mark.kind in (Kind.CELLS, Kind.NAME)) != layout.by_cell:
        raise ValueError(f"This document is redacted by {'cell' if layout.by_cell else 'box or page'}.")
    if not 0 < mark.part <= len(layout.sizes):
        raise ValueError(f"There is no {noun} {mark.part}: the last is {len(layout.sizes)}.")
    if mark.kind in (Kind.PAGE, Kind.NAME):
        return mark._replace(area=())
    if len(mark.area) != 4 or not all(map(math.isfinite, mark.area)):
        raise ValueError("An area is four numbers.")
    (a, c), (b, d) = sorted(mark.area[::2]), sorted(mark.area[1::2])
    if mark.kind is Kind.CELLS:
        if min(a, b) < 0 or c > LAST_ROW or d > LAST_COLUMN or any(edge % 1 for edge in mark.area):
            raise ValueError("Those cells are not on a sheet.")
        return mark._replace(area=(int(a), int(b), int(c), int(d)))
    if min(a, b) < -0.5 or max(c, d) > 1.5:
        raise ValueError("A box's edges are shares of the page, from 0 to 1.")
    left, top, right, bottom = (min(max(float(edge), 0.0), 1.0) for edge in (a, b, c, d))
    if left == right or top == bottom:
        raise ValueError("That box covers nothing of the page.")
    return mark._replace(area=(left, top, right, bottom))


def cover_of(layout: Layout, marks: Iterable[Mark]) -> Cover:
    cover = Cover({}, set())
    # A revision can turn a workbook into pages, and leave stale marks of the other sort.
    marks = [mark for mark in marks if (mark.kind in (Kind.CELLS, Kind.NAME)) == layout.by_cell]
    if layout.by_cell:
        cells, hidden = CellMarks(marks), set[int]().union(*(_cells_under(mark, layout.items) for mark in marks))
        for index in sorted(hidden):
            part, _, cell = layout.items[index]
            cover.touched[index] = cells.reason(part, cell) or ""
        return cover._replace(hidden=hidden)
    by_page = defaultdict(list)
    for mark in marks:
        by_page[mark.part].append((mark.box, mark.reason))
    for index, (page, _, word) in enumerate(layout.items):
        for box, reason in by_page.get(page, ()):
            if box[1] > word[3] or box[3] < word[1]:
                continue
            along, across = _share(word[::2], box[::2]), _share(word[1::2], box[1::2])
            width, height = layout.sizes[page - 1]
            if (word[2] - word[0]) * width < (word[3] - word[1]) * height:  # It runs down the page, or is one letter.
                along, across = across, along
            if along * across >= 0.25:
                cover.touched.setdefault(index, reason)
            # A word's box is taller than its ink, but hardly longer.
            if along >= 0.92 and across >= 0.6:
                cover.hidden.add(index)
    return cover


class CellMarks:
    """Finds a cell's redaction without trying each of thousands that are one cell wide."""

    def __init__(self, marks: Iterable[Mark]) -> None:
        self._single: dict[tuple[int, Area], str] = {}
        self._ranges: dict[int, list[Mark]] = defaultdict(list)
        for mark in marks:
            if mark.area[:2] == mark.area[2:]:
                self._single[mark.part, mark.area[:2]] = mark.reason
            else:
                self._ranges[mark.part].append(mark)

    def reason(self, sheet: int, cell: Area) -> str | None:
        """With no cell, of the sheet's name."""
        for mark in self._ranges.get(sheet, ()) if cell else ():
            if mark.area[0] <= cell[0] <= mark.area[2] and mark.area[1] <= cell[1] <= mark.area[3]:
                return mark.reason
        return self._single.get((sheet, cell))


def passages_of(layout: Layout, positions: Iterable[int]) -> list[str]:
    """Words that follow one another are one passage. A cell is one by itself."""
    runs: list[list[str]] = []
    last = -2
    for index in sorted(positions):
        if layout.by_cell or index != last + 1:
            runs.append([])
        runs[-1].append(layout.items[index].text)
        last = index
    return list(dict.fromkeys(" ".join(run) for run in runs))


def marks_over(layout: Layout, positions: Iterable[int], reason: str = "") -> list[Mark]:
    """Neighbours on a line share a box, which does not give away the length of each word."""
    marks: list[Mark] = []
    last = -2
    for index in sorted(set(positions)):
        part, _, area = layout.items[index]
        if layout.by_cell:
            marks.append(Mark(Kind.CELLS if area else Kind.NAME, part, area * 2, reason))
            continue
        box = (*(max(edge - MARGIN, 0.0) for edge in area[:2]), *(min(edge + MARGIN, 1.0) for edge in area[2:]))
        if index == last + 1 and marks[-1].part == part and _in_line(marks[-1].area, box):
            before = marks.pop().area
            box = (*map(min, before[:2], box[:2]), *map(max, before[2:], box[2:]))
        marks.append(Mark(Kind.BOX, part, box, reason))
        last = index
    return marks


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(65 + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def typed_pages(typed: str, last: int) -> list[int]:
    """Such as "2, 5-7"."""
    pages: set[int] = set()
    for piece in _pieces(typed):
        found = re.fullmatch(r"([0-9]{1,9})(?:[-–]([0-9]{1,9}))?", piece)
        if not found:
            raise ValueError(f"{piece[:20]!r} is not a page or a range. Write such as 2, 5-7.")
        first, final = sorted((int(found[1]), int(found[2] or found[1])))
        if first < 1 or final > last:
            raise ValueError(f"There is no page {final if first else 0}: the last is {last}.")
        pages.update(range(first, final + 1))
    return sorted(pages)


def typed_cells(typed: str) -> Iterator[Area]:
    """Such as "B2:D9, F:F, 4:6"."""
    for piece in _pieces(typed.upper().replace("$", "")):
        first, _, last = piece.partition(":")
        ends = [re.fullmatch(r"([A-Z]{0,3})([1-9][0-9]{0,6})?", end) for end in (first, last or first)]
        letters, digits = ([end[group] for end in ends if end and end[group]] for group in (1, 2))
        if 1 in (len(letters), len(digits)) or not all(ends) or not (letters or digits):
            raise ValueError(f"{piece[:20]!r} is not a range of cells. Write such as B2:D9, F:F or 4:6.")
        columns = [sum((ord(c) - 64) * 26**power for power, c in enumerate(name[::-1])) - 1 for name in letters]
        rows, columns = [int(row) - 1 for row in digits] or [0, LAST_ROW], columns or [0, LAST_COLUMN]
        yield min(rows), min(columns), max(rows), max(columns)


def _cells_under(mark: Mark, items: Sequence[Item]) -> Iterable[int]:
    """A sheet's items are its name and then its cells, row by row."""
    place = attrgetter("part", "area")
    start = bisect_left(items, (mark.part, mark.area[:2]), key=place)
    stop = bisect_right(items, (mark.part, mark.area[2:]), start, key=place)
    if mark.area[:1] == mark.area[2:3]:
        return range(start, stop)
    left, right = mark.area[1::2]
    return [index for index, item in enumerate(items[start:stop], start) if left <= item.area[1] <= right]


def _pieces(typed: str) -> list[str]:
    return re.split(r"[,;\s]+", re.sub(r"\s*([-–:])\s*", r"\1", typed).strip(",; \t\n"))


def _share(word: Sequence[float], box: Sequence[float]) -> float:
    if word[1] <= word[0]:
        return float(box[0] <= word[0] <= box[1])
    return max(min(word[1], box[1]) - max(word[0], box[0]), 0) / (word[1] - word[0])


def _in_line(one: Area, other: Area) -> bool:
    height = min(one[3] - one[1], other[3] - other[1])
    gap = max(one[0], other[0]) - min(one[2], other[2])
    return min(one[3], other[3]) - max(one[1], other[1]) > 0.6 * height and gap < 2 * height
