"""Which row is whose attachment, whatever the order of the rows and however the table says it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_DIGITS = re.compile(r"([0-9]{1,30})")


class Ties(NamedTuple):
    """What one row says of its family. It may name a document by its id or by its first Bates number."""

    id: str
    bates_begin: str = ""
    parent: str = ""
    attachments: str = ""
    family_begin: str = ""
    family_end: str = ""
    family_range: str = ""
    family: str = ""


class Kinship:
    """Rows are known by their index. A parent's id counts first, then lists of attachments, ranges and family ids."""

    def __init__(self, rows: Sequence[Ties]) -> None:
        self.rows = rows
        self.parents: dict[int, int] = {}
        self.elsewhere: dict[int, str] = {}  # Parents that are not in the table.
        self.warnings: dict[int, str] = {}
        named = [
            (name.casefold(), index) for column in (0, 1) for index, row in enumerate(rows) if (name := row[column])
        ]
        self._index = dict(reversed(named))
        for index, row in enumerate(rows):
            self._tie(index, row.parent)
        self._tie_attachments()
        self._tie_ranges()
        self._tie_families()
        self._break_circles()
        self.children: dict[int, list[int]] = {}
        for child in sorted(self.parents, key=self._place):
            self.children.setdefault(self.parents[child], []).append(child)

    def parent_of(self, index: int) -> str:
        return self.rows[self.parents[index]].id if index in self.parents else self.elsewhere.get(index, "")

    def order(self) -> Iterator[int]:
        """As in the table, but with each parent's attachments straight after it."""
        for head in range(len(self.rows)):
            waiting = [] if head in self.parents else [head]
            while waiting:
                yield (index := waiting.pop())
                waiting.extend(reversed(self.children.get(index, ())))

    def _tie(self, child: int, parent: str) -> None:
        if parent and self.rows[child].id and child not in self.parents and child not in self.elsewhere:
            found = self._index.get(parent.casefold())
            if found is None:
                self.elsewhere[child] = parent
            elif self.rows[found].id != self.rows[child].id:
                self.parents[child] = found

    def _tie_attachments(self) -> None:
        for index, row in enumerate(self.rows):
            names = list(filter(None, map(str.strip, re.split("[;,\n]", row.attachments)))) if row.attachments else []
            for name in names:
                if (child := self._index.get(name.casefold())) is not None:
                    self._tie(child, row.id)
            if absent := [name for name in names if name.casefold() not in self._index]:
                self.warnings[index] = f"Its attachments {', '.join(absent)[:200]} are not in the table."

    def _tie_ranges(self) -> None:
        ranges = {index: ends for index, row in enumerate(self.rows) if row.id and (ends := _range(row))[0]}
        if not ranges:
            return
        members: dict[str, list[int]] = defaultdict(list)
        begin = end = ""
        for index in sorted(range(len(self.rows)), key=self._place):
            if index in ranges:
                begin, end = ranges[index]
            # Some tables give the range on the parent's row alone.
            if index in ranges or (end and _natural(begin) <= self._place(index) <= _natural(end)):
                members[begin.casefold()].append(index)
        for group in members.values():
            begin, first = ranges[group[0]][0], group[0]
            # A range that leaves out the parent starts after it.
            leaves_out = _prefix(begin) == _prefix(self._number(first)) and self._place(first) < _natural(begin)
            for index in group:
                self._tie(index, self.rows[first].id if leaves_out else begin)

    def _tie_families(self) -> None:
        members = defaultdict(list)
        for index, row in enumerate(self.rows):
            if row.family and row.id:
                members[row.family].append(index)
        for family, group in members.items():
            head = self.rows[min(group, key=lambda index: (index in self.parents, self._place(index)))]
            named = self._index.get(family.casefold())
            # A family id is often its head's own id, but may be a number that only happens to be some row's.
            if named is None:
                is_an_id = _prefix(family) == _prefix(head.id) != "" and len(family) == len(head.id)
            else:
                is_an_id = self.rows[named].family in ("", family) and (named in group or _prefix(family) != "")
            for index in group:
                self._tie(index, family if is_an_id else head.id)

    def _break_circles(self) -> None:
        reached_from: dict[int, int] = {}
        for start in list(self.parents):
            index = start
            while index in self.parents and index not in reached_from:
                reached_from[index] = start
                index = self.parents[index]
            if reached_from.get(index) == start:
                self.warnings[index] = f"Its parent {self.parent_of(index)} is also its attachment, so it has none."
                del self.parents[index]

    def _number(self, index: int) -> str:
        return self.rows[index].bates_begin or self.rows[index].id

    def _place(self, index: int) -> list[str | int]:
        return _natural(self._number(index))


def _range(row: Ties) -> tuple[str, str]:
    if row.family_begin or not row.family_range:
        return row.family_begin, row.family_end
    # The numbers may hold hyphens too, but the same count of them.
    parts = row.family_range.replace("–", "-").split("-")
    half = len(parts) // 2
    if len(parts) % 2 or _prefix(parts[0].strip()) != _prefix(parts[half].strip()):
        return row.family_range, ""
    return "-".join(parts[:half]).strip(), "-".join(parts[half:]).strip()


def _natural(number: str) -> list[str | int]:
    """ABC9 sorts before ABC10."""
    return [int(part) if place % 2 else part for place, part in enumerate(_DIGITS.split(number.casefold()))]


def _prefix(number: str) -> str:
    return _DIGITS.split(number.casefold(), maxsplit=1)[0]
