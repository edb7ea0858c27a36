"""Results as a CSV or XLSX file, in the list's order and with its columns. A long one is made by a job."""

import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from django.http import FileResponse, HttpResponseBase

from apps.documents.core.saving import save_array
from apps.documents.spreadsheets import FORMATS, check_format, table_response, write_table
from apps.matters.access import Access, access_job, require
from apps.matters.errors import Conflict
from apps.matters.jobs import create_job
from apps.matters.models import Job
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing
from apps.search.listing.columns import Column, Table
from apps.search.listing.export_files import export_folder
from apps.search.listing.orders import order_of
from apps.search.listing.results import Request, table_for
from apps.search.listing.saved_words import worded
from apps.search.searching import Searcher

KIND = "export-results"
NAME = "Search results"
AT_ONCE = 3_000
CHUNK = 500


def export_results(
    access: Access, asked: Request, format: str, columns: Sequence[str] | None = None
) -> HttpResponseBase | Job:
    require(access.may_download)
    check_format(format)
    table = table_for(access)
    if table.searcher.withheld:  # A file that showed them as uncoded would outlive the notice that says so.
        raise Conflict("You have documents to code blind. Export when that is done, or ask another supervisor.")
    found = worded(table.searcher, table.searcher.search(asked.q, families=asked.families))
    shown = table.chosen(access, columns)
    order = order_of(table.searcher, found, asked.sort, families=asked.families)
    numbers, keys, name = order.between(0, len(order.numbers)), [column.key for column in shown], uuid.uuid4().hex
    if is_long := len(numbers) > AT_ONCE:
        # The job lists the documents that were counted here, whatever is loaded or coded meanwhile.
        export_folder(access.matter).mkdir(parents=True, exist_ok=True)
        save_array(export_folder(access.matter) / f"{name}.npy", numbers)
    with writing(access.matter, access.user) as write:
        details = {"families": asked.families, "format": format, "columns": keys}
        write.audit("search.exported", query=asked.q, count=len(numbers), **details)
        if is_long:
            title = f"Export of {len(numbers):,} results"
            return create_job(write, KIND, title=title, arguments={"file": name, **details})
    return table_response(NAME, _lines(table, numbers, shown, silent), format)


def run_export(job: Job, progress: Progress) -> None:
    table, path = Table(Searcher(job.matter, supervises=True)), _path(job)
    if not path.with_suffix(".npy").exists():
        raise Conflict("It is over a day old. Export the results again.")
    lines = _lines(table, np.load(path.with_suffix(".npy")), table.named(job.arguments["columns"]), progress)
    with path.open("wb") as file:
        write_table(file, {NAME: lines}, job.arguments["format"])


def access_export(access: Access, pk: int) -> Job:
    job = access_job(access, pk)
    require(job.kind == KIND)
    return job


def download_export(access: Access, job: Job) -> FileResponse:
    if job.state != Job.State.DONE:
        raise Conflict(job.error or "This export is not finished yet.")
    if not _path(job).exists():
        raise Conflict("An export is kept for a day, or until a load is withdrawn. Export the results again.")
    with writing(access.matter, access.user) as write:
        write.audit("export.downloaded", job=job.pk)
    format = job.arguments["format"]
    name = f"{NAME}.{format}"
    return FileResponse(_path(job).open("rb"), as_attachment=True, filename=name, content_type=FORMATS[format])


def _lines(table: Table, numbers: np.ndarray, columns: list[Column], progress: Progress) -> Iterator[list[Any]]:
    units = {"date": f"Date ({table.searcher.matter.time_zone})", "size": "Size (bytes)"}
    yield ["Id", "Subject or name", *(units.get(column.key, column.label) for column in columns)]
    for start in range(0, len(numbers), CHUNK):
        progress("Exporting", start, len(numbers))
        for document, values, _ in table.rows(numbers[start : start + CHUNK].tolist(), columns):
            cells = ("; ".join(value) if isinstance(value, list) else value for value in values.values())
            yield [document.identifier, document.title if document.subject or document.name else "", *cells]


def _path(job: Job) -> Path:
    return export_folder(job.matter) / f"{job.arguments['file']}.{job.arguments['format']}"
