"""A spreadsheet's values, and a new workbook of those that are not redacted. Nothing else of the old one is read."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from apps.productions.core.imaging.source import Unimageable
from apps.productions.core.redaction.marks import CellMarks, Item, Layout, Mark

MOST_CELLS = 500_000
FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}


class Sheet(NamedTuple):
    name: str
    hidden: bool
    cells: list[tuple[int, int, Any]]  # Row, column and value, for each that has one.


def read_sheets(workbook: bytes) -> list[Sheet] | None:
    """None if it is not a workbook that can be read whole, such as a web page saved as .xls."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets, room = [], MOST_CELLS
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(workbook))
        for number, about in enumerate(book.sheets_metadata):
            if about.typ in (SheetTypeEnum.ChartSheet, SheetTypeEnum.Vba):
                continue
            sheets.append(Sheet(about.name, about.visible != SheetVisibleEnum.Visible, []))
            for cell in _cells(book.get_sheet_by_index(number, load_merged_cells=False)):
                if (room := room - 1) < 0:
                    raise Unimageable(f"It has more than {MOST_CELLS:,} cells with a value.")
                sheets[-1].cells.append(cell)
    except CalamineError:
        return None
    return sheets or None


def layout_of_sheets(sheets: Sequence[Sheet]) -> Layout:
    layout = Layout(True, [], [])
    for part, (name, _, cells) in enumerate(sheets, 1):
        layout.items += [Item(part, name, ()), *(Item(part, _text(value), (r, c)) for r, c, value in cells)]
        layout.sizes.append((max((cell[1] + 1 for cell in cells), default=0), cells[-1][0] + 1 if cells else 0))
    if hidden := [str(part) for part, sheet in enumerate(sheets, 1) if sheet.hidden]:
        layout.notes.append(f"It also shows the sheets that the original hides: {', '.join(hidden)}.")
    return layout


def redacted_sheets(sheets: Sequence[Sheet], marks: Sequence[Mark]) -> list[Sheet]:
    covered, left = CellMarks(marks), list[Sheet]()
    for part, (name, _, cells) in enumerate(sheets, 1):
        shown = [
            (row, column, value if (reason := covered.reason(part, (row, column))) is None else _Label.of(reason))
            for row, column, value in cells
        ]
        left.append(Sheet(name if covered.reason(part, ()) is None else f"Redacted {part}", False, shown))
    return left


def text_of_sheets(sheets: Sequence[Sheet]) -> str:
    """Laid out as a spreadsheet's extracted text is."""
    texts = []
    for name, _, cells in sheets:
        pieces, at = [name], (-1, 0)
        for row, column, value in cells:
            pieces += ["\n" * (row - at[0]), "\t" * (column - at[1] * (row == at[0])), " ".join(_text(value).split())]
            at = row, column
        texts.append("".join(pieces))
    return "\f".join(texts)


def workbook_of(sheets: Sequence[Sheet]) -> bytes:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    book = Workbook(file, {"in_memory": True, "nan_inf_to_errors": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # noqa: DTZ001 (so that equal copies are equal bytes)
    styles = {kind: book.add_format({"num_format": shape}) for kind, shape in FORMATS.items()}
    black = book.add_format({"bg_color": "black", "font_color": "white", "shrink": True})
    taken = {"history"}  # Excel keeps that name for itself.
    for part, (name, _, cells) in enumerate(sheets, 1):
        name = re.sub(r"[][:*?/\\\x00-\x1f]", " ", name)[:31].strip("' ") or "Sheet"
        while name.lower() in taken:
            name = f"{part} {name}"[:31].strip("' ")
        taken.add(name.lower())
        sheet = book.add_worksheet(name)
        sheet.set_column(0, max((cell[1] for cell in cells), default=0), 20)
        for row, column, value in cells:
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, int | float):
                sheet.write_number(row, column, value)
            elif type(value) in styles and getattr(value, "year", 1900) >= 1900:
                sheet.write_datetime(row, column, value, styles[type(value)])
            else:
                # XlsxWriter takes text of this shape for its own markup, and would write it unescaped.
                text = re.sub(r"(?s)\A<r>.*</r>\Z", r"\g<0> ", _text(value))
                sheet.write_string(row, column, text, black if isinstance(value, _Label) else None)
    book.close()
    return file.getvalue()


class _Label(str):
    @classmethod
    def of(cls, reason: str) -> "_Label":
        return cls(f"[Redacted: {reason}]")


def _cells(sheet: Any) -> Iterator[tuple[int, int, Any]]:
    from python_calamine import CellError

    # The rows start at the top of the sheet, but at its first column in use.
    for row, values in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else ()):
        for column, value in enumerate(values, sheet.start[1]):
            if value != "":
                yield row, column, value.value if isinstance(value, CellError) else value


def _text(value: Any) -> str:
    """With every digit that the copy holds, so that nothing goes out that the screen did not show."""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    return f"{value:.16g}" if isinstance(value, float) else str(value)
