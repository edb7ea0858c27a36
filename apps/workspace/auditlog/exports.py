"""The audit log as a table, or as a chain that someone without this program can recompute."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any
from zoneinfo import ZoneInfo

from django.http import HttpResponseBase, StreamingHttpResponse
from more_itertools import chunked

from apps.documents.spreadsheets import table_response
from apps.matters.access import Access
from apps.matters.attachments import attachment
from apps.matters.audit import details_digest, time_text
from apps.matters.errors import Conflict, Refusal
from apps.matters.readings import record
from apps.workspace.auditlog.finding import AT_ONCE, Filter, Finder
from apps.workspace.auditlog.reading import open_log
from apps.workspace.auditlog.sentences import Reader

FORMATS = ("csv", "xlsx", "jsonl")
# A workbook is whole before its first byte is sent, so a larger one would outlast the request.
MOST_IN_WORKBOOK = 50_000
RECIPE = (
    "Each further line is an entry. details_sha256 is the SHA-256 of the UTF-8 text in details, which is null where "
    "it is withheld. hash is the SHA-256 of the JSON array [the hash before, position, at, actor, event, "
    "details_sha256], with a comma and a space between items and all but ASCII escaped, as Python's json.dumps "
    "writes it. Before the first entry, the hash is the empty string. The last entry's hash must equal head."
)


def export_log(access: Access, asked: Filter, format: str) -> HttpResponseBase:
    if format not in FORMATS:
        raise Refusal(f"The format is csv, xlsx or jsonl, not {format!r}.")
    filters = {name: value for name, value in asdict(asked).items() if value}
    if format == "jsonl" and filters:
        raise Refusal("The chain can be recomputed only as a whole, so it takes no filter.")
    finder, reader = open_log(access, asked)
    if format == "jsonl" and reader.blind:
        raise Conflict("You have documents to code blind. The whole chain is hidden from you until that is done.")
    if format == "xlsx" and finder.has_more_than(MOST_IN_WORKBOOK):
        raise Refusal(f"A workbook takes {MOST_IN_WORKBOOK:,} entries. Narrow the filter, or export as CSV.")
    record(access.matter, access.user, "audit.exported", format=format, filter=filters, head=finder.head)
    name = f"{access.matter.slug}-audit-log"
    if format != "jsonl":
        return table_response(name, _rows(finder, reader), format)
    return StreamingHttpResponse(_chain(finder, reader), "application/jsonl", headers=attachment(f"{name}.jsonl"))


def _rows(finder: Finder, reader: Reader) -> Iterator[list[Any]]:
    zone = ZoneInfo(finder.matter.time_zone)
    yield ["Entry", f"When ({zone})", "Who", "Kind", "What", "Event", "Details", "Hash"]
    for line in reader.lines(finder.entries(rising=True), AT_ONCE):
        said = [line.kind_name, line.sentence, line.event, json.dumps(line.details, ensure_ascii=False)]
        yield [line.position, line.at.astimezone(zone), line.actor, *said, line.hash]


def _chain(finder: Finder, reader: Reader) -> Iterator[str]:
    head = finder.matter.audit_entries.filter(position=finder.head).values_list("hash", flat=True).first()
    about = {"format": "reviewplatform audit chain 1", "matter": finder.matter.slug, "entries": finder.head}
    yield json.dumps(about | {"head": head, "recipe": RECIPE}) + "\n"
    for some in chunked(finder.entries(rising=True), AT_ONCE):
        stored = [entry.details_json for entry in some]
        whole = {line.position for line in reader.lines(some, AT_ONCE) if line.hash}
        links = (
            {
                "position": entry.position,
                "at": time_text(entry.at),
                "actor": entry.actor,
                "event": entry.event,
                "details": details if entry.position in whole else None,
                "details_sha256": details_digest(details),
                "hash": entry.hash,
            }
            for entry, details in zip(some, stored, strict=True)
        )
        yield "".join(json.dumps(link) + "\n" for link in links)
