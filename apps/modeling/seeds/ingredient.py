"""What seeds give a round: texts with their labels, and a model to start from."""

from functools import lru_cache
from typing import Any
from uuid import UUID

from apps.matters.errors import Refusal
from apps.modeling.core import portable
from apps.modeling.core.store import Features
from apps.modeling.models import Review
from apps.modeling.seeds.models import Seed
from apps.modeling.seeds.seeding import in_force


def record(review: Review) -> list[int]:
    return list(in_force(review).filter(queue=None).values_list("pk", flat=True))


def arguments(review: Review, features: Features, record: list[int]) -> dict[str, Any]:
    texts, start = _contents(review.matter.uuid, tuple(record))
    given: dict[str, Any] = {"texts": texts} if texts else {}
    # If the preparation has changed since, its terms mean something else. The Seeds page says so.
    if start and not portable.differences(start, features):
        given["prior"] = portable.prior_of(start, features)
    return given


@lru_cache(maxsize=16)
def _contents(matter: UUID, ids: tuple[int, ...]) -> tuple[list[tuple[str, bool]], portable.Portable | None]:
    seeds = list(Seed.objects.filter(pk__in=ids))
    if len(seeds) < len(ids):
        raise Refusal("One of its seeds has been deleted from the database.")
    models = (portable.parse(seed.text.encode()) for seed in seeds if seed.kind == Seed.Kind.MODEL)
    return [(seed.text, bool(seed.relevant)) for seed in seeds if seed.kind in Seed.TEXTS], next(models, None)
