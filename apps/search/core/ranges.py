"""The values that filters take: dates, sizes, numbers and Bates numbers, and ranges of them.

What cannot be understood raises ValueError, with a message for the person who typed it.
"""

import hashlib
import math
import re
from collections.abc import Callable
from datetime import UTC, datetime, tzinfo
from functools import lru_cache

from dateutil import parser
from dateutil.relativedelta import relativedelta

from apps.search.core.segments import NO_VALUE

# From the least value that is meant, up to the least above it that is not.
Interval = tuple[float, float]

_RANGE = re.compile(r"\[?\s*(.*?)\s*(?:\.\.+|\s(?:to|through|[-–—])\s)\s*(.*?)\s*\]?", re.IGNORECASE | re.DOTALL)
_COMPARISON = re.compile(r"([<>]=?|=?)\s*(.*)", re.DOTALL)
_UNITS = {"": 0, "b": 0, "bytes": 0, "k": 10, "kb": 10, "m": 20, "mb": 20, "g": 30, "gb": 30}
_DEFAULTS = (datetime(4, 1, 1, tzinfo=UTC), datetime(8, 3, 3, 3, 3, 3, tzinfo=UTC))
_TIME = re.compile(
    r"[T\s,]\s*[0-9]{1,2}(?:(?::[0-9]{2}){1,2}(?:\s*[ap]m)?|\s*[ap]m)\s*(?:Z|UTC|GMT|[+-][0-9]{2}:?[0-9]{2})?$", re.I
)
_DASHED = re.compile(r"([0-9]{4}(?:-[0-9]{2}){0,2})[-–—]([0-9]{4}(?:-[0-9]{2}){0,2})")
_DIGITS = "0123456789"


def interval(typed: str, one: Callable[[str], Interval]) -> Interval:
    """Of `x`, `>x`, `<=x`, `x..y`, `x..`, `[x TO y]` or `*`. Both ends are included, each whole."""
    if ends := _RANGE.fullmatch(typed):
        low = -math.inf if ends[1] in ("", "*") else one(ends[1])[0]
        high = math.inf if ends[2] in ("", "*") else one(ends[2])[1]
        if low >= high:
            raise ValueError("This range ends before it begins.")
        return low, high
    if typed == "*":
        return -math.inf, math.inf
    sign, value = _COMPARISON.findall(typed.strip())[0]
    low, high = one(value)
    bounds = {">": (high, math.inf), ">=": (low, math.inf), "<": (-math.inf, low), "<=": (-math.inf, high)}
    return bounds.get(sign, (low, high))


def dates(typed: str, zone: tzinfo) -> Interval:
    """A range may also be written 2000-2001."""
    ends = _DASHED.fullmatch(typed)
    return interval(f"{ends[1]}..{ends[2]}" if ends else typed, lambda end: period(end, zone))


def is_range(typed: str) -> bool:
    return bool(_RANGE.fullmatch(typed)) or typed.startswith(("<", ">"))


def period(typed: str, zone: tzinfo) -> Interval:
    """In Unix seconds: the whole year, month, day or minute that is named."""
    advice = f"{typed!r} is not a date. Write 2001, 2001-05, 2001-05-14 or a range such as 2001-05..2001-08."
    year_first = bool(re.match(r"[0-9]{4}", typed))
    day = _TIME.sub("", typed)
    if ":" in day:
        raise ValueError(f"{typed!r} is not a date and time. Write 2001-05-14T10:00, or 2001-05-14T10:00-05:00.")
    try:
        # What differs between readings with different defaults was not written.
        one, other = (parser.parse(typed, default=default.replace(tzinfo=zone)) for default in _DEFAULTS)
        day_first = parser.parse(typed, default=one, dayfirst=not year_first)
        lacking = [
            unit for unit in ("year", "month", "day", "hour", "minute") if getattr(one, unit) != getattr(other, unit)
        ]
        # dateutil makes something of any spare number: "May 14-16, 2001" would be 20:01 on a day of 2016.
        years = [int(year) for year in re.findall(r"(?<![0-9])[0-9]{4}", day)]
        if "year" in lacking or years != [one.year] or (day == typed and "hour" not in lacking):
            raise ValueError
        steps = {"month": {"years": 1}, "day": {"months": 1}, "hour": {"days": 1}, "minute": {"hours": 1}}
        end = one + relativedelta(**steps[lacking[0]] if lacking else {"minutes": 1})  # type: ignore[arg-type]
        whole = one.timestamp(), end.timestamp()
    except (ValueError, OverflowError) as error:
        raise ValueError(advice) from error
    if day_first != one:
        raise ValueError(f"{typed} could be {one:%Y-%m-%d} or {day_first:%Y-%m-%d}. Write the one that you mean.")
    return whole


def size(typed: str) -> Interval:
    found = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?)\s*([a-z]*)", re.sub(r",(?=[0-9]{3}\b)", "", typed.lower()))
    if not found or found[2] not in _UNITS:
        raise ValueError(f"{typed!r} is not a size. Write one such as >10MB or 500KB..2MB.")
    return (count := round(float(found[1]) * 2 ** _UNITS[found[2]])), count + 1


def number(typed: str) -> Interval:
    if not re.fullmatch(r"-?([0-9]{1,15}(\.[0-9]+)?|\.[0-9]+)", typed):
        raise ValueError(f"{typed!r} is not a number. Write one such as >0.5 or 1..100.")
    return float(typed), math.nextafter(float(typed), math.inf)


def serial(identifier: str) -> tuple[int, int]:
    """A code for its prefix, and its number. Case, padding and separators do not count: abc-12 is ABC000012."""
    prefix = identifier.rstrip(_DIGITS)
    digits = identifier[len(prefix) :]
    return (_prefix_code(prefix), int(digits)) if 0 < len(digits) < 16 else (NO_VALUE, NO_VALUE)


def serial_interval(typed: str) -> tuple[int, Interval]:
    """The prefix's code, and the numbers. A range may leave out its second prefix, or be written ABC001-ABC050."""
    prefixes: list[int] = []

    def one(identifier: str) -> Interval:
        prefix, count = serial(identifier)
        if count == NO_VALUE:
            raise ValueError(f"{identifier!r} does not end in a number. Write a range as ABC0001..ABC0050.")
        if not (prefixes and identifier.isdigit()):
            prefixes.append(prefix)
        return count, count + 1

    numbers = interval(re.sub(r"(?i)^(\D+)([0-9]+)[-–](\1[0-9]+)$", r"\1\2..\3", typed), one)
    if len(set(prefixes)) != 1:
        raise ValueError("The two ends of a range need the same prefix.")
    return prefixes[0], numbers


@lru_cache(maxsize=64)
def _prefix_code(prefix: str) -> int:
    return int.from_bytes(
        hashlib.blake2b(prefix.casefold().rstrip(" -_.").encode(errors="replace"), digest_size=7).digest()
    )
