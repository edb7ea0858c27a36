"""Concordance DAT files as rows of text, read as a stream.

Not by `csv`: a þ inside a value is often not doubled, and a row that is cut short must not take in those after it.
"""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, NamedTuple

from apps.documents.core.names import plain
from apps.ingest.core.tables import (
    TITLE_ROWS,
    IsHeader,
    NoHeader,
    Record,
    Table,
    lines_of,
    read_csv,
    sample_of,
    table_of,
    trimmed,
)

SEPARATOR, QUOTE, LINE_BREAK = "\x14", "þ", "®"
# What is drawn for U+0014 is sometimes typed for it.
SEPARATORS = (SEPARATOR, "¶", "|", "\t", ";", ",")
# These are of one line, so a ® in them is itself.
ONE_LINE = {"subject", "emailsubject", "filename", "originalfilename", "from", "emailfrom", "author"}
UNCLOSED = "A field's quote is never closed: the row may be cut short."


class Dialect(NamedTuple):
    separator: str
    quote: str


def read_dat(stream: BinaryIO, *, is_header: IsHeader | None) -> Table:
    """As `read_csv`, which also reads a DAT file that is a CSV in all but name."""
    sample, encoding = sample_of(stream)
    first_lines = list(islice(io.StringIO(sample, newline=""), TITLE_ROWS))
    dialect = _dialect(first_lines)
    if dialect is None:
        return read_csv(stream, is_header=is_header)
    for number, line in enumerate(first_lines, 1):
        cells, _ = _split(line, dialect)
        if is_header is None and any(cells):
            header, above = [""] * len(cells), 0
            break
        if is_header and is_header(trimmed(cells)):
            header, above = trimmed(cells), number
            break
    else:
        raise NoHeader
    lines = islice(enumerate(lines_of(stream, encoding, newline=""), 1), above, None)
    return table_of(header, _with_line_breaks(_records(lines, dialect, len(cells)), header))


def _with_line_breaks(records: Iterator[Record], header: list[str]) -> Iterator[Record]:
    literal = {place for place, name in enumerate(header) if plain(name) in ONE_LINE}
    for line, cells, problem in records:
        yield (
            line,
            [cell if at in literal else cell.replace(LINE_BREAK, "\n") for at, cell in enumerate(cells)],
            problem,
        )


def _dialect(lines: list[str]) -> Dialect | None:
    text = "".join(lines)
    for separator in SEPARATORS:
        for quote in (QUOTE, "^", '"') if separator in (SEPARATOR, "¶", "|") else (QUOTE, "^"):
            mark, between = re.escape(quote), re.escape(separator)
            if re.search(f"^{mark}[^{mark}\n]*{mark} *{between}", text, re.MULTILINE):
                return Dialect(separator, quote)
        if separator == SEPARATOR and separator in text:
            return Dialect(separator, QUOTE)
    if re.match(f"\\s*{QUOTE}", text) and "|" not in text:
        return Dialect(SEPARATOR, QUOTE)
    # With no quoted first field to go by, a separator that most lines hold is the one.
    for separator in ("¶", "|"):
        if sum(separator in line for line in lines) * 2 > sum(bool(line.strip()) for line in lines):
            quoted = (q for q in (QUOTE, "^", '"') if separator + q in text and re.search(_closing(q, separator), text))
            return Dialect(separator, next(quoted, QUOTE))
    return None


def _closing(quote: str, separator: str) -> str:
    return f"{re.escape(quote)}({re.escape(separator)}|[\r\n]|$)"


def _records(lines: Iterator[tuple[int, str]], dialect: Dialect, width: int) -> Iterator[Record]:
    held: list[str] = []
    first = 0
    for number, line in lines:
        if held and _is_whole_row(line, dialect, width):
            yield _cut_short(first, held, dialect)
            held = []
        if held:
            # Only the new line is looked at, so that a long value costs no more than its length.
            _, is_open = _split(f"{dialect.quote} {line}", dialect)
            cells = [] if is_open else _split("".join([*held, line]), dialect)[0]
        else:
            first = number
            cells, is_open = _split(line, dialect)
        if is_open:
            held.append(line)
        else:
            held = []
            yield first, cells, ""
    if held:
        yield _cut_short(first, held, dialect)


def _is_whole_row(line: str, dialect: Dialect, width: int) -> bool:
    """As against the rest of a value that has a line break, with the fields after it."""
    separator, quote = dialect
    if separator == SEPARATOR and not line.startswith(quote):
        return line.count(separator) + 1 >= width > 1 and quote + separator not in line[: line.index(separator) + 1]
    return (
        line.startswith(quote)
        and not line.startswith((quote + separator, quote * 2))
        and line.count(separator) + 1 >= width > 1
    )


def _cut_short(first: int, held: list[str], dialect: Dialect) -> Record:
    text = "".join(held).rstrip()
    if text.endswith(dialect.quote * 2):  # The last value ends in the quote's own letter, not doubled.
        cells, is_open = _split(text + dialect.quote, dialect)
        if not is_open:
            return first, cells, ""
    return first, [], UNCLOSED + (f" It takes in the lines up to {first + len(held) - 1}." if held[1:] else "")


def _split(text: str, dialect: Dialect) -> tuple[list[str], bool]:
    """The cells, and whether the last is still within its quotes."""
    separator, quote = dialect
    # DOS ended a file with Ctrl-Z, and files that are joined keep their byte-order marks.
    pieces = text.rstrip("\r\n\x1a").lstrip("\ufeff").split(separator)
    cells: list[str] = []
    held: list[str] = []
    for index, piece in enumerate(pieces, 1):
        if not held and not piece.lstrip(" ").startswith(quote):
            cells.append(piece)
            continue
        piece = piece if held else piece.lstrip(" ")[1:]
        bare = piece.rstrip(" \t")
        quotes = len(bare) - len(bare.rstrip(quote))
        # U+0014 is never part of a value, so it ends one whatever comes before it.
        if quotes % 2 or (separator == SEPARATOR and index < len(pieces)):
            cells.append(separator.join([*held, bare[:-1] if quotes else piece]).replace(quote * 2, quote))
            held = []
        else:
            held.append(piece)
    return cells, bool(held)
