"""What a supervisor is told about a review's scope, and about what it leaves out."""

from dataclasses import dataclass

import numpy as np
from pyroaring import BitMap

from apps.documents.core.bitmaps import numbers_in
from apps.documents.numbers import document_count
from apps.ingest.exceptions import Selection
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review, Scope
from apps.modeling.scopes import count_in_scope, in_scope, within_scope
from apps.queues.side_queues import reserved
from apps.search.saved.catalogue import catalogue_of
from apps.search.saved.freezing import is_edited


@dataclass(frozen=True)
class Culling:
    review: Review
    scope: Scope | None
    collected: int
    in_scope: int
    coded_outside: int
    relevant_outside: int
    search_edited: bool

    @property
    def culled(self) -> int:
        return self.collected - self.in_scope

    @property
    def culled_query(self) -> str:
        return f"NOT scope:{self.review.pk}"

    @property
    def reads_work(self) -> bool:
        """The scope mentions coding or scores, which it took as they stood when it was chosen."""
        return bool(self.scope and self.scope.definition.get("held"))


def culling_of(review: Review) -> Culling:
    scope, settled = review.scope, judgments_of(review).settled
    outside = settled.compress(~in_scope(review, settled))
    if len(outside):  # An unfinished sample of the culled would otherwise show its count so far.
        outside = outside.compress(np.isin(outside["number"], numbers_in(reserved(review)), invert=True))
    return Culling(
        review=review,
        scope=scope,
        collected=document_count(review.matter),
        in_scope=count_in_scope(review),
        coded_outside=len(outside),
        relevant_outside=int(outside["relevant"].sum()),
        search_edited=bool(scope and is_edited(scope, catalogue_of(review.matter))),
    )


def unreadable_culled(review: Review) -> int:
    """A search by words or dates drops these whatever they hold, which its writer seldom means."""
    unreadable = BitMap(Selection().documents(review.matter).values_list("number", flat=True))
    return len(unreadable) - len(within_scope(review, unreadable))
