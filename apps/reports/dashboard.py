"""The figures on a review's dashboard."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

import numpy as np
from django.db.models import Count, Max
from django.utils import timezone

from apps.coding.models import Decision
from apps.matters.models import User
from apps.matters.workers import worker_is_alive
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.modeling.ranking import newest_round
from apps.modeling.scopes import in_scope, scope_of
from apps.modeling.status import Status, status_of

CURVE_POINTS = 400
BATCHES_SHOWN = 20
BATCH_SIZES = (10, 25, 50, 100, 250)
PACE_DECISIONS = 5000
BREAK = timedelta(minutes=10)


@dataclass(frozen=True)
class Batch:
    first: int
    last: int
    relevant: int

    @property
    def precision(self) -> float:
        return self.relevant / (self.last - self.first + 1)


@dataclass(frozen=True)
class Pace:
    reviewer: str
    decisions: int
    per_hour: float | None
    last_decision: datetime


@dataclass(frozen=True)
class Dashboard:
    status: Status
    read: int
    found: int
    gain: list[tuple[int, int]]
    batches: list[Batch]
    reviewers: list[Pace]
    trained_at: datetime | None
    model_age_seconds: float | None
    untrained: int
    worker_alive: bool

    @property
    def latest_batch(self) -> Batch | None:
        return self.batches[-1] if self.batches else None


def dashboard_of(review: Review) -> Dashboard:
    round_, rows = newest_round(review), judgments_of(review).rows
    rows = rows[(rows["first_read"] > 0) & in_scope(review, rows)]
    # In reading order, by the values now in force: an overturned or doubted decision is not a find.
    hits = (rows["relevant"] & ~rows["doubted"])[np.argsort(rows["first_read"])]
    found = np.concatenate([[0], np.cumsum(hits)])
    points = np.unique(np.linspace(0, len(hits), CURVE_POINTS).round().astype(int))
    return Dashboard(
        status=status_of(review),
        read=len(hits),
        found=int(found[-1]),
        gain=list(zip(points.tolist(), found[points].tolist(), strict=True)),
        batches=_latest_batches(found),
        reviewers=_paces(review),
        trained_at=round_.finished_at if round_ else None,
        model_age_seconds=(timezone.now() - round_.finished_at).total_seconds() if round_ else None,
        untrained=review.field.codings.filter(changed__gt=round_.ledger_position if round_ else 0).count(),
        worker_alive=worker_is_alive("training"),
    )


def _latest_batches(found: np.ndarray) -> list[Batch]:
    """Whole batches only, and larger ones in a longer review, so that each precision means something."""
    read = len(found) - 1
    size = next((size for size in BATCH_SIZES if read <= size * BATCHES_SHOWN * 2), BATCH_SIZES[-1])
    ends = range(size, read + 1, size)[-BATCHES_SHOWN:]
    return [Batch(end - size + 1, end, int(found[end] - found[end - size])) for end in ends]


def _paces(review: Review) -> list[Pace]:
    read = review.matter.decisions.filter(field=review.field_id, how=Decision.How.READ)
    made = read.filter(undoes=None).exclude(position__in=read.exclude(undoes=None).values("undoes"))
    times: dict[Any, list[datetime]] = defaultdict(list)
    for author, made_at in made.order_by("-position").values_list("author", "made_at")[:PACE_DECISIONS]:
        times[author].append(made_at)
    totals = list(made.values_list("author").annotate(Count("pk"), Max("made_at")).order_by("-pk__count"))
    if (scope := scope_of(review)) is not None:  # Their speed is still of all that they read.
        inside = Counter(author for author, number in made.values_list("author", "number") if number in scope)
        latest = {author: last for author, _, last in totals}
        totals = [(author, count, latest[author]) for author, count in inside.most_common() if author in latest]
    people = User.objects.in_bulk([author for author, _, _ in totals])
    return [Pace(str(people[author]), count, _per_hour(times[author]), last) for author, count, last in totals]


def _per_hour(newest_first: list[datetime]) -> float | None:
    gaps = [later - earlier for later, earlier in pairwise(newest_first) if later - earlier < BREAK]
    working = sum(gaps, timedelta())
    return len(gaps) * (timedelta(hours=1) / working) if len(gaps) >= 5 and working else None
