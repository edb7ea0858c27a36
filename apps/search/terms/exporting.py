"""A search-term report as a spreadsheet. Unless work product is asked for, it holds nothing that comes of review."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponseBase
from django.utils import timezone
from more_itertools import chunked

from apps.documents.models import Document
from apps.documents.spreadsheets import Rows, check_format, table_response
from apps.matters.errors import Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.search.models import TermReport, TermReportSet
from apps.search.terms.estimates import MEASURES, basis_in_words, in_percent
from apps.search.terms.reports import stored_set

COUNTS = {
    "hits": "Hits",
    "with_families": "Hits with families",
    "unique": "Unique hits",
    "unique_with_families": "Unique with families",
}
MEANINGS = (
    "The documents searched that the term finds. Duplicates that were merged on loading count once.",
    "Those, and the rest of their families, also where these lie outside the scope.",
    "The documents that this term finds and no other does.",
    "The documents of the families that this term finds and no other does.",
)
SUGGESTED = {
    "term": "Suggested term",
    "catches": "Missed documents that it catches",
    "adds": "Other documents that it adds",
    "catches_so_far": "Caught, with the terms above",
    "adds_so_far": "Added, with the terms above",
}


def export_report(report: TermReport, format: str, *, work_product: bool, actor: User | None) -> HttpResponseBase:
    check_format(format)
    if report.counted_at is None:
        raise Refusal("This report has not been counted yet.")
    if work_product and not report.field:
        raise Refusal("This report was not compared with the coding, so it has no work product.")
    with timezone.override(report.matter.time_zone):
        counted = timezone.localtime(report.counted_at)
    sheets: dict[str, Rows] = {
        "Terms": _terms(report, work_product),
        "About": _about(report, f"{counted:%Y-%m-%d %H:%M %Z}", work_product),
    }
    if work_product:
        sheets["Missed"] = _missed(report)
        sheets["Suggested"] = [[*SUGGESTED.values()], *([row[key] for key in SUGGESTED] for row in report.suggestions)]
    with writing(report.matter, actor) as write:
        write.audit("term_report.exported", report=report.pk, format=format, work_product=work_product)
    name = f"{'WORK PRODUCT ' * work_product}{report.name[:80]} {counted:%Y-%m-%d}"
    return table_response(name, sheets, format)


def _terms(report: TermReport, work_product: bool) -> Iterator[list[Any]]:
    counts = COUNTS.copy()
    if work_product:
        counts |= {"relevant": f"Hits coded {report.field}: yes", "not_relevant": f"Hits coded {report.field}: no"}
    totals = report.totals or {}
    measures = MEASURES if work_product and "basis" in totals else ()

    def figures(row: dict[str, Any]) -> list[Any]:
        return [*map(row.get, counts), *(share for name in measures for share in in_percent(row.get(name)))]

    estimates = [f"{name.capitalize()}, {part} (%)" for name in measures for part in ("estimate", "low", "high")]
    yield ["No.", "Term", "Read as", *counts.values(), *estimates, "Note"]
    for row in report.rows:
        note = f"The same as term {row['repeats']}." if "repeats" in row else ""
        if mistake := row.get("mistake"):
            # Not the reason, which may name the matter's custodians, fields or saved searches.
            reason = f" {mistake['reason']}" * work_product
            note = f"Not run: there is a mistake at character {mistake['start'] + 1}.{reason}"
        yield [row["number"], row["term"], row.get("reading"), *figures(row), note]
    yield [None, "All terms", None, *figures(totals), "Each document is counted once."]


def _about(report: TermReport, counted: str, work_product: bool) -> Iterator[tuple[str, Any]]:
    totals = report.totals or {}
    yield "Search-term report", report.name
    if work_product:
        yield "Attorney work product", "Its counts of coding are of the coding so far. They are not estimates."
    yield "Matter", report.matter.name
    yield "Counted", counted
    yield "Scope", totals["scope_reading"] or "Every document"
    yield "Documents in the matter", totals["documents"]
    if totals["not_indexed"]:
        yield "Documents still being loaded, and left out", totals["not_indexed"]
    yield "Documents searched", totals["scope"]
    yield "Documents hit", totals["hits"]
    yield "Documents not hit", totals["not_hit"]
    yield "Terms", totals["terms"]
    yield "Terms not run", totals["mistakes"]
    if work_product:
        yield f"Coded {report.field}: yes", totals["coded_relevant"]
        yield "Of those, hit by no term", totals["missed"]
        if "basis" in totals:
            yield "Estimates", basis_in_words(totals)
    yield from zip(COUNTS.values(), MEANINGS, strict=True)


def _missed(report: TermReport) -> Iterator[tuple[str, str]]:
    yield "Document", "Title"
    for some in chunked(stored_set(report, TermReportSet.Name.MISSED), 500):
        documents = Document.objects.numbered(report.matter, some).only("identifier", "kind", "name", "subject")
        yield from ((document.identifier, document.title) for document in documents.order_by("pk"))
