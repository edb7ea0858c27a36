"""What a reviewer does in a review's queue."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from django.db import transaction

from apps.coding import decisions
from apps.coding.models import Decision
from apps.documents.models import Document
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.queues.leases import CLOSED, assignments, hand_back
from apps.queues.models import Briefing, SideQueue


def decide(
    review: Review,
    document: Document,
    user: User,
    *,
    relevant: bool,
    key: str,
    values: Mapping[str, Any] = MappingProxyType({}),
    seen: Mapping[str, Any] | None = None,
    request_version: int | None = None,
    side: SideQueue | None = None,
) -> list[Decision]:
    """No lease is needed: a decision that arrives after its lease has expired is still kept."""
    if review.field.name.casefold() in map(str.casefold, values):
        raise Refusal(f"{review.field} is this review's own field: give it as `relevant`.")
    origin = decisions.Origin(review.queue, _known_version(review, request_version or review.request_version))
    if side and side.is_list:
        if document.number not in side.drawn:
            raise Refusal(f"{document} is not in this queue.")
        if side.changes_nothing and values:
            raise Refusal(f"A blind re-review codes {review.field} alone.")
        # A retry of a decision that was saved in time is still answered.
        if side.closed_at and not review.matter.decisions.filter(author=user, queue=side.ledger_name, key=key).exists():
            _refuse_if_closed(side)
        origin = replace(origin, queue=side.ledger_name, level=side.level, purpose=side.purpose)
    values = {review.field.name: relevant, **values}
    with transaction.atomic() if side else nullcontext():
        made = decisions.code_document(review.matter, document, values, key=key, origin=origin, actor=user, seen=seen)
        if side and side.reads_again:  # Its decision may not be the one in force, which is what ends other leases.
            assignments(review, side).filter(number=document.number).update(state=CLOSED)
    return made


def undo(review: Review, user: User, *, key: str, side: SideQueue | None = None) -> None:
    """Take back a decision, and put its document at the front of the queue."""
    if side:
        _refuse_if_closed(side)
    with writing(review.matter, user) as write:
        number = decisions.undo(write, queue=side.ledger_name if side and side.is_list else review.queue, key=key)
        if number is not None:
            hand_back(write, review, user, number, side=side)


def confirm_request(review: Review, user: User, *, version: int) -> None:
    with writing(review.matter, user) as write:
        if _known_version(review, version) > confirmed_version(review, user):
            Briefing.objects.update_or_create(review=review, user=user, defaults={"version": version})
            write.audit("request.read", review=review.pk, version=version)


def confirmed_version(review: Review, user: User) -> int:
    return review.briefings.filter(user=user).values_list("version", flat=True).first() or 0


def _refuse_if_closed(side: SideQueue) -> None:
    """The right to overrule others ends with the queue that gave it, and so does the blindness of an answer."""
    if side.closed_at and side.reads_again:
        raise Conflict(f"{side.title} is closed.")


def _known_version(review: Review, version: int) -> int:
    if version > review.request_version:
        raise Refusal(f"The request has no version {version}.")
    return version
