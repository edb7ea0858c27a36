"""A review's seeds as the page, the API and the CSV show them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models.functions import Substr

from apps.matters.access import matters_open_to
from apps.matters.models import User
from apps.modeling.models import Review
from apps.modeling.portable.starting import standing_of
from apps.modeling.seeds.models import Seed
from apps.queues.side_queues import Tally, tally_of

OPENING = 300


@dataclass(frozen=True)
class Listed:
    seed: Seed
    opening: str  # Of a text, how it begins; of a model, how it fits this matter.
    matter: str  # The other matter's name, for those who may open it.
    tally: Tally | None


def seeds_of(review: Review, reader: User, **only: Any) -> list[Listed]:
    """Those in force first, then the newest first."""
    seeds = Seed.objects.filter(review=review, **only).select_related("created_by", "retired_by").defer("text")
    names = dict(matters_open_to(reader).values_list("pk", "name"))
    queues = review.side_queues.in_bulk(seeds.values_list("queue", flat=True))
    listed = []
    for seed in seeds.annotate(opening=Substr("text", 1, OPENING)):
        opening = seed.opening
        if seed.kind == Seed.Kind.MODEL:
            opening = "" if seed.retired_at else standing_of(review.matter, seed)
        tally = tally_of(review, queues[seed.queue]) if seed.queue else None
        listed.append(Listed(seed, opening, names.get(seed.origin_matter_id or 0, ""), tally))
    return sorted(listed, key=lambda each: (each.seed.retired_at is not None, -each.seed.pk))


def seed_rows(review: Review, reader: User) -> list[list[Any]]:
    heading = ["Seed", "Kind", "Title", "Origin", "Relevant", "Queued", "Read", "Found relevant", "SHA-256"]
    heading += ["Added by", "Added", "Ledger position", "Retired by", "Retired", "Ledger position when retired"]
    return [heading, *(list(_cells(each)) for each in seeds_of(review, reader))]


def _cells(listed: Listed) -> Iterator[Any]:
    seed, tally = listed.seed, listed.tally
    yield from (seed.pk, seed.get_kind_display(), seed.title, seed.origin, seed.relevant)
    yield from (tally.size, tally.coded, tally.relevant) if tally else (None, None, None)
    yield from (seed.digest, seed.created_by, seed.created_at, seed.ledger_position)
    yield from (seed.retired_by, seed.retired_at, seed.retired_position)
