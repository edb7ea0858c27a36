"""The forecast, in documents, hours and money."""

from dataclasses import dataclass

from apps.validation.core.forecast import Forecast
from apps.validation.core.intervals import Interval


@dataclass(frozen=True)
class Effort:
    documents: Interval
    hours: Interval | None  # Of one person's time; None until there is a pace.
    cost: Interval | None  # None without a rate, too.


@dataclass(frozen=True)
class FurtherPoint(Effort):
    recall: float


@dataclass(frozen=True)
class Outlook:
    left: Interval
    to_certify: Effort | None
    to_target: Effort | None
    points: list[FurtherPoint]


def priced(
    forecast: Forecast, *, per_hour: float | None, rate: float | None, certifying: bool, may_stop: bool
) -> Outlook:
    def effort(documents: Interval) -> Effort:
        hours = Interval(*(count / per_hour for count in documents)) if per_hour else None
        cost = Interval(*(each * rate for each in hours)) if hours and rate is not None else None
        return Effort(documents, hours, cost)

    return Outlook(
        left=forecast.left,
        to_certify=effort(forecast.to_certify) if certifying and not may_stop else None,
        to_target=None if may_stop else effort(forecast.to_target),
        points=[FurtherPoint(**vars(effort(point.documents)), recall=point.recall) for point in forecast.points],
    )
