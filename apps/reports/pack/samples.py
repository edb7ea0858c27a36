"""Samples, blind audits and second reviews as a pack has them. Of an unfinished one, only its design goes in."""

from datetime import datetime

from apps.documents.sets import stored_set
from apps.matters.models import Matter
from apps.modeling.models import Review
from apps.queues.side_queues import answers_in
from apps.reports.core.pack import tables
from apps.reports.core.pack.material import WorkProduct
from apps.reports.core.pack.tables import ABANDONED, FINISHED, UNFINISHED, WITHDRAWN
from apps.reports.pack.draft import Draft
from apps.validation.agreement.coders import SECOND_REVIEWS, rechecks_of
from apps.validation.models import AuditResult, BlindAudit, Sample

ABANDONING = "Why it was abandoned"


def add_samples(draft: Draft, review: Review) -> None:
    pack, parent = draft.pack, draft.subject(review)
    for place, sample in enumerate(review.samples.select_related("queue"), 1):
        subject = f"{parent}/sample {place}"
        record = tables.Sample(
            subject=subject,
            review=parent,
            kind=sample.kind,
            state=FINISHED if sample.counts else ABANDONED if sample.ended_at else UNFINISHED,
            drawn_on=draft.day(sample.created_at),
            confidence=sample.confidence,
            size=sample.size,
            frame_size=sample.frame_size,
            seed_agreed=sample.seed_agreed,
            request_version=sample.request_version,
            ledger_position=sample.ledger_position,
            vouchings=_vouchings(review, sample.created_at),
        )
        draft.quote(WorkProduct.QUERIES, subject, "The query", sample.reading)
        if not sample.ended_at:
            pack.samples.append(record)
            draft.queues[sample.queue.ledger_name] = parent  # What is coded so far must not stand out.
            if not sample.seed_agreed:  # A seed that people chose could be guessed from its hash.
                draft.seed(subject, sample.seed, secret=True)
            continue
        record = record._replace(
            end_position=_end_position(draft.matter, sample),
            frame=stored_set(sample.frame_id),
            counted_frame=stored_set(sample.counted_frame_id) if sample.counted_frame_id else None,
            read_before=stored_set(sample.read_id),
            relevant_before=stored_set(sample.read_relevant_id),
        )
        pack.samples.append(record)
        draft.queues[sample.queue.ledger_name] = subject
        draft.seed(subject, sample.seed, secret=False)
        draft.quote(WorkProduct.REASONS, subject, ABANDONING, sample.reason)
        answers = {number: (relevant, source) for number, relevant, source in sample.answers or []}
        for turn, number in enumerate(sample.queue.drawn, 1):
            answer, source = answers.get(number, (None, WITHDRAWN if sample.counts else ""))
            pack.sampled.append(tables.Sampled(subject, turn, number, answer=answer, source=source))
        _add_looks(draft, subject, sample)


def add_audits(draft: Draft, review: Review) -> None:
    pack, parent = draft.pack, draft.subject(review)
    for audit in review.blind_audits.select_related("queue"):
        subject, ended = f"{parent}/audit {audit.number}", audit.state != BlindAudit.State.CODING
        results = {result.stage: result for result in audit.results.all()}
        blind, adjudicated = (results.get(stage) for stage in AuditResult.Stage.values)
        record = tables.Audit(
            subject=subject,
            review=parent,
            state=audit.state if ended else UNFINISHED,
            drawn_on=draft.day(audit.drawn_at),
            confidence=audit.confidence,
            request_version=audit.request_version,
            ledger_position=audit.queue.ledger_position,
            vouchings=_vouchings(review, audit.drawn_at),
            end_position=blind.ledger_position if blind else draft.counters.ledger if ended else None,
            adjudicated_position=adjudicated.ledger_position if adjudicated else None,
        )
        pack.audits.append(record)
        draft.seed(subject, audit.seed, secret=not ended)
        draft.quote(WorkProduct.REASONS, subject, ABANDONING, audit.reason)
        strata = list(audit.strata.all())
        for each in strata:
            frame = stored_set(each.frame_id) if ended else None
            pack.strata.append(tables.Stratum(subject, each.kind, len(each.drawn), each.frame_size, frame))
        if ended:
            draft.queues[audit.queue.ledger_name] = subject
            said = _judged(audit, blind) if blind else answers_in(review, audit.queue)
            ruled = _judged(audit, adjudicated) if adjudicated else {}
            drawn = enumerate(((each.kind, number) for each in strata for number in each.drawn), 1)
            pack.sampled += [
                tables.Sampled(subject, turn, number, kind, said.get(number), adjudicated=ruled.get(number))
                for turn, (kind, number) in drawn
            ]


def add_second_reviews(draft: Draft, review: Review) -> None:
    pack, parent = draft.pack, draft.subject(review)
    rechecks = rechecks_of(review).filter(kind__in=SECOND_REVIEWS).select_related("queue").order_by("pk")
    for place, recheck in enumerate(rechecks, 1):
        subject, queue = f"{parent}/second review {place}", recheck.queue
        whole = len(answers_in(review, queue)) == len(queue.drawn)
        ended = bool(queue.closed_at or (whole and recheck.frame_id))
        state = UNFINISHED if not ended else FINISHED if whole else ABANDONED
        frame = stored_set(recheck.frame_id) if ended and recheck.frame_id else None
        sent = (draft.day(queue.created_at), len(queue.drawn), recheck.percent)
        pack.second_reviews.append(tables.SecondReview(subject, parent, state, *sent, frame))
        draft.seed(subject, recheck.seed, secret=not ended)
        if ended:
            draft.queues[queue.ledger_name] = subject
            pack.sampled += [tables.Sampled(subject, turn, number) for turn, number in enumerate(queue.drawn, 1)]


def _add_looks(draft: Draft, subject: str, sample: Sample) -> None:
    for place, look in enumerate(sample.looks.all(), 1):
        scores = zip((number for number, *_ in sample.answers or []), look.scores, strict=True)
        below = {number: score for number, score in scores if score is not None}
        for depth, least, documents in look.cut_offs:
            entering = tuple(sorted(number for number, score in below.items() if score >= least))
            below = {number: score for number, score in below.items() if score < least}
            row = tables.Look(subject, place, depth, depth == sample.depth, look.trained_on, documents, entering)
            draft.pack.looks.append(row)


def _judged(audit: BlindAudit, result: AuditResult) -> dict[int, bool]:
    relevant = set(result.relevant)
    return {number: number in relevant for number in set(audit.queue.drawn) - set(result.unjudged)}


def _vouchings(review: Review, before: datetime) -> int:
    return review.vouchings.filter(created_at__lt=before).count()


def _end_position(matter: Matter, sample: Sample) -> int:
    """Of the last decision before it ended, which the audit log tells."""
    entries = matter.audit_entries.order_by("-position")
    endings = entries.filter(event__in=["sample.finished", "sample.abandoned"])
    ended = next((entry.position for entry in endings if entry.details["sample"] == sample.pk), 0)
    last = entries.filter(position__lt=ended, event__startswith="decisions.").first()
    return last.details["ledger"][1] if last else 0
