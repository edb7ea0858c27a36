"""What the auditors and the adjudicators of an audit have said, read from the ledger."""

from dataclasses import asdict
from typing import Any, NamedTuple

import orjson
from django.db.models import QuerySet

from apps.coding.models import Decision, Level
from apps.documents.viewing import numbers_for_review
from apps.validation.core.audit import Count, figures_of
from apps.validation.models import AuditResult, AuditStratum, BlindAudit

Stage = AuditResult.Stage


class Answer(NamedTuple):
    relevant: bool
    author: int | None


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
    if stage == Stage.BLIND:
        answers = latest = blind_answers(audit, position)
    else:
        latest = rulings(audit, position)
        answers = blind_answers(audit, audit.results.get(stage=Stage.BLIND).ledger_position) | latest
    relevant = {number for number, answer in answers.items() if answer.relevant}
    counts = [Count(s.frame_size, len(s.drawn), len(relevant.intersection(s.drawn))) for s in audit.strata.all()]
    before = _between(audit, 0, audit.queue.ledger_position if stage == Stage.BLIND else position)
    read = before.filter(author__in={answer.author for answer in latest.values()}, how=Decision.How.READ)
    read = read.exclude(level=Level.ADJUDICATION, position__gt=audit.queue.ledger_position)
    known = set(read.values_list("number", "author"))
    return {
        "relevant": sorted(relevant),
        "unjudged": sorted(set(audit.queue.drawn) - set(answers)),
        "own_work": sum((number, answer.author) in known for number, answer in latest.items()),
        "figures": orjson.loads(orjson.dumps(asdict(figures_of(counts, audit.confidence)), default=list)),
    }


def _between(audit: BlindAudit, after: int, until: int | None) -> QuerySet[Decision]:
    decisions = audit.review.matter.decisions.filter(field=audit.review.field_id, position__gt=after)
    return decisions if until is None else decisions.filter(position__lte=until)


def _standing(decisions: QuerySet[Decision]) -> dict[int, Answer]:
    made = list(decisions.order_by("position").values_list("position", "undoes", "number", "value", "author"))
    undone = {row[1] for row in made}
    return {n: Answer(value, by) for position, _, n, value, by in made if value is not None and position not in undone}


def _waiting(audit: BlindAudit, numbers: list[int], answers: dict[int, Answer]) -> list[int]:
    live = numbers_for_review(audit.review.matter)
    return [number for number in numbers if number in live and number not in answers]
