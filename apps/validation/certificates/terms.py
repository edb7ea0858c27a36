"""What a review's certificate is of at this moment: its documents, and the meaning of its request."""

from dataclasses import dataclass

from pyroaring import AbstractBitMap, BitMap

from apps.documents.numbers import numbers_for_review
from apps.documents.sets import stored_set
from apps.matters.jobs import ACTIVE
from apps.modeling.judgments import DOUBTS
from apps.modeling.models import Review
from apps.modeling.scopes import within_scope
from apps.validation.models import Certificate


@dataclass(frozen=True)
class Terms:
    scope: AbstractBitMap
    request_version: int
    complete: bool
    latest: Certificate | None

    @property
    def certificate(self) -> Certificate | None:
        """None if the latest was begun on other terms. The next refill of a queue then begins a new one."""
        latest = self.latest
        if latest and latest.request_version == self.request_version and stored_set(latest.scope_id) == self.scope:
            return latest
        return None


def terms_of(review: Review) -> Terms:
    scope = within_scope(review, numbers_for_review(review.matter))
    changes = review.requests.filter(change__in=DOUBTS).order_by("-version").values_list("version", flat=True)
    return Terms(
        scope=scope,
        request_version=(review.request_version > 1 and changes.first()) or 1,
        # The word was given of the documents then loaded, so it lapses when more come into the scope.
        complete=bool(scope) and scope.max() < review.complete_below,
        latest=review.certificates.defer("figures").last(),
    )


def unopenable_in(review: Review) -> BitMap:
    return BitMap(review.unopenable.values_list("number", flat=True))


def is_loading(review: Review) -> bool:
    return review.matter.jobs.filter(kind="load", state__in=ACTIVE).exists()
