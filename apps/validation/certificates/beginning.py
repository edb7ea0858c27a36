"""Beginning a certificate, which ends the one before."""

import hashlib
import json

from django.db.models import F
from django.utils import timezone

from apps.documents.sets import store_set
from apps.matters.writes import Write, writing
from apps.modeling.models import Review
from apps.validation.certificates.standing import frozen, last_status
from apps.validation.certificates.terms import Terms, terms_of
from apps.validation.core.drawing import new_seed
from apps.validation.models import Certificate

SEALED = ("turn", "number", "ledger_position", "vouchings", "frame", "pilot")


def begin_if_due(review: Review) -> Terms:
    """Returns the terms in force. They have a certificate, unless the scope is empty or the review is closed or off."""
    terms = terms_of(review)
    if terms.certificate or not terms.scope:
        return terms
    ending = terms.latest and last_status(review, terms.latest)  # It may be slow, so it comes before the lock.
    with writing(review.matter, None) as write:
        review.refresh_from_db()
        latest, terms = terms.latest, terms_of(review)
        if terms.certificate or not terms.scope or terms.latest != latest or review.closed_at or not review.certify:
            return terms
        certificate = terms.latest or Certificate(review=review, number=1, cause=Certificate.Cause.FIRST)
        # One from which nothing was drawn has shown nobody a bound, so it is taken over rather than counted.
        if latest and ending and latest.draws.exists():
            latest.ended_at, latest.figures = timezone.now(), frozen(ending)
            latest.save(update_fields=["ended_at", "figures"])
            write.audit("certificate.ended", review=review.pk, bound=ending.bound, **seal_of(latest))
            same = latest.request_version == terms.request_version
            cause = Certificate.Cause.SCOPE if same else Certificate.Cause.REQUEST
            certificate = Certificate(review=review, number=latest.number + 1, cause=cause)
        scope = {"scope_id": store_set(review.matter, terms.scope), "request_version": terms.request_version}
        record = {"target": review.target, "confidence": review.confidence, **scope}
        vars(certificate).update(record, begun_at=timezone.now())
        certificate.save()
        write.audit("certificate.begun", review=review.pk, certificate=certificate.number, **record)
        if not certificate.seeds.exists():
            add_seed(write, certificate)
        note_change(review)
    return Terms(terms.scope, terms.request_version, terms.complete, certificate)


def add_seed(write: Write, certificate: Certificate) -> None:
    seed = certificate.seeds.create(first_turn=certificate.draws.count() + 1, secret=new_seed())
    record = {"certificate": certificate.number, "first_turn": seed.first_turn, "sha256": seed.sha256}
    write.audit("certificate.seeded", review=certificate.review_id, **record)


def seal_of(certificate: Certificate, count: int | None = None) -> dict[str, int | str]:
    """For the audit log. Draws have no entries of their own, which would show whose documents include one."""
    draws = list(certificate.draws.order_by("turn").values_list(*SEALED)[:count])
    digest = hashlib.sha256(json.dumps(draws).encode()).hexdigest()
    return {"certificate": certificate.number, "draws": len(draws), "digest": digest}


def note_change(review: Review) -> None:
    """In the write that makes it. No process then draws by a plan from before."""
    Review.objects.filter(pk=review.pk).update(certificate_changes=F("certificate_changes") + 1)
    review.refresh_from_db(fields=["certificate_changes"])
