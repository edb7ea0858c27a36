"""The job that holds a rule base against the coding so far."""

from typing import Any

from django.db.models import Max
from django.utils import timezone
from pyroaring import BitMap

from apps.documents.numbers import numbers_issued
from apps.matters.models import Job
from apps.matters.progress import Progress
from apps.modeling.orders import refresh_orders
from apps.search.models import RuleBase
from apps.search.rules.applying import Application, part_query
from apps.search.searching import BadQuery, Searcher
from apps.search.terms.coded import coded_in, field_query
from apps.search.terms.queries import all_of, mistake_of

WRONG_NAMED = 5


def run_assessment(job: Job, progress: Progress) -> None:
    current = job.matter.rule_bases.filter(job=job)  # Empty once it has been saved again, or deleted.
    if base := current.first():
        now = timezone.now()
        refresh_orders(job.matter)
        current.update(assessment=_assessment(Searcher(job.matter, supervises=True), base, progress), counted_at=now)


def is_behind(base: RuleBase) -> bool:
    """Whether documents were coded or loaded after it was counted."""
    return base.assessment is not None and base.assessment["marks"] != [_last_coding(base), numbers_issued(base.matter)]


def _last_coding(base: RuleBase) -> int | None:
    return base.field.codings.aggregate(last=Max("changed"))["last"] if base.field else None


def _assessment(searcher: Searcher, base: RuleBase, progress: Progress) -> dict[str, Any]:
    marks = [_last_coding(base), searcher.index.marks.get("documents", 0)]
    application = Application(searcher, base)
    coded = coded_in(base.field, application.scope)

    def judged(documents: BitMap, query: str, relevant: bool) -> dict[str, Any]:
        """How a verdict on these documents agrees with the coding."""
        agreeing, differing = coded if relevant else reversed(coded)
        right, wrong = len(documents & agreeing), documents & differing
        searches = {"decides": query}
        if base.field:
            yes, no, either = (field_query(searcher, base.field, value) for value in ("yes", "no", "*"))
            searches["right"], searches["wrong"] = (all_of(query, q) for q in ((yes, no) if relevant else (no, yes)))
            searches["uncoded"] = all_of(query, f"NOT {either}")
        return {
            "relevant": relevant,
            "decides": len(documents),
            "right": right,
            "wrong": len(wrong),
            "uncoded": len(documents) - right - len(wrong),
            "precision": right / (right + len(wrong)) if right or wrong else None,
            "recall": right / len(agreeing) if agreeing else None,
            "first_wrong": list(wrong[:WRONG_NAMED]) if wrong else [],
            "searches": searches,
        }

    rows: list[dict[str, Any]] = []
    assessment = {"marks": marks, "scope": len(application.scope), "rules": rows, "whole": None, "rest": None}
    for place, rule in enumerate(base.rules):
        progress("Counting rules", place, len(base.rules))
        row = {"number": place + 1, **rule}
        try:
            found, say = application.apply(place)
        except BadQuery as error:
            return assessment | {"rules": [row | {"mistake": mistake_of(error)}]}
        row |= judged(say, part_query(base, place + 1), rule["weight"] > 0)
        row["searches"]["hits"] = all_of(rule["query"], base.scope)
        rows.append(row | {"reading": found.reading, "hits": len(found.documents)})
    relevant = application.tally.relevant()
    return assessment | {
        "coded_relevant": len(coded.relevant),
        "coded_not_relevant": len(coded.not_relevant),
        "whole": judged(relevant, part_query(base), True),
        "rest": judged(application.scope - relevant, part_query(base, "not-relevant"), False),
    }
