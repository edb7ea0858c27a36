"""Creating reviews and changing their requests."""

import secrets
from itertools import chain, count
from typing import Any

from django.db.models import Q, QuerySet

from apps.coding.fields import RESPONSIVE, add_field
from apps.coding.models import Field
from apps.matters.access import Access, require
from apps.matters.errors import Refusal
from apps.matters.models import Matter, User
from apps.matters.recurring import recurring
from apps.matters.writes import Write, writing
from apps.modeling.core.protocol_names import CAL, NAMES
from apps.modeling.models import CONFIDENCE, MODEL, TARGET, Request, Review, Scope
from apps.modeling.scheduling import call_for_rounds

MAX_REQUEST = 50_000
MAX_BATCH = 10_000
MAX_REASON = 2000
LEAST_GOAL, MOST_GOAL = 0.5, 0.999  # Of a certificate's target, and of its confidence.
MAX_RATE = 10_000_000
SETTINGS = ("name", "batch", "families", "order", "order_argument", "hourly_rate", "currency")


def access_review(access: Access, pk: int) -> Review:
    require(bool(found := _reviews(access.matter.pk, pk)))
    review: Review = found[0]
    review.matter = access.matter
    require(not review.assigned_only or reviews_open_to(access).filter(pk=pk).exists())
    return review


def reviews_open_to(access: Access) -> QuerySet[Review]:
    if access.supervises:
        return access.matter.reviews.all()
    theirs = Review.assignees.through.objects.filter(user=access.user).values("review")
    return access.matter.reviews.filter(Q(assigned_only=False) | Q(pk__in=theirs))


def create_review(
    matter: Matter,
    *,
    name: str,
    request: str,
    guidance: str = "",
    field: Field | None = None,
    batch: int = 1,
    families: bool = True,
    scope: int | None = None,
    order: str = MODEL,
    order_argument: str = "",
    hourly_rate: float | None = None,
    currency: str = "",
    protocol: str = CAL,
    certify: bool = True,
    target: float = TARGET,
    confidence: float = CONFIDENCE,
    complete: bool = False,
    actor: User | None,
) -> Review:
    """`scope` is a saved search's id, or None for every document."""
    # Both are slow to import, and this module is loaded at every start.
    from apps.modeling.orders import make_order
    from apps.modeling.scopes import add_scope, scoping, selection_of

    settings = {"name": name, "batch": batch, "families": families, "order": order, "order_argument": order_argument}
    settings |= {"hourly_rate": hourly_rate, "currency": currency, "seed": secrets.randbits(31)}
    # Random draws would train a model that has been agreed to learn from other documents.
    settings |= {"protocol": protocol, "certify": certify and protocol == CAL}
    settings |= {"target": target, "confidence": confidence}
    if protocol not in NAMES:
        raise Refusal(f"A protocol is one of {', '.join(NAMES)}.")
    check_goal(target=target, confidence=confidence)
    with scoping(matter):
        selection = selection_of(matter, scope)
        make_order(matter, order, order_argument)
        with writing(matter, actor) as write:
            field = field or _unused_field(write, name)
            if not matter.fields.filter(pk=field.pk, kind=Field.Kind.YES_NO, retired=False).exists():
                raise Refusal("A review needs one of this matter's yes/no fields.")
            settings["complete_below"] = write.counters.documents if complete else 0
            review = Review.objects.create(matter=matter, field=field, **settings)
            write.audit("review.created", review=review.pk, field=field.name, **settings)
            _add_version(write, review, request, guidance, Request.Change.WORDING)
            if scope is not None:
                add_scope(write, review, selection, Scope.Cause.CHOSEN)
    return review


def check_goal(**shares: float) -> None:
    for name, share in shares.items():
        if not LEAST_GOAL <= share <= MOST_GOAL:
            raise Refusal(f"The {name} is a share from {LEAST_GOAL} to {MOST_GOAL}, such as 0.8 for 80%.")


def settings_of(review: Review) -> dict[str, Any]:
    return {name: getattr(review, name) for name in SETTINGS}


def change_review(
    review: Review,
    *,
    name: str,
    batch: int,
    families: bool,
    order: str,
    order_argument: str,
    hourly_rate: float | None,
    currency: str,
    actor: User,
) -> None:
    from apps.modeling.orders import make_order
    from apps.modeling.scopes import scoping

    with scoping(review.matter):
        make_order(review.matter, order, order_argument)
        with writing(review.matter, actor) as write:
            review.name, review.batch, review.families = name, batch, families
            review.order, review.order_argument, review.order_trouble = order, order_argument, ""
            review.hourly_rate, review.currency = hourly_rate, currency
            review.save(update_fields=[*SETTINGS, "order_trouble"])
            write.audit("review.changed", review=review.pk, **settings_of(review))
            call_for_rounds(Review.objects.filter(pk=review.pk))  # Decisions may be waiting for the old batch to fill.


def revise_request(review: Review, *, request: str, guidance: str | None = None, change: str, actor: User) -> Request:
    with writing(review.matter, actor) as write:
        review.refresh_from_db(fields=["request_version"])
        current = review.request
        guidance = current.guidance if guidance is None else guidance
        # Also stops a form that is sent twice from putting decisions in doubt twice.
        if (request, guidance) == (current.text, current.guidance) and change in (
            current.change,
            Request.Change.WORDING,
        ):
            raise Refusal("The request and its guidance are unchanged.")
        return _add_version(write, review, request, guidance, change)


def refuse_if_reviewed(field: Field) -> None:
    if review := field.reviews.first():
        raise Refusal(f"{field} cannot be retired: the review {review.name!r} codes it.")


def _add_version(write: Write, review: Review, text: str, guidance: str, change: str) -> Request:
    review.request_version += 1
    review.save(update_fields=["request_version"])
    request = review.requests.create(
        version=review.request_version,
        text=text,
        guidance=guidance,
        change=change,
        ledger_position=write.counters.ledger,
        created_by=write.actor,
    )
    write.audit("request.set", review=review.pk, version=request.version, change=change, text=text, guidance=guidance)
    call_for_rounds(Review.objects.filter(pk=review.pk))
    return request


def _unused_field(write: Write, name: str) -> Field:
    """Two requests must not share a field by accident: each one's decisions would train the other's model."""
    fields = write.matter.fields
    if free := fields.filter(name=RESPONSIVE, kind=Field.Kind.YES_NO, retired=False, reviews=None).first():
        return free
    taken = {field.name.casefold() for field in fields.all()}
    names = chain([name[:90]], (f"{name[:90]} {suffix}" for suffix in count(2)))
    return add_field(write, name=next(n for n in names if n.casefold() not in taken), kind=Field.Kind.YES_NO)


@recurring
def _reviews(matter: int, pk: int) -> QuerySet[Review]:
    return Review.objects.select_related("field").filter(matter=matter, pk=pk)
