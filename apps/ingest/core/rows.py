"""A table of documents, one a row. To add a format, list it in `FORMATS`."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import BinaryIO

from apps.documents.core.content import Content, storable
from apps.ingest.core.containers import DAMAGE, decompressed
from apps.ingest.core.dates import AmbiguousDate, DateOrder, order_shown_by, parse_date
from apps.ingest.core.families import Family, Relative, digest
from apps.ingest.core.items import Input, Item, Options
from apps.ingest.core.tables import NoHeader, Row, UnreadableTable, read_csv, read_jsonl

# Compared without case, spaces or punctuation. Where a table has two names of one field, the earlier here is taken.
NAMES = {
    "identifier": "id docid documentid controlnumber controlno docno begdoc begbates batesbegin begno identifier",
    "text": "text extractedtext fulltext body content contents bodytext emailbody messagebody documenttext message",
    "subject": "subject emailsubject title",
    "sender": "from emailfrom sender author",
    "to": "to emailto recipients recipient",
    "cc": "cc emailcc",
    "bcc": "bcc emailbcc",
    "date": "date datesent sentdate sent datetime documentdate docdate timestamp",
    "custodian": "custodian custodianname custodians owner",
}
NEEDS_TEXT = "A table of documents needs a column named text, body or content."
PREVIEW_ROWS = 10_000
MAX_ID_LENGTH = 255

_CONTROL = re.compile(r"[\0-\x1f\x7f\ud800-\udfff]")
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")


def _read_csv(stream: BinaryIO) -> Iterator[Row]:
    return read_csv(stream, is_header=lambda cells: "text" in _columns_by_field(tuple(cells))).rows


FORMATS: dict[str, Callable[[BinaryIO], Iterator[Row]]] = {
    "jsonl": read_jsonl,
    "ndjson": read_jsonl,
    "csv": _read_csv,
    "tsv": _read_csv,
}


def is_table(given: Input) -> bool:
    """By name, unlike other files: naming a CSV to `load` is how one says that its rows are the documents."""
    return _extension(given) in FORMATS and not given.path.is_dir()


def check_table(given: Input, options: Options) -> DateOrder | None:
    """Raise `UnreadableTable` if its first rows show that it cannot be loaded rightly. Returns its order of dates."""
    has_text, problem, dates = False, "", {}
    for row in islice(_rows(given), PREVIEW_ROWS):
        fields, _ = _split(row.values)
        has_text |= "text" in fields
        problem = problem or (row.problem and f"Line {row.line}: {row.problem}")
        dates[row.line] = "" if row.problem else fields.get("date", "").strip()
    if not has_text:
        raise UnreadableTable(problem or (NEEDS_TEXT if dates else "It has no rows."))
    shown = set(map(order_shown_by, dates.values())) - {None}
    order = options.date_order or (shown.pop() if len(shown) == 1 else None)
    if order is None:
        for line, written in dates.items():
            try:
                parse_date(written, None, options.zone) if written else None
            except AmbiguousDate as error:
                raise UnreadableTable(f"Line {line}: {error}") from error
    return order


def count_rows(given: Input) -> int:
    """For progress only, so lines will do where a row is a line."""
    if FORMATS[_extension(given)] is not read_jsonl:
        return sum(1 for _ in _rows(given))
    lines = 0
    with suppress(*DAMAGE), given.path.open("rb") as raw, decompressed(raw) as stream:
        while block := stream.read(1 << 20):
            lines += block.count(b"\n")
    return lines


def table_items(given: Input, options: Options) -> Iterator[Item]:
    order, label = check_table(given, options), storable(given.label)
    for row in _rows(given):
        item = Item(f"{label}:{row.line}", rejection=row.problem)
        if not row.problem:
            _fill(item, row, given, options, order)
        yield item


def _fill(item: Item, row: Row, given: Input, options: Options, order: DateOrder | None) -> None:
    fields, others = _split(row.values)
    if "text" not in fields:
        item.warning = "It has no text, body or content, so the document has no text."
    text = fields.pop("text", "")
    fields = {name: trimmed for name, value in fields.items() if (trimmed := value.strip())}
    item.sha256 = digest(text, *chain(*sorted(fields.items()), *sorted(others.items()))).hex()
    item.size = len(text)
    named = dict.fromkeys(filter(None, map(str.strip, storable(fields.pop("custodian", "")).split(";"))))
    item.custodian, *item.further_custodians = named or [options.custodian]
    identifier, written_date, date = fields.get("identifier", ""), fields.pop("date", ""), None
    if len(identifier) > MAX_ID_LENGTH or _CONTROL.search(identifier):
        item.rejection = f"Its id has a control character, or more than {MAX_ID_LENGTH} characters."
    if not (text or fields or others or written_date):
        item.rejection = "It has no values."
    if not identifier:
        item.place = f"{given.origin}:{row.line}"
    try:
        date = parse_date(written_date, order, options.zone) if written_date else None
    except AmbiguousDate as error:
        item.rejection = str(error)
    if written_date and not date:
        others["date as written"] = written_date
        item.warning = f"{written_date[:100]!r} is not a whole date, so the document has none."
        if _DAY_NUMBER.fullmatch(written_date):
            item.warning += " It may be a spreadsheet's day number: format the column as dates and save it again."
    kind = "text" if fields.keys().isdisjoint(("sender", "to", "cc", "bcc")) else "email"
    content = Content(kind, date=date, text=text, metadata=others, **fields)  # type: ignore[arg-type]
    content.make_storable()
    if not content.rankable:
        item.warning = "It has no words in its text or subject, so it cannot be ranked."
    item.family = Family([Relative(content)])


def _rows(given: Input) -> Iterator[Row]:
    line = 0
    try:
        with given.path.open("rb") as raw, decompressed(raw) as stream:
            for row in FORMATS[_extension(given)](stream):
                line = row.line
                yield row
    except (*DAMAGE, UnreadableTable) as error:
        if line:
            yield Row(line + 1, {}, f"The file cannot be read from here on: {error}")
        elif isinstance(error, UnreadableTable):
            raise UnreadableTable(f"{error} {NEEDS_TEXT}" if isinstance(error, NoHeader) else str(error)) from error
        else:
            raise UnreadableTable(f"It cannot be read: {error}") from error


def _split(values: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """A row's values for the known fields, and those of its other columns that are filled."""
    columns = _columns_by_field(tuple(values))
    others = dict(values)
    fields = {field: others.pop(column) for field, column in columns.items()}
    return fields, {column: value for column, value in others.items() if value}


@lru_cache(maxsize=256)
def _columns_by_field(columns: tuple[str, ...]) -> dict[str, str]:
    plain = {re.sub(r"[\W_]", "", column.casefold()): column for column in reversed(columns)}
    return {
        field: column
        for field, names in NAMES.items()
        if (column := next((plain[name] for name in names.split() if name in plain), None))
    }


def _extension(given: Input) -> str:
    return re.sub(r"\.(gz|bz2|xz)$", "", given.label.lower()).rpartition(".")[2]
