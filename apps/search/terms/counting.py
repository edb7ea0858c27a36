"""The job that counts a search-term report."""

from collections.abc import Iterator
from typing import Any

from django.utils import timezone
from pyroaring import BitMap

from apps.documents.numbers import numbers_issued
from apps.matters.models import Job
from apps.matters.progress import Progress
from apps.matters.writes import writing
from apps.search.core.nodes import written
from apps.search.core.overlaps import Overlaps
from apps.search.core.suggesting import MOST_SUGGESTED, cover
from apps.search.models import TermReportSet
from apps.search.searching import BadQuery, Searcher
from apps.search.terms.coded import Coded, coded_in, sample_texts
from apps.search.terms.estimates import Evidence, evidence_for
from apps.search.terms.queries import mistake_of
from apps.search.terms.reports import documents_in

MISSED_READ, OTHERS_READ = 1000, 2000
Name = TermReportSet.Name


def run_report(job: Job, progress: Progress) -> None:
    report = job.matter.term_reports.get(pk=job.arguments["report"])
    if report.counted_at:
        return
    searcher, now = Searcher(job.matter, supervises=True), timezone.now()
    scope = documents_in(searcher, report.scope)
    not_indexed = max(numbers_issued(job.matter) - searcher.index.marks.get("documents", 0), 0)
    coded = coded_in(report.field, scope) if report.field else None
    evidence = evidence_for(report.field, scope)
    report.rows, overlaps = count_terms(searcher, report.terms, scope, coded, progress, evidence)
    hits = overlaps.hit()
    with_families = searcher.index.with_families(hits)
    sets = {Name.HITS: hits, Name.UNIQUE: overlaps.hit_once(), Name.UNIQUE_FAMILIES: overlaps.in_families_hit_once()}
    sets[Name.SCOPE] = scope
    report.totals = {
        "documents": len(searcher.index.documents),
        "not_indexed": not_indexed,
        "scope": len(scope),
        "scope_reading": written(query) if (query := searcher.read(report.scope)) else "",
        "terms": len(report.rows),
        "mistakes": sum("mistake" in row for row in report.rows),
        "hits": len(hits),
        "with_families": len(with_families),
        "unique": len(sets[Name.UNIQUE]),
        "unique_with_families": len(sets[Name.UNIQUE_FAMILIES]),
        "not_hit": len(scope) - len(hits),
    }
    if evidence:
        report.totals |= evidence.estimates(hits) | {"basis": evidence.basis}
    if coded:
        missed = coded.relevant - hits
        sets |= {Name.RELEVANT: coded.relevant, Name.NOT_RELEVANT: coded.not_relevant, Name.MISSED: missed}
        report.totals |= _coding_of(hits, coded) | {
            "coded_relevant": len(coded.relevant),
            "coded_not_relevant": len(coded.not_relevant),
            "missed": len(missed),
            "missed_with_families": len(missed - with_families),
        }
        report.suggestions = list(_suggestions(searcher, missed, scope - hits - missed, progress)) if missed else []
    with writing(job.matter, job.created_by) as write:
        report.counted_at = now
        report.save(update_fields=["rows", "totals", "suggestions", "counted_at"])
        for name, documents in sets.items():
            documents.run_optimize()
            report.sets.create(name=name, bitmap=documents.serialize())
        write.audit("term_report.counted", report=report.pk, documents=report.totals["documents"], hits=len(hits))


def count_terms(
    searcher: Searcher,
    terms: list[str],
    scope: BitMap,
    coded: Coded | None,
    progress: Progress,
    evidence: Evidence | None = None,
) -> tuple[list[dict[str, Any]], Overlaps]:
    overlaps, failed = Overlaps(searcher.index), 0
    rows: list[dict[str, Any]] = []
    firsts: dict[str, int] = {}
    for place, term in enumerate(terms):
        progress("Counting terms", place, len(terms), failed)
        row: dict[str, Any] = {"number": place + 1, "term": term}
        rows.append(row)
        searcher.forget()
        try:
            found = searcher.search(term)
        except BadQuery as error:
            row["mistake"], failed = mistake_of(error), failed + 1
            continue
        # Counted as two, a term that is listed twice would seem to add nothing.
        if (first := firsts.setdefault(found.reading, place)) != place:
            rows[place] = rows[first] | row | {"repeats": first + 1}
            continue
        hits = found.documents & scope
        row |= {"reading": found.reading, "hits": len(hits), "with_families": overlaps.add(place, hits)}
        row |= _coding_of(hits, coded) if coded else {}
        row |= evidence.estimates(hits) if evidence else {}
    unique, unique_with_families = overlaps.unique(len(terms)), overlaps.unique_with_families(len(terms))
    for row in rows:
        if (first := firsts.get(row.get("reading", ""), -1)) >= 0:
            row |= {"unique": unique[first], "unique_with_families": unique_with_families[first]}
    progress("Counting terms", len(terms), len(terms), failed)
    return rows, overlaps


def _coding_of(hits: BitMap, coded: Coded) -> dict[str, int]:
    return {name: hits.intersection_cardinality(documents) for name, documents in coded._asdict().items()}


def _suggestions(searcher: Searcher, missed: BitMap, others: BitMap, progress: Progress) -> Iterator[dict[str, Any]]:
    def search(term: str) -> BitMap:
        searcher.forget()
        return searcher.search(term).documents

    progress("Looking for terms to suggest", 0)
    missed_texts = sample_texts(searcher.matter, missed, MISSED_READ)
    other_texts = sample_texts(searcher.matter, others, OTHERS_READ)
    so_far = BitMap()
    for done, (term, hits) in enumerate(
        cover(missed, others, missed_texts=missed_texts, other_texts=other_texts, search=search), 1
    ):
        progress("Looking for terms to suggest", done, MOST_SUGGESTED)
        so_far |= hits
        yield {
            "term": term,
            "catches": len(hits & missed),
            "adds": len(hits & others),
            "catches_so_far": len(so_far & missed),
            "adds_so_far": len(so_far & others),
        }
