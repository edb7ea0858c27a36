"""Closing a review, which freezes its figures and reveals its seeds, and reopening it."""

from django.utils import timezone

from apps.matters.errors import Conflict
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.queues.leases import CLOSED, LEASED, assignments
from apps.queues.models import Queue
from apps.validation.certificates.beginning import add_seed, begin_if_due, note_change, seal_of
from apps.validation.certificates.reading import catch_up
from apps.validation.certificates.standing import frozen, live_status
from apps.validation.certificates.terms import terms_of
from apps.validation.models import Seed


def close_review(review: Review, *, actor: User) -> None:
    """Its own queues then serve nothing. Side queues go on, and a decision that comes late is still kept."""
    catch_up(review, begin_if_due(review))  # So that there is little to read under the lock.
    with writing(review.matter, actor) as write:
        review.refresh_from_db()
        if review.closed_at:
            raise Conflict("This review is closed already.")
        status, review.closed_at = live_status(review, terms_of(review)), timezone.now()
        review.save(update_fields=["closed_at"])
        record = {"ledger_position": status.ledger_position}
        review.closings.create(figures=frozen(status), closed_by=actor, closed_at=review.closed_at, **record)
        assignments(review).filter(review=review, queue__in=Queue.values, state=LEASED).update(state=CLOSED)
        secret = Seed.objects.filter(certificate__review=review, revealed_at=None)
        seeds = list(secret.values_list("secret", flat=True))
        secret.update(revealed_at=review.closed_at)
        certificate = review.certificates.last()
        figures = {name: getattr(status, name) for name in ("found", "read", "most_relevant", "bound", "may_stop")}
        seal = seal_of(certificate) if certificate else {}
        write.audit("review.closed", review=review.pk, seeds=seeds, **record, **figures, **seal)
        note_change(review)


def reopen_review(review: Review, *, actor: User) -> None:
    """The certificate goes on, with a new seed."""
    with writing(review.matter, actor) as write:
        review.refresh_from_db()
        if not review.closed_at:
            raise Conflict("This review is not closed.")
        review.closed_at = None
        review.save(update_fields=["closed_at"])
        review.closings.filter(reopened_at=None).update(reopened_at=timezone.now())
        write.audit("review.reopened", review=review.pk)
        if certificate := review.certificates.last():
            add_seed(write, certificate)
        note_change(review)
