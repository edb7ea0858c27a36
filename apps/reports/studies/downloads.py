"""A study's tables as spreadsheets, and its chart as a picture. Shares are fractions, and nothing is rounded."""

from collections.abc import Callable, Iterator
from dataclasses import astuple
from typing import Any

import numpy as np
from django.http import HttpResponse, HttpResponseBase

from apps.coding.blindness import blind_to
from apps.documents.models import Document
from apps.documents.sets import stored_set
from apps.documents.spreadsheets import check_format, table_response
from apps.matters.attachments import attachment
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.reports.core.measures import RECALLS
from apps.reports.studies.results import Results

Rows = Iterator[list[Any]]

ENDS = ("mean", "least", "most")
DESIGN = (
    *("name", "state", "source", "documents", "relevant", "request", "keywords", "keywords_made", "repeats"),
    *("seed_hits", "batch", "control_size", "round_size", "misses", "false_alarms"),
)


def download_study(results: Results, table: str, format: str, actor: User) -> HttpResponseBase:
    """chart.svg; or one of TABLES, or "all" but the orders, as a spreadsheet."""
    study, matter = results.study, results.study.review.matter
    if (table, format) != ("chart", "svg"):
        if table not in (*TABLES, "all"):
            raise Refusal(f"There are chart.svg and the tables {', '.join(TABLES)} and all, but no {table}.{format}.")
        check_format(format)
    if not results.rows:
        raise Conflict("This study has no results yet.")
    if table == "orders" and blind_to(matter, actor).intersect(stored_set(study.document_set_id)):
        raise Conflict("The orders give away answers for documents that you are to code blind. Finish those first.")
    with writing(matter, actor) as write:
        write.audit("study.downloaded", study=study.pk, table=table, format=format)
    name = f"{study.review.file_name}-study-{table}"
    if table == "chart":
        return HttpResponse(results.chart(), "image/svg+xml", headers=attachment(f"{name}.svg"))
    wanted = [each for each in TABLES if each != "orders"] if table == "all" else [table]
    return table_response(name, {each.capitalize(): TABLES[each](results) for each in wanted}, format)


def _results(results: Results) -> Rows:
    figures = [f"Read to {recall:.0%} recall" for recall in RECALLS]
    figures += [f"Recall after {read}" for read in results.efforts]
    figures += [f"Recall as coded after {results.effort}", "Control", "Training", "Stops at", "Recall there"]
    yield ["Method", "Repeats", *(f"{figure}, {end}" for figure in figures for end in ENDS)]
    for row in results.rows:
        spreads = [*row.reading, *row.recall, row.kept, row.control, row.training, row.stop, row.recall_at_stop]
        yield [row.label, row.repeats, *(end for each in spreads for end in (astuple(each) if each else [None] * 3))]


def _curves(results: Results) -> Rows:
    yield ["Method", "Read", *(f"Recall, {end}" for end in ENDS)]
    for curve in results.curves(results.study.documents):
        yield from ([curve.label, read, *astuple(recall)] for read, recall in curve.points)


def _design(results: Results) -> Rows:
    yield ["Setting", "Value"]
    yield ["sentence", results.sentence]
    yield from ([name, getattr(results.study, name)] for name in DESIGN)
    yield from (["note", note] for note in results.study.notes)


def _orders(results: Results) -> Rows:
    study, labels = results.study, {method.key: method.label for method in results.methods}
    documents, relevant = stored_set(study.document_set_id), stored_set(study.relevant_set_id)
    rows = Document.objects.of(study.review.matter).values_list("number", "identifier").iterator(10_000)
    identifiers = {number: identifier for number, identifier in rows if number in documents}
    yield ["Method", "Seed", "Place", "Document", "Relevant", "Read as"]
    for pk in list(study.runs.order_by("pk").values_list("pk", flat=True)):
        run = study.runs.get(pk=pk)
        for place, number in enumerate(np.frombuffer(run.order, "<u4").tolist(), 1):
            stage = (
                "control" if place <= run.control else "training" if place <= run.control + run.training else "review"
            )
            yield [labels[run.method], run.seed, place, identifiers[number], number in relevant, stage]


TABLES: dict[str, Callable[[Results], Rows]] = {
    "results": _results,
    "curves": _curves,
    "design": _design,
    "orders": _orders,
}
