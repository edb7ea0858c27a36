"""How fast people read. Each process keeps who read what in memory, and asks only for what has been added."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from uuid import UUID

import numpy as np
from django.db.models import Value
from django.db.models.functions import Coalesce

from apps.coding.history import made_after
from apps.coding.models import Decision
from apps.matters.models import Counters, User
from apps.modeling.models import Review
from apps.modeling.scopes import in_scope

RECENT_DECISIONS = 5000
LEAST_GAPS = 5
BREAK_SECONDS = 600
SCRIPT_SECONDS = 0.5  # Whoever mostly decides faster is not reading, and would make the forecast of hours absurd.
READING = np.dtype([("position", "i8"), ("author", "i8"), ("number", "i8"), ("undoes", "i8"), ("at", "f8")])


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
    authors, lasts = readings["author"], np.full(readings["author"].max() + 1, -1)
    np.maximum.at(lasts, authors, np.arange(len(readings)))
    recent = np.arange(len(readings))[-RECENT_DECISIONS:]
    _fill_in_times(review, readings, np.union1d(recent, lasts[lasts >= 0]))

    by_author = readings.take(recent[authors[recent].argsort(kind="stable")])
    gaps, whose = np.diff(by_author["at"]), by_author["author"][1:]
    working = (np.diff(by_author["author"]) == 0) & (gaps < BREAK_SECONDS)
    for author in np.unique(whose[working]):
        if np.median(gaps[working & (whose == author)]) < SCRIPT_SECONDS:
            working &= whose != author
    counts = np.bincount(authors[in_scope(review, readings)])
    paces = [
        Pace(
            reviewer=str(person),
            decisions=int(counts[person.pk]),
            per_hour=_per_hour(gaps[working & (whose == person.pk)]),
            last_decision=datetime.fromtimestamp(readings["at"][lasts[person.pk]], UTC),
        )
        for person in User.objects.filter(pk__in=np.flatnonzero(counts).tolist()).order_by("pk")
    ]
    return Team(sorted(paces, key=lambda pace: -pace.decisions), _per_hour(gaps[working]))


def _per_hour(gaps: np.ndarray) -> float | None:
    seconds = float(gaps.sum())
    return 3600 * len(gaps) / seconds if len(gaps) >= LEAST_GAPS and seconds > 0 else None


def _fill_in_times(review: Review, readings: np.ndarray, places: np.ndarray) -> None:
    """Times are slow to read, so only those that are needed are."""
    places = places[readings["at"][places] == 0]
    made = review.matter.decisions.filter(position__in=readings["position"][places].tolist()).order_by("position")
    readings["at"][places] = [made_at.timestamp() for made_at in made.values_list("made_at", flat=True)]


def _readings(review: Review) -> np.ndarray:
    """The field's decisions that a person made on reading and has not taken back, in order."""
    memory = _memory(review.matter.uuid, review.field_id)
    (seen, readings), now = memory[0], Counters.objects.get(pk=review.matter_id).ledger
    added = made_after(review.matter, review.field_id, seen)
    added = added.filter(position__lte=now, how=Decision.How.READ, author__isnull=False)
    fresh = np.array(list(added.values_list("position", "author", "number", Coalesce("undoes", 0), Value(0))), READING)
    if len(fresh):
        readings = np.concatenate([readings, fresh.compress(fresh["undoes"] == 0)])
    if fresh["undoes"].any():
        readings = readings.compress(np.isin(readings["position"], fresh["undoes"], invert=True))
    memory[0] = now, readings
    return readings


@lru_cache(maxsize=64)
def _memory(matter: UUID, field: int) -> list[tuple[int, np.ndarray]]:
    return [(0, np.empty(0, READING))]
