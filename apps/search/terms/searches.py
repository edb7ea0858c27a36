"""The search behind each count of a report. Those named "…with_families" are run with families."""

from typing import Any

from apps.search.models import TermReport, TermReportSet
from apps.search.terms.queries import all_of
from apps.search.terms.reports import set_query

Name = TermReportSet.Name
Counts = dict[str, Any]
LONGEST_SCOPE_SPELT_OUT = 150


def rows_of(report: TermReport) -> list[Counts]:
    return [row if "mistake" in row else row | {"searches": _of_hits(report, row["term"])} for row in report.rows]


def totals_of(report: TermReport) -> Counts | None:
    if report.totals is None:
        return None
    hits = set_query(report, Name.HITS)
    searches = _of_hits(report, "") | {
        "documents": "",
        "scope": _scope(report),
        "not_hit": all_of(_scope(report), f"NOT {hits}"),
    }
    if report.field_id:
        searches["missed"] = set_query(report, Name.MISSED)
    return report.totals | {"searches": searches}


def suggestions_of(report: TermReport) -> list[Counts]:
    hits, missed = set_query(report, Name.HITS), set_query(report, Name.MISSED)
    return [
        row
        | {
            "searches": {
                "catches": all_of(row["term"], missed),
                "adds": all_of(row["term"], _scope(report), f"NOT {hits}", f"NOT {missed}"),
            }
        }
        for row in report.suggestions
    ]


def _scope(report: TermReport) -> str:
    return report.scope if len(report.scope) <= LONGEST_SCOPE_SPELT_OUT else set_query(report, Name.SCOPE)


def _of_hits(report: TermReport, term: str) -> dict[str, str]:
    """Of one term or, with none, of the whole list."""
    hits = (term, _scope(report)) if term else (set_query(report, Name.HITS),)
    searches = {
        "hits": all_of(*hits),
        "with_families": all_of(*hits),
        "unique": all_of(term, set_query(report, Name.UNIQUE)),
        "unique_with_families": all_of(*hits, set_query(report, Name.UNIQUE_FAMILIES)),
    }
    if report.field_id:
        searches["relevant"] = all_of(term or hits[0], set_query(report, Name.RELEVANT))
        searches["not_relevant"] = all_of(term or hits[0], set_query(report, Name.NOT_RELEVANT))
    return searches
