"""For `verify`: draws each audit again, and works out its results again from the ledger."""

from collections.abc import Iterator

from apps.documents.sets import stored_set
from apps.matters.models import Matter
from apps.validation.audits.answers import result_at
from apps.validation.audits.auditing import terms_of
from apps.validation.core.audit import draw_strata, shuffled
from apps.validation.models import AuditResult, BlindAudit


def audit_faults(matter: Matter) -> Iterator[str]:
    entries = matter.audit_entries.filter(event__in=["blind_audit.drawn", "blind_audit.result"])
    logged = {(d["review"], d["audit"], d.get("stage")): d for d in (entry.details for entry in entries)}
    for audit in BlindAudit.objects.filter(review__matter=matter).select_related("review__matter", "queue"):
        name, terms = f"{audit} of {audit.review}", terms_of(audit)
        entry = logged.pop((audit.review_id, audit.number, None), {})
        as_logged = all(entry.get(term) == value for term, value in terms.items())
        if not as_logged:
            yield f"{name} does not have the seed, frames and sizes that the audit log recorded."
        elif not _redraws(audit):
            yield f"{name} does not hold the documents that its seed draws from its frames."
        for result in audit.results.all():
            position = logged.pop((audit.review_id, audit.number, result.stage), {}).get("ledger_position")
            if position != result.ledger_position or (as_logged and not _follows(result)):
                yield f"The result of {name} {result.get_stage_display().lower()} does not follow from the ledger."
    for review, number, stage in logged:
        yield f"{'A result of audit' if stage else 'Audit'} {number} of review {review} was deleted."


def _redraws(audit: BlindAudit) -> bool:
    strata = list(audit.strata.all())
    try:
        frames = [stored_set(stratum.frame_id) for stratum in strata]
    except ValueError:
        return False
    samples = draw_strata(audit.seed, frames, [len(stratum.drawn) for stratum in strata])
    return samples == [stratum.drawn for stratum in strata] and shuffled(audit.seed, samples) == audit.queue.drawn


def _follows(result: AuditResult) -> bool:
    try:
        again = result_at(result.audit, result.stage, result.ledger_position)
    except AuditResult.DoesNotExist:
        return False
    return all(getattr(result, name) == value for name, value in again.items())
