"""Dates as tables write them. One that could be day-first or month-first is never guessed."""

import re
import warnings
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from enum import StrEnum
from zoneinfo import ZoneInfo

from dateutil import parser

# The zone names of RFC 5322. Others, such as IST, mean different things in different countries.
_HOURS = {"UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
ZONES = {name: hours * 3600 for name, hours in _HOURS.items()}
SAY_ORDER = "Say which (--dates, or Dates on the page), or write dates as 2024-01-31."
_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})([./ -])(\d{1,2})\2(?:\d{4}|\d{2})(?![\d:])")
_CLOCK = re.compile(r"\d{1,2}:\d\d")
_MIDNIGHT = re.compile(r"[ T](0?0:00(:00(\.0+)?)?|12:00(:00)? ?AM)$", re.IGNORECASE)
# Not Windows' names, such as "(UTC-05:00) Eastern Time", whose offset is wrong for half of the year.
_OFFSET = re.compile(r"(?:UTC|GMT|(?=[+-])) ?(?:([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?)?$|\((?:UTC|GMT)\) Coord", re.I)

# Seconds or milliseconds, from 1995 to 2030. Tried first, since the ISO parser takes 1701011200000 for the year 1701.
_UNIX_TIME = re.compile(r"([89]\d{8}|1[0-8]\d{8})(?:\d{3})?(?:\.\d+)?")


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class AmbiguousDate(Exception):
    def __init__(self, written: str) -> None:
        super().__init__(f"The date {written!r} could be day-first or month-first. {SAY_ORDER}")


def order_shown_by(written: str) -> DateOrder | None:
    """31/01/2024 shows that its column is day-first; 01/02/2024 shows nothing."""
    if (numeric := _NUMERIC.search(written)) and (int(numeric[1]) > 12) != (int(numeric[3]) > 12):
        return DateOrder.DAY_FIRST if int(numeric[1]) > 12 else DateOrder.MONTH_FIRST
    return None


def is_ambiguous(written: str) -> bool:
    numeric = _NUMERIC.search(written)
    return bool(numeric and int(numeric[1]) != int(numeric[3]) and all(0 < int(numeric[n]) <= 12 for n in (1, 3)))


def joined(date: str, time: str) -> str:
    """A date column's value with its time column's. Programs pad the one with midnight and the other with a day."""
    day, clock = _MIDNIGHT.sub("", date), _CLOCK.search(time)
    return f"{day} {time[clock.start() :] if clock else time}" if time and not _CLOCK.search(day) else date


def zone_named(written: str) -> tzinfo | None:
    if offset := _OFFSET.match(written):
        minutes = int(offset[2] or 0) * 60 + int(offset[3] or 0)
        return timezone(timedelta(minutes=-minutes if offset[1] == "-" else minutes))
    if written.upper() in ZONES:
        return timezone(timedelta(seconds=ZONES[written.upper()]))
    try:
        return ZoneInfo(written)
    except (KeyError, ValueError, OSError):
        return None


def parse_date(written: str, order: DateOrder | None, zone: tzinfo) -> datetime | None:
    """In UTC, or None if it is not a whole date. A time that names no zone is in `zone`."""
    if unix := _UNIX_TIME.fullmatch(written):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    try:
        date = datetime.fromisoformat(written)
    except ValueError:
        return in_utc(_parse_freely(written, order), zone)
    return in_utc(date, zone)


def in_utc(date: datetime | None, zone: tzinfo) -> datetime | None:
    # The first and last years are placeholders for "no date", and overflow when shown in another zone.
    if date is None or not 1 < date.year < 9999:
        return None
    try:
        return (date if date.tzinfo else date.replace(tzinfo=zone)).astimezone(UTC)
    except ValueError:
        return None


def _parse_freely(written: str, order: DateOrder | None) -> datetime | None:
    day_first = False
    if _NUMERIC.search(written):
        order = order_shown_by(written) or order
        if order is None and is_ambiguous(written):
            raise AmbiguousDate(written)
        day_first = order == DateOrder.DAY_FIRST
    # dateutil fills what is missing from a default, so only a whole date is the same under two of them.
    defaults = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            one, other = (parser.parse(written, default=day, dayfirst=day_first, tzinfos=ZONES) for day in defaults)
        return one if one == other else None
    except (ValueError, ArithmeticError, parser.UnknownTimezoneWarning):
        return None
