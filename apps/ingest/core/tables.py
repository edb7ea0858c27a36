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

from apps.matters.core.rounding import counted

SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SAMPLE_BYTES = 4 << 20
TITLE_ROWS = 50

IsHeader = Callable[[list[str]], bool]
Record = tuple[int, list[str], str]  # Its first line, its cells, and why it cannot be split into cells if so.

csv.field_size_limit(sys.maxsize)
_UNDECODED = re.compile("[\udc80-\udcff]")
_json = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


class UnreadableTable(Exception):
    """No row of it can be read. The message says why, and `advice` what to add to a command to put it right."""

    def __init__(self, why: str, advice: str = "", *, on_page: str = "") -> None:
        super().__init__(f"{why} {advice}".strip())
        self.for_page = f"{why} {on_page}".strip()


class NoHeader(UnreadableTable):
    """The caller knows which columns it needs, and can add their names."""

    def __init__(self) -> None:
        super().__init__(f"No row among its first {TITLE_ROWS} is a header that names the columns that are needed.")


class Row(NamedTuple):
    line: int
    values: dict[str, str]
    problem: str = ""


@dataclass
class Table:
    columns: list[str]
    rows: Iterator[Row]


def read_csv(stream: BinaryIO, *, is_header: IsHeader | None) -> Table:
    """`stream` must be seekable. The header is the first row that `is_header` accepts; those above it are titles.

    Without `is_header` there is no header, and the columns are named by number.
    """
    sample, encoding = sample_of(stream)
    separator, header_line, header = _find_header(sample, is_header)
    lines = islice(lines_of(stream, encoding, newline=""), header_line, None)
    return table_of(header, _csv_records(lines, separator, header_line))


def sample_of(stream: BinaryIO) -> tuple[str, str]:
    """The first lines of a seekable `stream`, and its encoding."""
    sample = stream.read(SAMPLE_BYTES) + stream.readline()
    if sample.endswith(b"\n") and stream.read(1) == b"\0":
        sample += b"\0"  # The other half of a UTF-16 line end.
    stream.seek(0)
    # The first that fits, not the "best": for paths and numbers, that can be a Windows-1252 reading of valid UTF-8.
    matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=100)
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise UnreadableTable("It is not text in UTF-8, UTF-16 or Windows-1252. Save it in UTF-8.")
    if not str(match).strip():
        raise UnreadableTable("It is empty.")
    return str(match), match.encoding


def table_of(header: list[str], records: Iterator[Record]) -> Table:
    columns = _column_names(header)

    def rows() -> Iterator[Row]:
        for line, cells, problem in records:
            filled = trimmed(cells)
            if problem:
                yield Row(line, {}, problem)
            elif filled and filled != header:
                if len(cells) < len(columns) or len(filled) > len(columns):
                    where = "the header" if any(header) else "the first row"
                    problem = f"It has {counted(len(cells), 'field')} where {where} has {len(columns)}."
                yield Row(line, dict(zip(columns, cells, strict=False)), problem or encoding_problem("".join(cells)))

    return Table(columns, rows())


def read_jsonl(stream: BinaryIO) -> Iterator[Row]:
    """`stream` must be seekable. Each line names its own columns."""
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    for number, line in enumerate(lines_of(stream, encoding, newline=None), 1):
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
            return Row(number, {name: _cell(value) for name, value in record.items()}, encoding_problem(line))
        fault = "It is not a JSON object"
    except (ValueError, RecursionError) as error:
        fault = f"It is not JSON ({getattr(error, 'msg', error)})"
    if line.startswith("["):
        fault = "It is a JSON array, not JSON Lines"
    return Row(number, {}, f"{fault}: write one whole {{…}} a line.")


def lines_of(stream: BinaryIO, encoding: str, newline: str | None) -> Iterator[str]:
    encoding = "utf-8-sig" if encoding == "utf_8" else encoding
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline)
    try:
        yield from iter(text.readline, "")
    except UnicodeError as error:
        raise UnreadableTable(f"It is not {encoding} throughout.") from error
    finally:
        if not stream.closed:
            text.detach()  # The stream is the caller's to close.


def _find_header(sample: str, is_header: IsHeader | None) -> tuple[str, int, list[str]]:
    """The separator, the header's last line and its cells. Of two separators, the one that splits more is right."""
    found = []
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            for cells in islice(reader, TITLE_ROWS):
                if is_header is None and cells:
                    found.append((separator, 0, [""] * len(cells)))
                    break
                if is_header and is_header(header := trimmed(cells)):
                    found.append((separator, reader.line_num, header))
                    break
    if not found:
        raise NoHeader
    return min(found, key=lambda candidate: (candidate[1], -len(candidate[2])))


def _csv_records(lines: Iterator[str], separator: str, header_line: int) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = header_line + reader.line_num + 1
        try:
            yield line, next(reader), ""
        except StopIteration:
            return
        except csv.Error:
            last = header_line + reader.line_num
            reach = f", and takes in the lines up to {last}" if last > line else ""
            yield line, [], f"A quotation mark is unclosed or out of place{reach}."


def trimmed(cells: list[str]) -> list[str]:
    """Without the spaces around cells, or the empty cells at the end."""
    kept = [cell.strip() for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return kept


def _column_names(header: list[str]) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(header, 1):
        name = name or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names.append(name)
    return names


def encoding_problem(text: str) -> str:
    undecoded = not text.isascii() and _UNDECODED.search(text)
    return "It has bytes that are not in the file's encoding. Save the file as UTF-8." if undecoded else ""


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
