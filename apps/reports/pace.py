"""How fast people read. Each process keeps who read what in memory, and asks only for what has been added."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from uuid import UUID

import numpy as np
from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from apps.coding.models import Decision
from apps.matters.models import Counters, User
from apps.modeling.models import Review
from apps.modeling.scopes import in_scope

RECENT_DECISIONS = 5000
LEAST_GAPS = 5
BREAK = timedelta(minutes=10)
READING = np.dtype([("position", "i8"), ("author", "i8"), ("number", "i8"), ("undoes", "i8")])


@dataclass(frozen=True)
class Pace:
    reviewer: str
    decisions: int  # In scope. Their speed is of all that they read.
    per_hour: float | None
    last_decision: datetime


@dataclass(frozen=True)
class Team:
    reviewers: list[Pace]
    per_hour: float | None  # For an hour of one person's time.


def team_of(review: Review) -> Team:
    readings = _readings(review)
    if not len(readings):
        return Team([], None)
    recent = readings[-RECENT_DECISIONS:]
    authors, from_end = np.unique(readings["author"][::-1], return_index=True)
    last = dict(zip(authors.tolist(), readings["position"][::-1][from_end].tolist(), strict=True))
    wanted = _read(review).values_list("position", "made_at")
    made_at = dict(wanted.filter(position__range=recent["position"][[0, -1]].tolist()))
    made_at.update(wanted.filter(position__in=list(last.values())))

    times: dict[int, list[datetime]] = defaultdict(list)
    for position, author, _, _ in recent.tolist():
        times[author].append(made_at[position])
    gaps = {author: [b - a for a, b in pairwise(made) if b - a < BREAK] for author, made in times.items()}
    authors, counts = np.unique(readings["author"][in_scope(review, readings)], return_counts=True)
    people = User.objects.in_bulk(authors.tolist())
    paces = [
        Pace(str(people[author]), count, _per_hour(gaps.get(author, [])), made_at[last[author]])
        for author, count in zip(authors.tolist(), counts.tolist(), strict=True)
    ]
    everyone = [gap for theirs in gaps.values() for gap in theirs]
    return Team(sorted(paces, key=lambda pace: -pace.decisions), _per_hour(everyone))


def _per_hour(gaps: list[timedelta]) -> float | None:
    working = sum(gaps, timedelta())
    return len(gaps) * (timedelta(hours=1) / working) if len(gaps) >= LEAST_GAPS and working else None


def _read(review: Review) -> QuerySet[Decision]:
    # The field is not named in a way that an index could serve, so that the database goes by position.
    return review.matter.decisions.alias(of=Coalesce("field", 0)).filter(of=review.field_id, how=Decision.How.READ)


def _readings(review: Review) -> np.ndarray:
    """The field's decisions that a person made on reading and has not taken back, in order."""
    memory = _memory(review.matter.uuid, review.field_id)
    (seen, readings), now = memory[0], Counters.objects.get(pk=review.matter_id).ledger
    added = _read(review).filter(position__gt=seen, position__lte=now, author__isnull=False).order_by("position")
    fresh = np.array(list(added.values_list("position", "author", "number", Coalesce("undoes", 0))), READING)
    if len(fresh):
        readings = np.concatenate([readings, fresh.compress(fresh["undoes"] == 0)])
        readings = readings.compress(np.isin(readings["position"], fresh["undoes"], invert=True))
    memory[0] = now, readings
    return readings


@lru_cache(maxsize=64)
def _memory(matter: UUID, field: int) -> list[tuple[int, np.ndarray]]:
    return [(0, np.empty(0, READING))]
