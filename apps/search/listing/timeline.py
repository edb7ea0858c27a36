"""How results divide by year, month or day, in the matter's time zone."""

from datetime import datetime, time
from typing import NamedTuple
from weakref import WeakKeyDictionary
from zoneinfo import ZoneInfo

import numpy as np

from apps.search.core.index import Index
from apps.search.core.segments import NO_VALUE
from apps.search.listing.facets import Share

MOST_BARS = 72
# Broken clocks leave a few dates decades off. This share at either end may be lumped, so that the rest can be seen.
STRAYS = 0.01
FIRST_DAY, LAST_DAY = np.array(["1900-01-01", "2199-12-31"], "datetime64[D]")
UNITS = {"day": ("D", "%-d %b %Y"), "month": ("M", "%b %Y"), "year": ("Y", "%Y")}

_calendars: WeakKeyDictionary[Index, dict[str, tuple[np.ndarray, np.ndarray]]] = WeakKeyDictionary()


class Timeline(NamedTuple):
    unit: str
    periods: list[Share]  # Without gaps.
    outside: list[Share]  # Earlier, later and without a date, if there are any.


def timeline_of(index: Index, numbers: np.ndarray, time_zone: str) -> Timeline:
    calendars = _calendars.setdefault(index.whole, {})
    if time_zone not in calendars:
        calendars[time_zone] = _calendar(index.figure("date"), ZoneInfo(time_zone))
    days, codes = calendars[time_zone]
    counts = np.bincount(codes.take(numbers), minlength=len(days) + 1)
    undated = [Share("No date", int(counts[-1]), "NOT date:*")] if counts[-1] else []
    days, counts = days[counts[:-1] > 0], counts[:-1][counts[:-1] > 0]
    if not len(days):
        return Timeline("month", [], undated)

    unit, edges = _periods(days, counts)
    totals = np.bincount(edges.searchsorted(days.astype(edges.dtype), "right"), counts, len(edges) + 1).astype(int)
    labels = [f"{start:{UNITS[unit][1]}}" for start in edges.tolist()]
    periods = [Share(labels[at], int(totals[at + 1]), f"date:{edges[at]}") for at in range(len(edges) - 1)]
    strays = [
        Share(f"Before {labels[0]}", int(totals[0]), f"date:<{edges[0]}"),
        Share(f"After {labels[-2]}", int(totals[-1]), f"date:>{edges[-2]}"),
    ]
    return Timeline(unit, periods, [share for share in strays if share.count] + undated)


def _periods(days: np.ndarray, counts: np.ndarray) -> tuple[str, np.ndarray]:
    """The finest unit that fits, with the start of each period and of the one after the last."""
    running = counts.cumsum()
    most = days[running.searchsorted([running[-1] * STRAYS, running[-1] * (1 - STRAYS)])]
    for unit, (code, _) in UNITS.items():
        for ends in (days[[0, -1]], most):
            first, last = ends.clip(FIRST_DAY, LAST_DAY).astype(f"datetime64[{code}]")
            if (last - first).astype(int) < MOST_BARS:
                return unit, np.arange(first, last + 2)
    return unit, np.arange(first, last + 2)


def _calendar(seconds: np.ndarray, zone: ZoneInfo) -> tuple[np.ndarray, np.ndarray]:
    """Some days, and by number the place of each document's day among them; one past the last if it has none."""
    dated = seconds != NO_VALUE
    in_utc = np.unique(seconds[dated] // 86_400).astype("datetime64[D]").clip(FIRST_DAY - 2, LAST_DAY + 2)
    days = np.unique(np.concatenate([in_utc - 1, in_utc, in_utc + 1]))
    midnights = np.array([datetime.combine(day, time(), zone).timestamp() for day in days.tolist()], np.int64)
    return days, np.where(dated, (midnights.searchsorted(seconds, "right") - 1).clip(0), len(days)).astype(np.int32)
