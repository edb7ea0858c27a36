"""What the auditors and the adjudicators of an audit have said, read from the ledger."""

from dataclasses import asdict
from typing import Any

import orjson
from django.db.models import QuerySet

from apps.coding.models import Decision, Level
from apps.documents.numbers import numbers_for_review
from apps.validation.core.audit import Answer, Count, answers_among, figures_of, judgment_of
from apps.validation.decisions import made_on, rows_of
from apps.validation.models import AuditResult, AuditStratum, BlindAudit

Stage = AuditResult.Stage


def blind_answers(audit: BlindAudit, until: int | None = None) -> dict[int, Answer]:
    return _standing(_between(audit, audit.queue.ledger_position, until).filter(queue=audit.queue.ledger_name))


def rulings(audit: BlindAudit, until: int | None = None) -> dict[int, Answer]:
    """On its disagreements, since it was finished, in whichever queue."""
    made = _between(audit, audit.results.get(stage=Stage.BLIND).ledger_position, until)
    standing = _standing(made.filter(level=Level.ADJUDICATION).exclude(purpose=Decision.Purpose.BLIND))
    return {number: standing[number] for number in disagreements(audit) if number in standing}


def disagreements(audit: BlindAudit) -> list[int]:
    """Misses, and documents coded relevant that an auditor rejected. In the queue's order, which mixes the two."""
    result = audit.results.get(stage=Stage.BLIND)
    coded_relevant = audit.strata.get(kind=AuditStratum.Kind.RELEVANT).drawn
    differing = (set(result.relevant) ^ set(coded_relevant)) - set(result.unjudged)
    return [number for number in audit.queue.drawn if number in differing]


def left_to_code(audit: BlindAudit) -> list[int]:
    return _waiting(audit, audit.queue.drawn, blind_answers(audit))


def left_to_adjudicate(audit: BlindAudit) -> list[int]:
    return _waiting(audit, disagreements(audit), rulings(audit))


def result_at(audit: BlindAudit, stage: str, position: int) -> dict[str, Any]:
    """The fields of an AuditResult, from the decisions up to this place in the ledger."""
    blind = stage == Stage.BLIND
    answers, own_work = judgment_of(
        made_on(audit.review.field_id, audit.queue.drawn),
        audit.strata.get(kind=AuditStratum.Kind.RELEVANT).drawn,
        queue=audit.queue.ledger_name,
        drawn_at=audit.queue.ledger_position,
        finished_at=position if blind else audit.results.get(stage=Stage.BLIND).ledger_position,
        adjudicated_at=None if blind else position,
    )
    relevant = {number for number, answer in answers.items() if answer.relevant}
    counts = [Count(s.frame_size, len(s.drawn), len(relevant.intersection(s.drawn))) for s in audit.strata.all()]
    return {
        "relevant": sorted(relevant),
        "unjudged": sorted(set(audit.queue.drawn) - set(answers)),
        "own_work": own_work,
        "figures": orjson.loads(orjson.dumps(asdict(figures_of(counts, audit.confidence)), default=list)),
    }


def _between(audit: BlindAudit, after: int, until: int | None) -> QuerySet[Decision]:
    decisions = audit.review.matter.decisions.filter(field=audit.review.field_id, position__gt=after)
    return decisions if until is None else decisions.filter(position__lte=until)


def _standing(decisions: QuerySet[Decision]) -> dict[int, Answer]:
    return answers_among(rows_of(decisions))


def _waiting(audit: BlindAudit, numbers: list[int], answers: dict[int, Answer]) -> list[int]:
    live = numbers_for_review(audit.review.matter)
    return [number for number in numbers if number in live and number not in answers]
