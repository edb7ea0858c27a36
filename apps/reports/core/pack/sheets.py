"""A pack's tables as CSV files, in which each row is linked to the one before by a hash."""

import csv
import hashlib
import io
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from types import NoneType, UnionType
from typing import Any, get_args, get_type_hints

import numpy as np
from pyroaring import BitMap

from apps.documents.core.bitmaps import numbers_in
from apps.reports.core.pack.tables import ROW_NAMES, Documents, Pack

TABLES: dict[str, Any] = {name: get_args(kind)[0] for name, kind in get_type_hints(Pack).items()}
MOST_DOCUMENTS = 50_000_000
LONGEST_CELL = 1 << 24
FORMULA = tuple("=+-@\t\r'")  # A spreadsheet would run a cell that begins so, unless an apostrophe comes first.
YES_NO = {"yes": True, "no": False}


class BadPack(Exception):
    """It cannot be read at all. The message is one line."""


def path_of(table: str) -> str:
    return f"data/{table}.csv"


def link_of(previous: str, cells: Sequence[str]) -> str:
    return hashlib.sha256("\x1f".join([previous, *cells]).encode()).hexdigest()[:16]


def files_of(pack: Pack) -> dict[str, bytes]:
    files: dict[str, bytes] = {}

    def set_name(documents: Documents) -> str:
        content = _runs(documents)
        files[f"sets/{_set_name(content)}.csv"] = content
        return _set_name(content)

    writers: dict[Any, Callable[[Any], str]] = {
        bool: lambda value: "yes" if value else "no",
        float: lambda value: repr(float(value)).removesuffix(".0"),
        str: lambda value: f"'{value}" if value.startswith(FORMULA) else str(value),
        tuple[int, ...]: lambda value: " ".join(map(str, value)),
        Documents: set_name,
    }
    for table, kind in TABLES.items():
        columns = [writers.get(column, str) for column, _ in _columns(kind)]
        rows = (
            ["" if value is None else write(value) for write, value in zip(columns, row, strict=True)]
            for row in getattr(pack, table)
        )
        files[path_of(table)] = sheet_of(table, rows)
    return dict(sorted(files.items()))


def sheet_of(table: str, rows: Iterable[Sequence[str]]) -> bytes:
    text, link = io.StringIO(), table
    writer = csv.writer(text)
    writer.writerow([*TABLES[table]._fields, "link"])
    for cells in rows:
        writer.writerow([*cells, link := link_of(link, cells)])
    return text.getvalue().encode()


def pack_in(files: Mapping[str, bytes]) -> tuple[Pack, list[str]]:
    """With a fault for each row or set that is not as it was written. A row that cannot be read is left out."""
    pack, faults, sets = Pack(), list[str](), dict[str, Documents]()

    def named_set(name: str) -> Documents:
        if name not in sets:
            if (content := files.get(f"sets/{name}.csv")) is None or _set_name(content) != name:
                raise ValueError(f"the set {name[:40]} was changed, or is missing")
            sets[name] = _documents(content)
        return sets[name]

    readers: dict[Any, Callable[[str], Any]] = {
        bool: YES_NO.__getitem__,
        int: _whole,
        float: _finite,
        str: lambda cell: cell.removeprefix("'"),
        date: date.fromisoformat,
        tuple[int, ...]: lambda cell: tuple(map(_whole, cell.split())),
        Documents: named_set,
    }
    for table, kind in TABLES.items():
        columns = [(readers[column], optional) for column, optional in _columns(kind)]
        rows, link, before = getattr(pack, table), table, list[str]()
        for place, (*cells, stated) in enumerate(_rows(table, files), 2):
            if stated != link_of(link, cells):
                other = f", or the row before it, {_name(table, before)}, was replaced" if before else ""
                what = f"{_name(table, cells)} was changed{other}, or a row above it was removed"
                faults.append(f"{path_of(table)}, row {place:,}: {what}.")
            link, before, values = stated, cells, list[Any]()
            try:
                for (read, optional), cell in zip(columns, cells, strict=True):
                    values.append(None if optional and not cell else read(cell))
                rows.append(kind._make(values))
            except (ValueError, KeyError, OverflowError) as error:
                column = kind._fields[min(len(values), len(columns) - 1)]
                why = f"“{column}” of {_name(table, cells)} cannot be read: {str(error)[:100]}"
                faults.append(f"{path_of(table)}, row {place:,}: {why}.")
    return pack, faults


def _rows(table: str, files: Mapping[str, bytes]) -> Iterator[list[str]]:
    path = path_of(table)
    if path not in files:
        raise BadPack(f"The pack is damaged: {path} is missing.")
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    rows = csv.reader(io.TextIOWrapper(io.BytesIO(files[path]), "utf-8", newline=""))
    try:
        if next(rows, None) != [*TABLES[table]._fields, "link"]:
            raise BadPack(f"The pack is damaged: {path} lacks its columns. It may have been saved by a spreadsheet.")
        yield from filter(None, rows)
    except (csv.Error, UnicodeDecodeError) as error:
        raise BadPack(f"The pack is damaged: {path} is not CSV in UTF-8.") from error


def _columns(kind: Any) -> Iterator[tuple[Any, bool]]:
    """Each one's type, and whether it may be empty."""
    for hint in get_type_hints(kind).values():
        optional = isinstance(hint, UnionType) and NoneType in get_args(hint)
        yield get_args(hint)[0] if optional else hint, optional


def _name(table: str, cells: Sequence[str]) -> str:
    fields = TABLES[table]._fields
    named = dict.fromkeys(fields, "?") | {name: cell[:80] for name, cell in zip(fields, cells, strict=False)}
    return ROW_NAMES.get(table, "the record of {subject}").format_map(named)


def _whole(cell: str) -> int:
    if not 0 <= (number := int(cell)) < 1 << 60:
        raise ValueError("it is out of range")
    return number


def _finite(cell: str) -> float:
    if not math.isfinite(number := float(cell)):
        raise ValueError("it is not a number")
    return number


def _set_name(content: bytes) -> str:
    return f"s{hashlib.sha256(content).hexdigest()[:32]}"


def _runs(documents: Documents) -> bytes:
    numbers = numbers_in(documents).astype(np.int64)
    firsts, lasts = numbers[np.diff(numbers, prepend=-2) != 1], numbers[np.diff(numbers, append=-2) != 1]
    return "".join(["first,last\n", *map("{},{}\n".format, firsts.tolist(), lasts.tolist())]).encode()


def _documents(content: bytes) -> Documents:
    documents, end, lines = BitMap(), -1, io.BytesIO(content)
    next(lines, None)
    for line in lines:
        first, last = map(int, line.split(b","))
        if not end < first <= last < MOST_DOCUMENTS:
            raise ValueError(f"its runs are out of order, or go past {MOST_DOCUMENTS:,} documents")
        documents.add_range(first, (end := last) + 1)
    return Documents(documents)
