"""Tables as CSV or XLSX downloads, in flat memory. Text stays text: no cell is ever a formula."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from io import StringIO
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from django.http import FileResponse, HttpResponseBase, StreamingHttpResponse
from more_itertools import chunked

from apps.matters.attachments import attachment, file_name
from apps.matters.errors import Refusal

# The first row is the heading. A cell is text, a number, a date, a time as it is to be shown, or None.
Rows = Iterable[Sequence[Any]]

FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
CUT = " [Cut here: Excel takes 32,767 characters in a cell. The CSV export has the rest.]"


def table_response(name: str, sheets_or_rows: Mapping[str, Rows] | Rows, format: str) -> HttpResponseBase:
    """`name` is the file's, without an ending. Sheets are rows by the sheet's name; CSV has one after another.

    CSV rows are read while the response is sent, so whatever may be refused must be checked before.
    """
    check_format(format)
    sheets = sheets_or_rows if isinstance(sheets_or_rows, Mapping) else {name: sheets_or_rows}
    filename = file_name(f"{name}.{format}")
    if format == "csv":
        return StreamingHttpResponse(_csv(sheets), FORMATS[format], headers=attachment(filename))
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_table(file, sheets, format)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=filename, content_type=FORMATS[format])


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise Refusal(f"The format is csv or xlsx, not {format!r}.")


def write_table(file: IO[bytes], sheets: Mapping[str, Rows], format: str) -> None:
    if format == "csv":
        file.writelines(_csv(sheets))
    else:
        _write_workbook(file, sheets)


def inert(cell: str) -> str:
    """A cell that a spreadsheet will not run as a formula, whoever wrote it (OWASP, "CSV Injection")."""
    return f"'{cell}" if cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _csv(sheets: Mapping[str, Rows]) -> Iterator[bytes]:
    yield "\ufeff".encode()  # Without it, Excel does not read the file as UTF-8.
    for place, (name, rows) in enumerate(sheets.items()):
        if place:
            yield _csv_lines([[], [name]])
        yield from map(_csv_lines, chunked(rows, 200))


def _csv_lines(rows: Rows) -> bytes:
    # All quoted: a spreadsheet that splits at semicolons would otherwise find a cell's start inside our cell.
    csv.writer(lines := StringIO(), quoting=csv.QUOTE_ALL).writerows(
        [inert(cell) if isinstance(cell, str) else _csv_cell(cell) for cell in row] for row in rows
    )
    return lines.getvalue().encode(errors="replace")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, date):
        return value.isoformat()
    return value if value is None or isinstance(value, int | float) else inert(str(value))


def _write_workbook(file: IO[bytes], sheets: Mapping[str, Rows]) -> None:
    from xlsxwriter import Workbook

    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True, "use_zip64": True}
        book = Workbook(file, {**options, "tmpdir": scratch})
        styles = {
            datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm"}),
            date: book.add_format({"num_format": "yyyy-mm-dd"}),
            "heading": book.add_format({"bold": True, "bottom": 1}),
        }
        for name, rows in sheets.items():
            body = iter(rows)
            heading = next(body, ())
            if len(heading) > EXCEL_COLUMNS:
                raise Refusal(f"Excel takes {EXCEL_COLUMNS:,} columns. Choose fewer, or export as CSV.")
            sheet, place = _add_sheet(book, name, heading, styles), 0
            for row in body:
                if (place := place + 1) == EXCEL_ROWS:
                    sheet, place = _add_sheet(book, f"{name[:16]}, continued", heading, styles), 1
                for column, value in enumerate(row):
                    _write_cell(sheet, place, column, value, styles.get(type(value)))
        book.close()


def _add_sheet(book: Any, name: str, heading: Sequence[Any], styles: dict[Any, Any]) -> Any:
    name = re.sub(r"[][:*?/\\'\x00-\x1f]", " ", name)[:27].strip() or "Sheet"
    taken = {sheet.name.lower() for sheet in book.worksheets()} | {"history"}  # Excel keeps that name for itself.
    sheet = book.add_worksheet(f"{name} {len(taken)}" if name.lower() in taken else name)
    sheet.freeze_panes(1, 0)
    for column, value in enumerate(heading):
        sheet.set_column(column, column, min(max(len(str(value)) + 2, 20), 50))
        _write_cell(sheet, 0, column, value, styles["heading"])
    return sheet


def _write_cell(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    if value is None or value == "":
        return
    if isinstance(value, date) and value.year >= 1900:  # Excel has no earlier date.
        sheet.write_datetime(row, column, value, style)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        sheet.write_number(row, column, value, style)
    else:
        text = _fitted(_csv_cell(value) if isinstance(value, bool | date) else str(value))
        # XlsxWriter takes text of this shape for its own markup, and would write it unescaped.
        sheet.write_string(row, column, f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text, style)


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le", errors="replace")  # Excel counts these.
    if len(units) < 2 * EXCEL_CHARACTERS:
        return units.decode("utf-16-le")
    return units[: 2 * (EXCEL_CHARACTERS - len(CUT))].decode("utf-16-le", errors="ignore") + CUT
