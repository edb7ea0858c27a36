"""Drawing a blind audit, and each step from there to its results."""

from collections.abc import Collection, Mapping
from importlib import import_module
from types import MappingProxyType
from typing import Any

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pyroaring import AbstractBitMap

from apps.coding.models import Decision
from apps.documents.core.bitmaps import bitmap_of
from apps.documents.numbers import numbers_for_review
from apps.documents.sets import store_set
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import Write, writing
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.modeling.scopes import within_scope
from apps.queues.assigning import refuse_if_left_out
from apps.queues.leases import CLOSED, LEASED, assignments
from apps.queues.side_queues import close_side_queue, open_side_queue
from apps.validation.audits import answers
from apps.validation.audits.adjudication import adjudicate
from apps.validation.certificates.reading import vouched_for
from apps.validation.core.audit import STRATA, draw_strata, shuffled
from apps.validation.core.drawing import new_seed, sealed
from apps.validation.models import AuditResult, BlindAudit

SIZES = MappingProxyType({"relevant": 500, "not_relevant": 500, "unread": 2000})
MAX_SIZE = 10_000
MAX_REASON = 1000

State, Stage = BlindAudit.State, AuditResult.Stage


def access_audit(review: Review, number: int) -> BlindAudit:
    return get_object_or_404(review.blind_audits, number=number)


def people_of(matter: Matter) -> QuerySet[User]:
    members = matter.staff.values("user")
    return User.objects.filter(Q(pk__in=members) | Q(is_superuser=True), is_active=True).order_by("username")


def frames_of(review: Review) -> list[AbstractBitMap]:
    """What would be produced, however it was coded; what a person read and rejected; and the rest of the scope."""
    rows, documents = judgments_of(review).rows, within_scope(review, numbers_for_review(review.matter))
    relevant = documents & bitmap_of(rows["number"][rows["relevant"]])
    read = bitmap_of(rows["number"][rows["first_read"] > 0]) | vouched_for(review)[0]
    rejected = (documents & read) - relevant
    return [relevant, rejected, documents - relevant - rejected]


def draw_audit(
    review: Review,
    *,
    auditors: Collection[User],
    sizes: Mapping[str, int] = SIZES,
    confidence: float = 0.95,
    actor: User,
) -> BlindAudit:
    """A stratum with no more documents than its size is taken whole."""
    if not all(1 <= sizes[name] <= MAX_SIZE for name in STRATA):
        raise Refusal(f"Draw from 1 to {MAX_SIZE:,} documents from each stratum.")
    if not 0.5 <= confidence <= 0.999:
        raise Refusal("The confidence is from 50% to 99.9%.")
    _check_auditors(auditors)
    # Catching up is slow in a new process, so it is done before the lock is taken.
    frames_of(review)
    with writing(review.matter, actor) as write:
        review.refresh_from_db(fields=["scope_version", "scope_set", "request_version"])
        if unfinished := review.blind_audits.filter(state=State.CODING).first():
            raise Conflict(f"{unfinished} is unfinished. Finish it or abandon it first.")
        frames, seed, number = frames_of(review), new_seed(), review.blind_audits.count() + 1
        if not frames[0]:
            raise Refusal("Nothing in scope is coded relevant yet, so there is no recall or precision to audit.")
        samples = draw_strata(seed, frames, [sizes[name] for name in STRATA])
        queue = open_side_queue(
            write,
            review,
            name=f"Audit {number}",
            numbers=shuffled(seed, samples),
            purpose=Decision.Purpose.BLIND,
            scoped=False,
            members=auditors,
        )
        terms = {"seed": seed, "confidence": confidence, "request_version": review.request_version}
        audit = review.blind_audits.create(number=number, queue=queue, drawn_by=actor, **terms)
        for kind, frame, drawn in zip(STRATA, frames, samples, strict=True):
            audit.strata.create(kind=kind, frame_id=store_set(review.matter, frame), frame_size=len(frame), drawn=drawn)
        _log(write, audit, "drawn", **terms_of(audit))
    return audit


def terms_of(audit: BlindAudit) -> dict[str, Any]:
    """What the audit log fixes at the draw. Supervisors read the log and may be auditors, so it has the seed's hash."""
    return {
        "seed_sha256": sealed(audit.seed),
        "confidence": audit.confidence,
        "strata": [[each.kind, each.frame_id, each.frame_size, len(each.drawn)] for each in audit.strata.all()],
    }


