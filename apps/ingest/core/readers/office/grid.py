"""A sheet built cell by cell, for formats that state repeats and gaps rather than spell them out."""

from apps.ingest.core.limits import Reason, Unreadable

MAX_COLUMNS, MAX_ROWS = 1 << 14, 1 << 24
MAX_CHARACTERS = 256 << 20


class Grid:
    """Empty cells and rows cost nothing until something follows them: a sheet often ends with a million."""

    def __init__(self, budget: int = MAX_CHARACTERS) -> None:
        self.rows: list[str] = []
        self.row = self.column = 0
        self.budget = budget
        self._cells: list[str] = []

    def add_cell(self, text: str, repeat: int = 1) -> None:
        self.column += repeat
        if text := " ".join(text.split()):
            self._spend(len(text) * repeat, self.column > MAX_COLUMNS)
            self._cells += [""] * (self.column - repeat - len(self._cells)) + [text] * repeat

    def end_row(self, repeat: int = 1) -> bool:
        """Returns whether it had any text."""
        self.row += repeat
        line, self._cells, self.column = "\t".join(self._cells), [], 0
        if line:
            self._spend(len(line) * (repeat - 1) + line.count("\t") + self.row - len(self.rows), self.row > MAX_ROWS)
            self.rows += [""] * (self.row - repeat - len(self.rows)) + [line] * repeat
        return bool(line)

    def _spend(self, characters: int, outside: bool) -> None:
        self.budget -= characters
        if self.budget < 0 or outside:
            raise Unreadable(Reason.OVER_A_LIMIT, "its cells repeat or spread beyond what a spreadsheet can hold")
