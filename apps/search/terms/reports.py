"""Starting search-term reports, and finding them again."""

from collections.abc import Iterator
from functools import partial

from django.core.files.uploadedfile import UploadedFile
from django.shortcuts import get_object_or_404
from pyroaring import BitMap

from apps.coding.models import Field
from apps.ingest.core.tables import UnreadableTable
from apps.matters.errors import Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Matter, User
from apps.matters.writes import writing
from apps.search.core.term_lists import MOST_BYTES, MOST_TERMS, TermList, read_term_file, read_terms
from apps.search.fields import FilterField
from apps.search.models import TermReport, TermReportSet
from apps.search.searching import BadQuery, Searcher
from apps.search.terms.coded import check_field
from apps.search.terms.queries import pinned

JOB = "term-report"
FILTER = "termreport"


def access_report(matter: Matter, pk: int) -> TermReport:
    return get_object_or_404(matter.term_reports.select_related("job__created_by", "field"), pk=pk)


def list_given(text: str = "", file: UploadedFile | None = None) -> TermList:
    if bool(text.strip()) == bool(file):
        raise Refusal("Paste the terms or choose a file" + (", not both." if file else "."))
    try:
        return read_term_file(file.read(MOST_BYTES + 1), file.name or "") if file else read_terms(text)
    except UnreadableTable as error:
        raise Refusal(f"{file.name if file else 'The list'} cannot be used. {error}") from error


def start_report(
    matter: Matter,
    listed: TermList,
    *,
    name: str = "",
    scope: str = "",
    field: Field | None = None,
    earlier: TermReport | None = None,
    actor: User | None,
) -> TermReport:
    if len(listed.terms) > MOST_TERMS:
        raise Refusal(f"A list may have up to {MOST_TERMS:,} terms. Split it.")
    check_field(matter, field)
    searcher = Searcher(matter, supervises=True)
    documents_in(searcher, scope)
    terms, scope = [pinned(searcher, term) for term in listed.terms], pinned(searcher, scope)
    with writing(matter, actor) as write:
        report = matter.term_reports.create(
            name=name or "Search terms",
            terms=terms,
            notes=listed.notes,
            scope=scope,
            field=field,
            earlier=earlier,
        )
        write.audit("term_report.created", report=report.pk, name=report.name, terms=len(report.terms))
        report.job = create_job(write, JOB, title=f"Search-term report: {report}", arguments={"report": report.pk})
        report.save(update_fields=["job"])
    return report


def run_again(report: TermReport, *, adding: list[str], actor: User | None) -> TermReport:
    searcher = Searcher(report.matter, supervises=True)
    adding = [pinned(searcher, term) for term in adding]
    added = [term for term in dict.fromkeys(adding) if term.strip() and term not in report.terms]
    listed = TermList([*report.terms, *added], report.notes)
    return start_report(
        report.matter, listed, name=report.name, scope=report.scope, field=report.field, earlier=report, actor=actor
    )


def documents_in(searcher: Searcher, scope: str) -> BitMap:
    try:
        return searcher.search(scope).documents
    except BadQuery as error:
        raise Refusal(f"The scope cannot be searched. {error}") from error


def stored_set(report: TermReport, name: str) -> BitMap:
    stored = report.sets.filter(name=name).first()
    return BitMap.deserialize(bytes(stored.bitmap)) if stored else BitMap()


def set_query(report: TermReport, name: str) -> str:
    return f"{FILTER}:{report.pk}.{name}"


def filters(searcher: Searcher) -> Iterator[FilterField]:
    if searcher.supervises:
        yield FilterField(FILTER, partial(_in_report, searcher.matter), "3.missed")


def _in_report(matter: Matter, typed: str) -> BitMap:
    number, _, name = typed.lower().partition(".")
    name = name or TermReportSet.Name.HITS
    if not (number.isdecimal() and len(number) < 16 and name in TermReportSet.Name.values):
        raise ValueError(
            f"Write a report's number, then a full stop and one of {', '.join(TermReportSet.Name.values)}."
        )
    report = matter.term_reports.only("matter").filter(pk=int(number), counted_at__isnull=False).first()
    if report is None:
        raise ValueError(f"There is no finished search-term report {number}.")
    if not report.sets.filter(name=name).exists():
        raise ValueError(f"Report {number} was not compared with the coding.")
    return stored_set(report, name)
