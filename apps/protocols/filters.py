"""Searching by what a frozen model predicted. A prediction is never a decision, so no field holds it."""

from collections.abc import Iterator
from functools import partial

from pyroaring import AbstractBitMap, BitMap

from apps.documents.sets import stored_set
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.protocols.state import State
from apps.search.fields import FilterField
from apps.search.searching import Searcher

VALUES = ("relevant", "irrelevant", "accepted", "review", "none")


def filters(searcher: Searcher) -> Iterator[FilterField]:
    reviews = [review for review in searcher.matter.reviews.all() if review.has_stages] if searcher.supervises else []
    for review in reviews:
        aliases = (f"predicted {review.name}", *["predicted"] * (len(reviews) == 1))
        yield FilterField(f"predicted{review.pk}", partial(_predicted, review), "relevant", aliases, sways=True)


def _predicted(review: Review, typed: str) -> AbstractBitMap:
    """`relevant` and `irrelevant` give way to anyone's decision; `accepted` and `review` are the sets on record."""
    state, value = State(review), typed.casefold()
    if value not in VALUES:
        raise ValueError(f"A prediction is one of {', '.join(VALUES)}.")
    if not (cut := state.cut):
        return BitMap()
    if value == "none":
        return state.unclassed
    documents = stored_set({"irrelevant": cut.rejected_id, "review": cut.to_review_id}.get(value, cut.accepted_id))
    return documents - judgments_of(review).coded if value in ("relevant", "irrelevant") else documents
