"""CSV and JSON Lines as rows of text, read as a stream. A bad row is reported and the rest are read."""

import csv
import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

import orjson
from charset_normalizer import from_bytes

SEPARATORS = ",;\t|"
SAMPLE_BYTES = 4 << 20
TITLE_ROWS = 50

csv.field_size_limit(sys.maxsize)
_UNDECODED = re.compile("[\udc80-\udcff]")
_json = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


class UnreadableTable(Exception):
    """No row of it can be read. The message says why."""


class NoHeader(UnreadableTable):
    """The caller knows which columns it needs, and can add their names."""


class Row(NamedTuple):
    line: int
    values: dict[str, str]
    problem: str = ""


@dataclass
class Table:
    columns: list[str]
    rows: Iterator[Row]


def read_csv(stream: BinaryIO, *, is_header: Callable[[list[str]], bool]) -> Table:
    """`stream` must be seekable. The header is the first row that `is_header` accepts; those above it are titles."""
    sample = stream.read(SAMPLE_BYTES) + stream.readline()
    if sample.endswith(b"\n") and stream.read(1) == b"\0":
        sample += b"\0"  # The other half of a UTF-16 line end.
    stream.seek(0)
    match = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if match is None:
        raise UnreadableTable("It is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8.")
    if not str(match).strip():
        raise UnreadableTable("It is empty.")
    separator, header_line, header = _find_header(str(match), is_header)
    lines = _lines(stream, match.encoding, newline="")
    return Table(_column_names(header), _csv_rows(islice(lines, header_line, None), separator, header_line, header))


def read_jsonl(stream: BinaryIO) -> Iterator[Row]:
    """`stream` must be seekable. Each line names its own columns."""
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    for number, line in enumerate(_lines(stream, encoding, newline=None), 1):
        if line := line.lstrip("\ufeff").strip():
            yield _json_row(number, line)


def _json_row(number: int, line: str) -> Row:
    # The usual line, of strings only, at several times the speed. orjson would round a long number, such as an id.
    try:
        record = orjson.loads(line)
        if isinstance(record, dict) and set(map(type, record.values())) == {str}:
            return Row(number, record)
    except orjson.JSONDecodeError:
        pass
    try:
        record = _json.decode(line)
        if isinstance(record, dict):
            return Row(number, {name: _cell(value) for name, value in record.items()}, _encoding_problem(line))
        fault = "It is not a JSON object"
    except (ValueError, RecursionError) as error:
        fault = f"It is not JSON ({getattr(error, 'msg', error)})"
    if line.startswith("["):
        fault = "It is a JSON array, not JSON Lines"
    return Row(number, {}, f"{fault}: write one whole {{…}} a line.")


def _lines(stream: BinaryIO, encoding: str, newline: str | None) -> Iterator[str]:
    encoding = "utf-8-sig" if encoding == "utf_8" else encoding
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline)
    try:
        yield from iter(text.readline, "")
    except UnicodeError as error:
        raise UnreadableTable(f"It is not {encoding} throughout.") from error
    finally:
        if not stream.closed:
            text.detach()  # The stream is the caller's to close.


def _find_header(sample: str, is_header: Callable[[list[str]], bool]) -> tuple[str, int, list[str]]:
    """The separator, the header's last line and its cells. Of two separators, the one that splits more is right."""
    found = []
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            for cells in islice(reader, TITLE_ROWS):
                if is_header(header := _trimmed(cells)):
                    found.append((separator, reader.line_num, header))
                    break
    if not found:
        raise NoHeader(f"No row among its first {TITLE_ROWS} names the columns that are needed.")
    return min(found, key=lambda candidate: (candidate[1], -len(candidate[2])))


def _csv_rows(lines: Iterator[str], separator: str, header_line: int, header: list[str]) -> Iterator[Row]:
    columns = _column_names(header)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = header_line + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            last = header_line + reader.line_num
            reach = f", and takes in the lines up to {last}" if last > line else ""
            yield Row(line, {}, f"A quotation mark is unclosed or out of place{reach}.")
            continue
        filled = _trimmed(cells)
        if not filled or filled == header:
            continue
        if len(cells) < len(columns) or len(filled) > len(columns):
            problem = f"It has {len(cells)} cell{'s' * (len(cells) != 1)} where the header has {len(columns)}."
        else:
            problem = _encoding_problem("".join(cells))
        yield Row(line, dict(zip(columns, cells, strict=False)), problem)


def _trimmed(cells: list[str]) -> list[str]:
    """Without the spaces around cells, or the empty cells at the end."""
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def _column_names(header: list[str]) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(header, 1):
        name = name or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names.append(name)
    return names


def _encoding_problem(text: str) -> str:
    undecoded = not text.isascii() and _UNDECODED.search(text)
    return "It has bytes that are not in the file's encoding. Save the file as UTF-8." if undecoded else ""


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
