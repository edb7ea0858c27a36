"""The cells of an Excel workbook of any age, as rows of tab-separated text."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.office.findings import Findings, Hidden

_BREAK = re.compile("[\t\n\v\f\r]+")
_HEADER_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f]{6}|K\d\d[+-]\d{3}|\d+|[A-Za-z&])')


@dataclass
class Concealed:
    """A sheet's hidden rows and columns, counted from 0."""

    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)

    def add_columns(self, first: int, last: int) -> None:
        self.columns.update(range(first, min(last, 16383) + 1))

    def holds_text(self, rows: list[str]) -> bool:
        if any(rows[number] for number in self.rows if 0 <= number < len(rows)):
            return True
        first = min(self.columns, default=None)
        return first is not None and any(
            cell and number in self.columns
            for row in rows
            if row.count("\t") >= first
            for number, cell in enumerate(row.split("\t"))
        )


def add_cells(found: Findings, workbook: bytes, concealed: Mapping[int, Concealed]) -> None:
    """A sheet that cannot be read is raised once the others are in."""
    failure = None
    book = CalamineWorkbook.from_filelike(io.BytesIO(workbook))
    for number, sheet in enumerate(book.sheets_metadata):
        rows = []
        try:
            if sheet.typ not in (SheetTypeEnum.ChartSheet, SheetTypeEnum.Vba):
                rows = _rows(book.get_sheet_by_index(number, load_merged_cells=False))
        except CalamineError as error:
            failure = Unreadable(Reason.CORRUPT, f"sheet “{sheet.name}” is damaged ({error})")
            if "limit exceeded" in str(error):
                failure = Unreadable(Reason.OVER_A_LIMIT, f"sheet “{sheet.name}” spans more than 100 million cells")
        found.add_sheet(sheet.name, rows, hidden=sheet.visible != SheetVisibleEnum.Visible)
        if number in concealed and concealed[number].holds_text(rows):
            found.hidden.add(Hidden.ROWS)
    if failure:
        raise failure


def header_text(coded: str) -> str:
    """Without the codes for fonts, page numbers and the left, centre and right parts."""
    return _HEADER_CODE.sub(lambda code: {"&&": "&", "&L": " ", "&C": " ", "&R": " "}.get(code[0], ""), coded)


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(65 + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def _rows(sheet: CalamineSheet) -> list[str]:
    if sheet.start is None:
        return []
    margin = "\t" * sheet.start[1]  # The rows start at the top of the sheet, but at its first column in use.
    rows = []
    for values in sheet.iter_rows(preserve_errors=True):
        cells = [value if type(value) is str else _shown(value) for value in values]
        if not "".join(cells).isprintable():
            cells = [_BREAK.sub(" ", cell) for cell in cells]
        rows.append((margin + "\t".join(cells)).rstrip("\t"))
    return rows


def _shown(value: Any) -> str:
    if type(value) is float:
        return f"{value:.15g}" if abs(value) < 1e15 or abs(value) > 1e21 else f"{value:.0f}"
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime):
        return str((value + timedelta(milliseconds=500 * (value.year < 9999))).replace(microsecond=0))
    if isinstance(value, time):
        return value.isoformat("seconds")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.value if isinstance(value, CellError) else str(value)