def change_auditors(audit: BlindAudit, *, auditors: Collection[User], actor: User) -> None:
    """The answers of those who leave still count."""
    _check_auditors(auditors)
    with writing(audit.review.matter, actor) as write:
        _require(audit, State.CODING)
        refuse_if_left_out(audit.review, auditors)
        audit.queue.members.set(auditors)
        held = assignments(audit.review, audit.queue).filter(state=LEASED)
        held.exclude(holder__in=auditors).update(state=CLOSED)
        _log(write, audit, "auditors_changed", auditors=sorted(each.username for each in auditors))


def abandon_audit(audit: BlindAudit, *, reason: str, actor: User) -> None:
    if not 0 < len(reason := reason.strip()) <= MAX_REASON:
        raise Refusal(f"Give the reason, in up to {MAX_REASON:,} characters. It stays on record.")
    with writing(audit.review.matter, actor) as write:
        _require(audit, State.CODING)
        if not (left := len(answers.left_to_code(audit))):
            raise Conflict(f"{audit} is fully coded, so it has a result. Finish it.")
        audit.reason = reason
        _end(write, audit, State.ABANDONED)
        _log(write, audit, "abandoned", seed=audit.seed, reason=reason, left=left)


def finish_audit(audit: BlindAudit, *, actor: User) -> AuditResult:
    _load_statistics()
    with writing(audit.review.matter, actor) as write:
        _require(audit, State.CODING)
        if left := len(answers.left_to_code(audit)):
            raise Conflict(f"{audit} has no result until every document is coded. Left to code: {left:,}.")
        _end(write, audit, State.FINISHED)
        return _record(write, audit, Stage.BLIND)


def send_to_adjudication(audit: BlindAudit, *, adjudicators: Collection[User] = (), actor: User) -> None:
    """To supervisors, unless people are named. Sent again, what is not settled yet passes to the new people."""
    with writing(audit.review.matter, actor) as write:
        _require_unadjudicated(audit)
        if audit.adjudication:
            close_side_queue(write, audit.adjudication)
        name, numbers = f"Adjudication of audit {audit.number}", answers.left_to_adjudicate(audit)
        audit.adjudication = adjudicate(write, audit.review, numbers, name=name, members=adjudicators)
        audit.save(update_fields=["adjudication"])
        _log(write, audit, "sent_to_adjudication", queue=audit.adjudication.key)


def finish_adjudication(audit: BlindAudit, *, actor: User) -> AuditResult:
    _load_statistics()
    with writing(audit.review.matter, actor) as write:
        _require_unadjudicated(audit)
        if not answers.disagreements(audit):
            raise Refusal("The auditors agree with the review on every document, so there is nothing to adjudicate.")
        if left := len(answers.left_to_adjudicate(audit)):
            raise Conflict(f"There is no result until every disagreement is settled. Left to adjudicate: {left:,}.")
        if audit.adjudication:
            close_side_queue(write, audit.adjudication)
        return _record(write, audit, Stage.ADJUDICATED)


def _record(write: Write, audit: BlindAudit, stage: str) -> AuditResult:
    found = answers.result_at(audit, stage, write.counters.ledger)
    _log(write, audit, "result", seed=audit.seed, stage=stage, ledger_position=write.counters.ledger)
    return audit.results.create(stage=stage, ledger_position=write.counters.ledger, **found)


def _end(write: Write, audit: BlindAudit, state: str) -> None:
    close_side_queue(write, audit.queue)
    audit.state, audit.ended_by, audit.ended_at = state, write.actor, timezone.now()
    audit.save(update_fields=["state", "ended_by", "ended_at", "reason"])


def _require(audit: BlindAudit, state: str) -> None:
    audit.refresh_from_db(fields=["state", "adjudication"])
    if audit.state != state:
        raise Conflict(f"{audit} is {audit.get_state_display().lower()}.")


def _require_unadjudicated(audit: BlindAudit) -> None:
    _require(audit, State.FINISHED)
    if audit.results.filter(stage=Stage.ADJUDICATED).exists():
        raise Conflict(f"{audit} has been adjudicated already.")


def _check_auditors(auditors: Collection[User]) -> None:
    if not auditors:
        raise Refusal("Name at least one auditor.")


def _load_statistics() -> None:
    """Half a second in a new process, which reviewers should not spend waiting for the lock."""
    import_module("scipy.stats")


def _log(write: Write, audit: BlindAudit, event: str, **details: Any) -> None:
    write.audit(f"blind_audit.{event}", review=audit.review_id, audit=audit.number, **details)
