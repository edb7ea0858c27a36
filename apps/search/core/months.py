"""Which month each document belongs to, which dates cannot be believed, and where months are missing."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

import numpy as np

from apps.search.core.segments import NO_VALUE

FIRST_YEAR = 1900
# What a program shows for a date that was never set: Excel, the old Mac OS, Unix, and DOS and zip files.
EPOCHS = (date(1900, 1, 1), date(1904, 1, 1), date(1970, 1, 1), date(1980, 1, 1))
# Dates that lie beyond so many empty months, and are at most this share of all, are strays.
STRAY_MONTHS, STRAY_SHARE = 24, 0.005
DAY = timedelta(days=1)


@dataclass(frozen=True)
class Calendar:
    months: list[date]  # Each by its first day, from the first believable month to the last, with none left out.
    places: np.ndarray  # By number: the place of its month, or `implausible`, or `undated`.
    placeholders: list[date]  # The EPOCHS that fall among the months. Time zones put some on the day before.

    @property
    def implausible(self) -> int:
        return len(self.months)

    @property
    def undated(self) -> int:
        return len(self.months) + 1


def calendar_of(seconds: np.ndarray, zone: tzinfo, this_month: date) -> Calendar:
    """`seconds` are by number, and NO_VALUE where there is no date."""

    def midnight(day: date) -> int:
        return int(datetime.combine(day, time(), zone).timestamp())

    count = (this_month.year - FIRST_YEAR) * 12 + this_month.month
    every = [date(FIRST_YEAR + month // 12, month % 12 + 1, 1) for month in range(count + 1)]
    places = np.array([midnight(month) for month in every]).searchsorted(seconds, "right") - 1
    believed = (places >= 0) & (places < count)
    for epoch in EPOCHS:
        believed &= (seconds < midnight(epoch - DAY)) | (seconds >= midnight(epoch + DAY))
    start, stop = _main_run(np.bincount(places[believed], minlength=count))
    places = np.where(believed & (places >= start) & (places < stop), places - start, stop - start)
    places[seconds == NO_VALUE] = stop - start + 1
    months = every[start:stop]
    return Calendar(months, places.astype(np.int16), [e for e in EPOCHS if months and months[0] <= e <= every[stop]])


def gaps_in(counts: np.ndarray) -> list[tuple[int, int]]:
    """The first and last place of each run of zeros that has something on both sides."""
    filled = np.flatnonzero(counts)
    breaks = np.flatnonzero(np.diff(filled) > 1)
    return list(zip((filled[breaks] + 1).tolist(), (filled[breaks + 1] - 1).tolist(), strict=True))


def _main_run(counts: np.ndarray) -> tuple[int, int]:
    filled = np.flatnonzero(counts)
    if not len(filled):
        return 0, 0
    start, stop, few = int(filled[0]), int(filled[-1]) + 1, counts.sum() * STRAY_SHARE
    for first, last in gaps_in(counts):
        if last - first + 1 >= STRAY_MONTHS:
            if counts[:first].sum() <= few:
                start = last + 1
            elif counts[last:].sum() <= few:
                stop = min(stop, first)
    return start, stop
