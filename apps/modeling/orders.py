"""Serving a review in an order other than its model's. Each order is a file of numbers, the first to serve first."""

import hashlib
from functools import lru_cache
from pathlib import Path

import numpy as np
from pyroaring import AbstractBitMap, FrozenBitMap

from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.documents.core.disk import draft_for
from apps.documents.core.saving import save_array
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.modeling.models import MODEL, Review
from apps.modeling.searches import searches

FIRST_STRETCH = 4096


def make_order(matter: Matter, kind: str, argument: str) -> None:
    """Raises a Refusal if there is no such ranking."""
    if kind == MODEL:
        if argument:
            raise Refusal("The model's order takes no query.")
        return
    scores, path = searches().rank(matter, kind, argument), _path(matter, kind, argument)
    numbers = np.flatnonzero(scores > -np.inf)
    with draft_for(path) as draft:
        save_array(draft, numbers[np.argsort(-scores[numbers], kind="stable")].astype(np.uint32))


def refresh_orders(matter: Matter) -> None:
    """An order that can no longer be made goes on serving as it was, and its reviews say why."""
    ordered = matter.reviews.exclude(order=MODEL)
    in_use = {_path(matter, *order): order for order in ordered.values_list("order", "order_argument")}
    for path in (matter.folder / "orders").glob("*.npy"):  # Not the drafts, which others are writing.
        if path not in in_use:
            path.unlink(missing_ok=True)
    for kind, argument in in_use.values():
        trouble = ""
        try:
            make_order(matter, kind, argument)
        except Refusal as refusal:
            trouble = str(refusal)
        ordered.filter(order=kind, order_argument=argument).update(order_trouble=trouble)


def order_of(review: Review) -> np.ndarray | None:
    """None for the model's. A lost file is made again, so do not call this in a write."""
    if review.order == MODEL:
        return None
    path = _path(review.matter, review.order, review.order_argument)
    try:
        return np.load(path, mmap_mode="r")
    except (OSError, EOFError, ValueError):
        try:
            make_order(review.matter, review.order, review.order_argument)
        except Refusal as refusal:
            Review.objects.filter(pk=review.pk).update(order_trouble=str(refusal))
            return np.empty(0, np.uint32)
        return np.load(path, mmap_mode="r")


def ordered_documents(review: Review) -> FrozenBitMap | None:
    """Those that have a place in the order. None for the model's."""
    if (order := order_of(review)) is None:
        return None
    if not len(order):
        return FrozenBitMap()
    path = _path(review.matter, review.order, review.order_argument)
    return _members(path, path.stat().st_mtime_ns)


def first_in_order(
    order: np.ndarray, unavailable: AbstractBitMap, count: int, within: AbstractBitMap | None = None
) -> list[int]:
    found: list[int] = []
    start, stretch = 0, FIRST_STRETCH
    is_open = np.ones(int(order.max(initial=0)) + 1, bool)
    if within is not None:
        is_open[:] = False
        is_open[_below(within, len(is_open))] = True
    is_open[_below(unavailable, len(is_open))] = False
    while start < len(order) and len(found) < count:
        some = order[start : start + stretch]
        found += some.compress(is_open.take(some))[: count - len(found)].tolist()
        start, stretch = start + stretch, stretch * 2
    return found


def order_name(review: Review) -> str:
    """Of an order other than the model's."""
    names = dict(searches().order_choices(review.matter))
    typed = ": ".join(filter(None, [names.get(review.order, review.order), review.order_argument]))
    return names.get(f"{review.order}:{review.order_argument}", typed)


def _below(numbers: AbstractBitMap, stop: int) -> np.ndarray:
    return numbers_in(numbers)[: numbers.rank(stop - 1)]


@lru_cache(maxsize=32)
def _members(path: Path, written: int) -> FrozenBitMap:
    return FrozenBitMap(bitmap_of(np.sort(np.load(path))))


def _path(matter: Matter, kind: str, argument: str) -> Path:
    return matter.folder / "orders" / f"{hashlib.sha256(f'{kind}:{argument}'.encode()).hexdigest()[:32]}.npy"
