"""A load's report by custodian and by type: counted while it loads, and reconciled row by row."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from django.db import connection
from django.db.models import Sum

from apps.ingest.models import Load, Tally

By = Literal["custodian", "kind"]

COUNTS = ("files", *Load.OUTCOMES, "attachments", "attachment_exceptions", "attachments_set_aside")
HEADINGS = {
    "files": "Files and rows",
    "documents": "Readable",
    "already_loaded": "Loaded before",
    "attachment_exceptions": "Unreadable attachments",
}
KINDS = {"": "Not read", "email": "E-mail", "pdf": "PDF", "html": "HTML", "document": "Word processing"}


@dataclass(frozen=True)
class Line:
    name: str
    label: str
    counts: Counter[str]

    @property
    def documents_out(self) -> int:
        """Every new document, whether or not it is readable."""
        return sum(self.counts[name] for name in ("documents", "exceptions", "set_aside", "attachments"))


def record_tallies(load: Load, counts: Mapping[tuple[str, str, str], int]) -> None:
    """Add to the counts by custodian, kind and outcome, in the transaction that commits what they count."""
    table = Tally._meta.db_table
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} (load_id, custodian, kind, outcome, count) VALUES (%s, %s, %s, %s, %s) "
            f"ON CONFLICT (load_id, custodian, kind, outcome) DO UPDATE SET count = {table}.count + excluded.count",
            [(load.pk, *cell, count) for cell, count in counts.items() if count],
        )


def heading(count: str) -> str:
    return HEADINGS.get(count) or count.replace("_", " ").capitalize()


def lines_of(load: Load, by: By) -> list[Line]:
    """The largest first."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for name, outcome, count in load.tallies.values_list(by, "outcome").annotate(Sum("count")):
        groups[name][outcome] += count
        groups[name]["files"] += count if outcome in Load.OUTCOMES else 0
    lines = [Line(name, _label(by, name), counts) for name, counts in groups.items() if counts.total()]
    return sorted(lines, key=lambda line: (-line.counts["files"], line.name))


def total_of(load: Load) -> Line:
    return Line("", "Total", Counter({name: getattr(load, name) for name in COUNTS}))


def report_rows(load: Load) -> Iterator[list[Any]]:
    yield ["By", "Name", *map(heading, COUNTS), "Documents out"]
    parts = {"custodian": lines_of(load, "custodian"), "type": lines_of(load, "kind"), "load": [total_of(load)]}
    for by, lines in parts.items():
        for line in lines:
            yield [by, line.label, *(line.counts[name] for name in COUNTS), line.documents_out]


def kind_label(kind: str) -> str:
    return KINDS.get(kind) or kind.capitalize()


def _label(by: By, name: str) -> str:
    return kind_label(name) if by == "kind" else name or "No custodian"
