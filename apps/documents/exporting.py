"""A matter's documents as JSON Lines or CSV, one a line, exceptions included."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TextIO

import orjson
from django.utils.module_loading import import_string
from pyroaring import AbstractBitMap, BitMap

from apps.documents.models import Copy, Document, document_key
from apps.documents.numbers import numbers_withdrawn
from apps.documents.spreadsheets import inert
from apps.matters.models import Matter, User
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing

Record = dict[str, Any]

CHUNK = 500
FIELDS = {
    "id": "identifier",
    "parent": "parent__identifier",
    **{name: name for name in ("kind", "name", "subject")},
    "from": "sender",
    **{name: name for name in ("to", "cc", "bcc", "date", "exception", "size", "sha256", "md5")},
    **{name: name for name in ("hidden", "bates_begin", "bates_end", "page_count")},
    "set_aside": "state",
    "metadata": "metadata",
    "text": "text__content",
}
COLUMNS = ["id", "parent", "source", "custodians", "folder", *list(FIELDS)[2:], "copies"]

_providers: list[str] = []


class Selection(NamedTuple):
    numbers: AbstractBitMap
    details: dict[str, Any]  # How they were chosen, for the audit log.


def export_documents(
    matter: Matter,
    out: TextIO,
    *,
    format: str,
    only: Selection | None = None,
    actor: User | None = None,
    progress: Progress = silent,
) -> None:
    with writing(matter, actor) as write:
        if only is None:
            only = Selection(BitMap(range(write.counters.documents)) - numbers_withdrawn(matter), {})
        write.audit("documents.exported", format=format, count=len(only.numbers), **only.details)
    FORMATS[format](_records(matter, only.numbers, progress), out)


def register_columns(provider: str, *names: str) -> None:
    """The dotted path of `function(matter)`. That returns a function from some numbers to a record for each."""
    _providers.append(provider)
    COLUMNS.extend(names)


def _records(matter: Matter, numbers: AbstractBitMap, progress: Progress) -> Iterator[Record]:
    providers = [import_string(provider)(matter) for provider in _providers]
    for start in range(0, len(numbers), CHUNK):
        progress("Exporting", start, len(numbers))
        keys = [document_key(matter.pk, number) for number in numbers[start : start + CHUNK]]
        extras = [dict(zip(keys, each(numbers[start : start + CHUNK]), strict=True)) for each in providers]
        found = Copy.objects.filter(document__in=keys)
        copies = defaultdict(list)
        for key, custodian, source in found.order_by("document", "pk").values_list("document", "custodian", "source"):
            copies[key].append({"custodian": custodian, "source": source})
        documents = Document.objects.filter(pk__in=keys).exclude(state=Document.State.WITHDRAWN).order_by("pk")
        for key, *values in documents.values_list("pk", *FIELDS.values()):
            record: Record = dict.fromkeys(COLUMNS) | dict(zip(FIELDS, values, strict=True))
            for extra in extras:
                record |= extra[key]
            yield record | {
                "source": copies[key][0]["source"] if copies[key] else "",
                "custodians": sorted({copy["custodian"] for copy in copies[key]} - {""}),
                "copies": copies[key],
                "date": record["date"] and record["date"].isoformat(),
                "exception": record["exception"] or None,
                "sha256": None if record["size"] is None else record["sha256"],
                # In one order, since PostgreSQL does not keep that of the load.
                "metadata": dict(sorted(record["metadata"].items())),
                "folder": record["metadata"].get("Folder"),
                "set_aside": record["set_aside"] == Document.State.SET_ASIDE,
                **{name: record[name] or None for name in ("md5", "bates_begin", "bates_end", "page_count")},
                "hidden": [what.strip() for what in record["hidden"].split(",") if what.strip()],
            }


def _write_jsonl(records: Iterable[Record], out: TextIO) -> None:
    for record in records:
        line = orjson.dumps(record).decode()
        # JSON allows these three unescaped, but many readers of lines split at them.
        out.write(line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n")


def _write_csv(records: Iterable[Record], out: TextIO) -> None:
    # All quoted: a spreadsheet that splits at semicolons would otherwise find a cell's start inside our cell.
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for record in records:
        record["custodians"] = "; ".join(record["custodians"])
        record["hidden"] = "; ".join(record["hidden"])
        record["copies"] = "; ".join(copy["source"] for copy in record["copies"])
        record["metadata"] = orjson.dumps(record["metadata"]).decode() if record["metadata"] else ""
        cells = (("no", "yes")[value] if isinstance(value, bool) else value for value in record.values())
        writer.writerow("" if cell is None else inert(str(cell)) for cell in cells)


FORMATS: dict[str, Callable[[Iterable[Record], TextIO], None]] = {"jsonl": _write_jsonl, "csv": _write_csv}
