"""Choosing a review's protocol, and its settings."""

from typing import Any

from django.db.models import Q

from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import ACTIVE
from apps.matters.models import User
from apps.matters.writes import Write, writing
from apps.modeling.models import Review
from apps.modeling.scheduling import call_for_rounds
from apps.protocols.core.protocol import CAL, SAL, SIMILARITY, SPL
from apps.protocols.state import JOB, protocol_of
from apps.queues.leases import CLOSED, LEASED, assignments
from apps.queues.models import Queue
from apps.validation.certificates.beginning import note_change

TRAINING = ("round_size", "rounds", "tolerance", "patience", "target")
OPTIONS = {CAL: ("mix",), SAL: ("mix", *TRAINING), SPL: ("by_hand", *TRAINING), SIMILARITY: ("round_size",)}


def has_begun(review: Review) -> bool:
    """Decisions that were made on its field elsewhere, such as imported ones, do not count: they may be its seeds."""
    own = Q(queue=review.queue) | Q(queue__startswith=f"{review.queue}/")
    return review.training_rounds.exists() or review.field.decisions.filter(own).exists()


def choose_protocol(review: Review, *, kind: str | None = None, actor: User, **options: Any) -> None:
    """An option that is left out stays as it is, unless the kind changes. None gives it its usual value."""
    with writing(review.matter, actor) as write:
        check_free(review)
        before, kind = protocol_of(review), kind or review.protocol
        if kind not in OPTIONS:
            raise Refusal(f"A protocol is one of {', '.join(OPTIONS)}.")
        if strangers := [name for name, value in options.items() if value and name not in OPTIONS[kind]]:
            raise Refusal(f"{kind.upper()} has no setting {strangers[0]}.")
        options = (review.protocol_options if kind == before.kind else {}) | options
        review.protocol = kind
        review.protocol_options = {
            name: value for name, value in options.items() if name in OPTIONS[kind] and value is not None
        }
        try:
            after = protocol_of(review)
        except ValueError as error:
            raise Refusal(str(error)) from error
        if (after.kind, after.by_hand) != (before.kind, before.by_hand) and has_begun(review):
            raise Conflict(
                "This review has begun, so its protocol is settled. To go on under another, "
                f"start a new review of {review.field}: it takes over the decisions."
            )
        if after.kind != before.kind:
            review.certify = after.kind == CAL
            note_change(review)
            recall_leases(write, review)
        review.save(update_fields=["protocol", "protocol_options", "certify"])
        write.audit("protocol.set", review=review.pk, protocol=kind, certify=review.certify, **review.protocol_options)
        call_for_rounds(Review.objects.filter(pk=review.pk))


def check_free(review: Review) -> None:
    """In a write, before any step."""
    review.refresh_from_db()
    if review.closed_at:
        raise Conflict("This review is closed. Reopen it first.")
    if review.matter.jobs.filter(kind=JOB, arguments__review=review.pk, state__in=ACTIVE).exists():
        raise Conflict("The last step is still running. Try again in a moment.")


def recall_leases(write: Write, review: Review) -> None:
    """The ranked queue is about to serve something else. A decision that is on its way is still kept."""
    if count := assignments(review).filter(review=review, queue=Queue.RANKED, state=LEASED).update(state=CLOSED):
        write.audit("leases.released", review=review.pk, count=count)
