"""Sending coded documents to a second reviewer or team, blind: a sample, or a standing share."""

from typing import Any

import numpy as np
from pyroaring import BitMap

from apps.coding.models import Decision
from apps.documents.core.bitmaps import bitmap_of
from apps.documents.sets import store_set
from apps.matters.errors import Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.queues.side_queues import extend_side_queue, open_side_queue
from apps.validation.agreement.coders import (
    FIRST,
    MODEL,
    SECOND_REVIEWS,
    Coder,
    calls_of,
    coder_named,
    coders_of,
    readings_by,
    rechecks_of,
)
from apps.validation.agreement.readings import ledger_position
from apps.validation.agreement.recipients import ANYONE, Recipients, new_to_someone, recipients_named
from apps.validation.core.drawing import draw_sample, new_seed, sealed
from apps.validation.core.shares import share_of
from apps.validation.models import Recheck


def send_sample(review: Review, *, size: int, of: str = FIRST, to: str = ANYONE, actor: User) -> Recheck:
    """A simple random sample of what `of` has coded, or all of it if that is no more than `size`."""
    coder, recipients = coder_named(coders_of(review), of), recipients_named(review.matter, to)
    if coder.key == MODEL:
        raise Refusal("Draw a second review from what people have coded, and then compare it with the model.")
    if not (coded := bitmap_of(calls_of(review, coder).numbers)):
        raise Refusal(f"There is nothing to sample: no document in this review's scope is coded by “{coder.name}”.")
    if not (frame := new_to_someone(review, coded, recipients.members)):
        raise Refusal("They have coded all those documents themselves. Send them to someone else.")
    seed = new_seed()
    description = f"Drawn at random from {len(frame):,} documents: {coder.name}"
    terms = {"kind": Recheck.Kind.SAMPLE, "of": of, "seed": seed, "description": description}
    return _open(review, draw_sample(seed, size, frame), recipients, actor, frame, terms)


def send_share(
    review: Review, *, percent: float, of: str = FIRST, to: str = ANYONE, backlog: bool = True, actor: User
) -> Recheck:
    """Each document that `of` codes has this chance of being sent. With `backlog`, so has each one coded already."""
    coder, recipients = coder_named(coders_of(review), of), recipients_named(review.matter, to)
    if not 0 < percent <= 100:
        raise Refusal("A share is above 0% and at most 100%.")
    if coder.kind not in (FIRST, "team", "reviewer"):
        raise Refusal(
            "A standing share follows the first review, a team or a reviewer. Of anything else, send a sample."
        )
    if coder.kind == "reviewer" and to == of:
        raise Refusal("Nobody is sent their own work. Send it to someone else.")
    seed, position = new_seed(), ledger_position(review)
    numbers = _picked(review, coder, recipients.members, seed, percent, after=0) if backlog else []
    description = f"{percent:g}% of what is coded{'' if backlog else ' since it began'}: {coder.name}"
    terms = {"kind": Recheck.Kind.SHARE, "of": of, "seed": seed, "description": description}
    return _open(review, numbers, recipients, actor, None, terms | {"percent": percent, "caught_up": position})


def top_up_shares(review: Review | None = None) -> None:
    """Adds their share of what was coded since last time. Workers call it as they sweep, and it is safe to repeat."""
    rechecks = rechecks_of(review) if review else Recheck.objects.filter(queue__review__matter__away=False)
    shares = rechecks.filter(kind=Recheck.Kind.SHARE, queue__closed_at=None)
    for share in shares.select_related("queue__review__matter").defer("queue__drawn"):
        queue, position = share.queue, ledger_position(share.queue.review)
        if position == share.caught_up:
            continue
        coder, members = Coder(share.of, "", ""), list(queue.members.all())
        if numbers := _picked(queue.review, coder, members, share.seed, share.percent or 0, after=share.caught_up):
            with writing(queue.review.matter, None) as write:
                if shares.filter(pk=share.pk).exists():
                    extend_side_queue(write, queue, numbers)
        shares.filter(pk=share.pk, caught_up__lt=position).update(caught_up=position)


def _picked(review: Review, coder: Coder, members: list[User], seed: str, percent: float, *, after: int) -> list[int]:
    rows = readings_by(review, coder)
    picked = share_of(seed, percent, np.unique(rows["number"][(rows["position"] > after) & ~rows["blind"]]).tolist())
    servable = new_to_someone(review, BitMap(picked), members)
    return [number for number in picked if number in servable]


def _open(
    review: Review, numbers: list[int], to: Recipients, actor: User, frame: BitMap | None, terms: dict[str, Any]
) -> Recheck:
    with writing(review.matter, actor) as write:
        queue = open_side_queue(
            write,
            review,
            name=f"Second review {rechecks_of(review).filter(kind__in=SECOND_REVIEWS).count() + 1}",
            numbers=numbers,
            purpose=Decision.Purpose.BLIND,
            blind=True,
            fresh_eyes=True,
            members=to.members,
        )
        terms = {**terms, "frame_id": store_set(review.matter, frame) if frame else None}
        # Whoever knew a share's seed would know which of their decisions will be checked.
        secret = {"seed": None, "seed_sha256": sealed(terms["seed"])}
        write.audit("second_review.sent", review=review.pk, queue=queue.key, **(terms if frame else terms | secret))
        return Recheck.objects.create(queue=queue, team=to.team, **terms)
