"""A review's scope: the documents that it serves and counts. The rest are culled.

Each version is kept. A supervisor's choice may move it either way; by itself it only grows, with loads.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from filelock import FileLock
from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

from apps.documents.core.bitmaps import numbers_in
from apps.documents.numbers import document_count, numbers_for_review, numbers_out_of_review
from apps.documents.sets import digest_of, store_set, stored_set
from apps.matters.errors import Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import Write, writing
from apps.modeling.models import Review, Scope
from apps.modeling.scheduling import call_for_rounds
from apps.modeling.searches import Selection, searches

DEFINING = ("search", "name", "query", "reading", "families", "definition", "inclusive")


def scope_of(review: Review) -> FrozenBitMap | None:
    """None is every document. It still has those that were set aside or withdrawn after they came in."""
    return stored_set(review.scope_set_id) if review.scope_set_id else None


def within_scope(review: Review, numbers: AbstractBitMap) -> AbstractBitMap:
    return numbers if (scope := scope_of(review)) is None else numbers & scope


def scope_numbers(review: Review) -> np.ndarray | None:
    """In ascending order."""
    return _numbers(review.scope_set_id) if review.scope_set_id else None


def in_scope(review: Review, rows: np.ndarray) -> np.ndarray:
    """A mask over rows of judgments."""
    numbers = scope_numbers(review)
    return np.ones(len(rows), bool) if numbers is None else places_in(numbers, rows["number"]) >= 0


def places_in(numbers: np.ndarray, sought: np.ndarray) -> np.ndarray:
    """Where each of `sought` is among the ascending `numbers`, or -1."""
    if not len(numbers):
        return np.full(len(sought), -1)
    places = numbers.searchsorted(sought)
    return np.where(numbers.take(places, mode="clip") == sought, places, -1)


def count_in_scope(review: Review) -> int:
    if (scope := scope_of(review)) is None:
        return document_count(review.matter)
    return scope.difference_cardinality(numbers_out_of_review(review.matter))


def culled_from(review: Review) -> BitMap:
    return BitMap() if (scope := scope_of(review)) is None else numbers_for_review(review.matter) - scope


def scoping(matter: Matter) -> FileLock:
    """Held from running a search to storing its result, so that a load which ends meanwhile is not missed."""
    return FileLock(matter.folder / "scopes.lock")


def selection_of(matter: Matter, search: int | None, *, inclusive: bool = False) -> Selection:
    selection = Selection() if search is None else searches().select(matter, search)
    return searches().thinned(matter, replace(selection, inclusive=inclusive))


def change_scope(
    review: Review, *, search: int | None, inclusive: bool = False, reason: str = "", actor: User
) -> Scope:
    """To what the saved search finds now, or with None to every document. `inclusive` thins out its threads."""
    with scoping(review.matter):
        selection = selection_of(review.matter, search, inclusive=inclusive)
        with writing(review.matter, actor) as write:
            review.refresh_from_db(fields=["scope_version", "scope_set"])
            current, found = review.scope or Selection(), selection.documents
            same_documents = review.scope_set_id == (None if found is None else digest_of(review.matter, found))
            if same_documents and all(getattr(current, name) == getattr(selection, name) for name in DEFINING):
                raise Refusal("That is the review's scope already.")
            return add_scope(write, review, selection, Scope.Cause.CHOSEN, reason)


def defined_by(scope: Scope) -> Selection:
    return Selection(**{name: getattr(scope, name) for name in DEFINING})


def suppressed_from(review: Review) -> int:
    """How many of the culled are messages that the scope leaves out because others in it hold them."""
    return scope.suppressed if review.scope_set_id and (scope := review.scope) else 0


def widen_scope(review: Review, selection: Selection) -> None:
    """Under `scoping`. `selection` is the version in force, with what its definition finds after a load."""
    if selection.documents != scope_of(review):
        with writing(review.matter, None) as write:
            add_scope(write, review, selection, Scope.Cause.LOADED)


def add_scope(write: Write, review: Review, selection: Selection, cause: str, reason: str = "") -> Scope:
    collected, old = numbers_for_review(review.matter), scope_of(review)
    before = collected if old is None else collected & old
    after = collected if selection.documents is None else collected & selection.documents
    review.scope_version += 1
    review.scope_set_id = None if selection.documents is None else store_set(review.matter, selection.documents)
    review.scope_trouble = ""
    review.save(update_fields=["scope_version", "scope_set", "scope_trouble"])
    record = {name: getattr(selection, name) for name in DEFINING} | {
        "version": review.scope_version,
        "cause": cause,
        "reason": reason,
        "collected": len(collected),
        "size": len(after),
        "suppressed": selection.suppressed,
        "added": len(after - before),
        "removed": len(before - after),
    }
    write.audit("scope.set", review=review.pk, documents=review.scope_set_id, **record)
    call_for_rounds(Review.objects.filter(pk=review.pk))
    return review.scopes.create(documents_id=review.scope_set_id, created_by=write.actor, **record)


@lru_cache(maxsize=16)
def _numbers(digest: str) -> np.ndarray:
    return numbers_in(stored_set(digest)).astype(np.int64)
