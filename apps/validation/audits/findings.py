"""An audit as people read it. Pages, the API and downloads all show what is here."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from more_itertools import chunked

from apps.coding.blindness import blind_to
from apps.documents.models import Document
from apps.documents.numbers import documents_numbered
from apps.matters.core.rounding import between, chosen, precisely
from apps.matters.models import User
from apps.modeling.models import Review
from apps.validation.audits import answers
from apps.validation.audits.auditing import terms_of
from apps.validation.core.intervals import Interval
from apps.validation.models import AuditResult, AuditStratum, BlindAudit

State = BlindAudit.State


@dataclass(frozen=True)
class Latest:
    audit: BlindAudit
    sentence: str
    recall: Interval | None = None  # Before adjudication.


@dataclass(frozen=True)
class Line:
    stratum: AuditStratum
    hits: int
    relevant: Interval


@dataclass(frozen=True)
class Finding:
    result: AuditResult
    sentence: str
    recall: Interval | None
    precision: Interval | None
    missed: Interval
    strata: list[Line]


@dataclass(frozen=True)
class Report:
    audit: BlindAudit
    auditors: list[User]
    strata: list[AuditStratum]
    seed: str | None
    seed_sha256: str
    size: int
    left: int
    findings: list[Finding]
    disagreements: int | None
    left_to_adjudicate: int | None

    @property
    def usernames(self) -> list[str]:
        return [auditor.username for auditor in self.auditors]

    @property
    def coded(self) -> int:
        return self.size - self.left


@dataclass(frozen=True)
class Row:
    document: Document
    stratum: AuditStratum
    auditor: User | None
    relevant: bool | None
    adjudicator: User | None
    ruling: bool | None

    @property
    def is_miss(self) -> bool:
        return bool(self.relevant) and self.stratum.kind != AuditStratum.Kind.RELEVANT


def latest_audit(review: Review) -> Latest | None:
    """The newest result as a sentence, and how many other audits were drawn. Two small queries, and no statistics."""
    audits = list(review.blind_audits.all())
    if not audits:
        return None
    audit = next((each for each in reversed(audits) if each.state == State.FINISHED), audits[-1])
    recall = None
    if audit.state == State.FINISHED:
        blind, *adjudicated = audit.results.only("audit", "stage", "figures")
        said, recall = [sentence_of(audit, blind)], blind.figures["recall"] and Interval(*blind.figures["recall"])
        said += [f"After adjudication, which favours the review, {_figures(each)}." for each in adjudicated]
    else:
        said = [f"{audit} {'is unfinished' if audit.state == State.CODING else 'was abandoned'}, and has no result."]
    if len(audits) > 1:
        said.append(f"It is one of {len(audits)} audits drawn.")
    return Latest(audit, " ".join(said), recall)


def sentence_of(audit: BlindAudit, result: AuditResult) -> str:
    stage, confidence = result.get_stage_display().lower(), chosen(audit.confidence)
    return f"In blind audit {audit.number}, {stage}, {_figures(result)}, with {confidence} confidence."


def report_of(audit: BlindAudit) -> Report:
    """While it is unfinished there is no count by stratum: that would tell an auditor where the last document lay."""
    strata, results = list(audit.strata.all()), list(audit.results.all())
    return Report(
        audit=audit,
        auditors=list(audit.queue.members.order_by("username")),
        strata=strata,
        seed=None if audit.state == State.CODING else audit.seed,
        seed_sha256=terms_of(audit)["seed_sha256"],
        size=len(audit.queue.drawn),
        left=0 if results else len(answers.left_to_code(audit)),
        findings=[_finding(audit, result, strata) for result in results],
        disagreements=len(answers.disagreements(audit)) if results else None,
        left_to_adjudicate=len(answers.left_to_adjudicate(audit)) if len(results) == 1 else 0 if results else None,
    )


def listed(audit: BlindAudit, user: User, which: str) -> list[int]:
    """Its "misses", "disagreements" or whole "sample", less what this person now has to code blind in another queue."""
    if not (result := audit.results.first()):
        return []
    numbers = audit.queue.drawn if which == "sample" else answers.disagreements(audit)
    relevant, hidden = set(result.relevant), blind_to(audit.review.matter, user)
    numbers = [number for number in numbers if number not in hidden and (which != "misses" or number in relevant)]
    return numbers if which == "sample" else sorted(numbers, key=lambda number: (number not in relevant, number))


def rows_of(audit: BlindAudit, numbers: list[int]) -> Iterator[Row]:
    if not numbers:
        return
    blind, *adjudicated = audit.results.all()
    said = answers.blind_answers(audit, blind.ledger_position)
    ruled = answers.rulings(audit, adjudicated[0].ledger_position if adjudicated else None)
    strata = {number: stratum for stratum in audit.strata.all() for number in stratum.drawn}
    people: dict[Any, User] = User.objects.in_bulk({each.author for each in (*said.values(), *ruled.values())})
    for some in chunked(numbers, 500):
        for document in documents_numbered(audit.review.matter, some):
            (relevant, auditor), (ruling, judge) = (each.get(document.number, (None, None)) for each in (said, ruled))
            yield Row(document, strata[document.number], people.get(auditor), relevant, people.get(judge), ruling)


def _finding(audit: BlindAudit, result: AuditResult, strata: list[AuditStratum]) -> Finding:
    figures, relevant = result.figures, set(result.relevant)
    recall, precision = (figures[name] and Interval(*figures[name]) for name in ("recall", "precision"))
    lines = [
        Line(stratum, len(relevant.intersection(stratum.drawn)), Interval(*count))
        for stratum, count in zip(strata, figures["relevant"], strict=True)
    ]
    return Finding(result, sentence_of(audit, result), recall, precision, Interval(*figures["missed"]), lines)


def _figures(result: AuditResult) -> str:
    def told(name: str) -> str:
        if not result.figures[name]:
            return "unknown (no sampled document is relevant)"
        share = Interval(*result.figures[name])
        return f"{precisely(share.estimate)} ({between(share)})"

    return f"estimated recall is {told('recall')} and precision {told('precision')}"
