"""Bates numbers: a prefix, then a counter padded with zeros."""

import re
from string import digits

PADDING, MOST_PADDING = 7, 15
# Numbers name files, and stand unquoted in an OPT.
_PREFIX = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9_.-]| (?! )){0,39}")


def bates(prefix: str, padding: int, counter: int) -> str:
    return f"{prefix}{counter:0{padding}}"


def is_prefix(text: str) -> bool:
    return bool(_PREFIX.fullmatch(text))


def series_of(prefix: str) -> str:
    """Prefixes of one series share a counter, whatever their case and padding."""
    return prefix.casefold()


def could_be_confused(series: str, other: str) -> bool:
    """Whether two series could give the same number: ABC1 with 000001 is ABC with 1000001."""
    stem, other_stem = series.rstrip(digits), other.rstrip(digits)
    if series == other or stem != other_stem:
        return False
    shorter, longer = sorted((each[len(stem) :].lstrip("0") for each in (series, other)), key=len)
    return longer.startswith(shorter)
