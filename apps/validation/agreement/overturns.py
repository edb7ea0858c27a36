"""How often each reviewer's first-level decisions are overturned."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from apps.matters.models import User
from apps.modeling.models import Review
from apps.validation.agreement.coders import SECOND_REVIEWS, rechecks_of, reviewers_of
from apps.validation.agreement.comparisons import CONFIDENCE
from apps.validation.agreement.readings import counted, readings_of
from apps.validation.core.calls import check_calls
from apps.validation.core.intervals import share_interval


@dataclass(frozen=True)
class Rate:
    checked: int
    overturned: int
    disputed: int
    rate: float | None
    low: float | None
    high: float | None  # As if every open dispute were lost.


@dataclass(frozen=True)
class Overturns:
    reviewer: User | None  # None for everyone together.
    coded: int
    to_relevant: int
    to_not_relevant: int
    all_checks: Rate
    random_checks: Rate


def overturns_of(review: Review) -> tuple[list[Overturns], Overturns]:
    """By reviewer, with the highest lower bound first; and for everyone together."""
    rows = readings_of(review)
    queues = list(rechecks_of(review).filter(kind__in=SECOND_REVIEWS).values_list("queue", flat=True))
    calls = check_calls(rows.compress(counted(review, rows["number"])), queues)
    authors, places = np.unique(calls.authors, return_inverse=True)
    outcomes = [calls.checked, calls.overturned, calls.disputed]
    masks = [np.ones(len(places), bool), calls.overturned & ~calls.relevant, calls.overturned & calls.relevant]
    masks += outcomes + [outcome & calls.sampled for outcome in outcomes]
    counts = np.array([np.bincount(places[mask], minlength=len(authors)) for mask in masks]).T
    by_author = dict(zip(authors.tolist(), counts.tolist(), strict=True))
    lines = [_line(user, by_author[user.pk]) for user in reviewers_of(review) if user.pk in by_author]
    lines.sort(key=lambda line: (-(line.all_checks.low or 0), -line.all_checks.disputed, not line.all_checks.checked))
    return lines, _line(None, counts.sum(axis=0).tolist())


def overturn_rows(review: Review) -> Iterator[list[Any]]:
    names = ["checked", "overturned", "disputed", "rate", "95% low", "95% high"]
    rates = [f"{checks}: {name}" for checks in ("All checks", "Random checks") for name in names]
    yield ["Reviewer", "Coded", "Overturned to relevant", "Overturned to not relevant", *rates]
    lines, everyone = overturns_of(review)
    for line in [*lines, everyone]:
        name = line.reviewer.username if line.reviewer else "(everyone)"
        figures = [*vars(line.all_checks).values(), *vars(line.random_checks).values()]
        yield [name, line.coded, line.to_relevant, line.to_not_relevant, *figures]


def _line(reviewer: User | None, counts: list[int]) -> Overturns:
    return Overturns(reviewer, counts[0], counts[1], counts[2], _rate(*counts[3:6]), _rate(*counts[6:]))


def _rate(checked: int, overturned: int, disputed: int) -> Rate:
    if not checked:
        return Rate(0, 0, 0, None, None, None)
    low, rate, _ = share_interval(hits=overturned, trials=checked, confidence=CONFIDENCE)
    high = share_interval(hits=overturned + disputed, trials=checked, confidence=CONFIDENCE).high
    return Rate(checked, overturned, disputed, rate, low, high)
