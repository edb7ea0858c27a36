"""Figures as they are printed. A bound is rounded away from what it claims, and a guess to two digits."""

import math
from collections.abc import Callable
from typing import Protocol


class Bounds(Protocol):
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


def in_points(share: float, rounding: Callable[[float], int] = round, places: int = 0) -> float:
    # A billionth is error of arithmetic: 0.29 * 100 is 28.999999999999996.
    return rounding(round(share * 100 * 10**places, 9)) / 10**places


def percent(share: float, rounding: Callable[[float], int] = round, places: int = 0) -> str:
    """A small share keeps two digits, so that only nothing is 0%."""
    if 0 < share < 0.1:
        places = max(places, 1 - math.floor(math.log10(share * 100)))
    number = f"{in_points(share, rounding, places):.{places}f}"
    return f"{number.rstrip('0').rstrip('.') if places else number}%"


def precisely(share: float, rounding: Callable[[float], int] = round) -> str:
    """To a tenth of a point, and finer near either end, so that it is never 0% or 100% unless exactly that."""
    nearest = min(share, 1 - share) * 100
    places = 1 if nearest <= 0 or 0.1 <= share <= 0.99 else max(2, 1 - math.floor(math.log10(nearest)))
    return percent(share, rounding, places)


def between(share: Bounds) -> str:
    return f"{precisely(share.low, math.floor)} to {precisely(share.high, math.ceil)}"


def at_least(share: float, target: float = 1) -> str:
    """With as many places as show that it has reached a target such as 82.5%."""
    figures = [percent(share, math.floor, places) for places in range(4)]
    return next((figure for figure in figures if float(figure[:-1]) >= round(target * 100, 9)), figures[0])


def at_most(share: float) -> str:
    return percent(share, math.ceil)


def likely(share: float) -> str:
    """An estimate never reads as a certainty."""
    return "over 99%" if share > 0.99 else percent(share)


def chosen(share: float) -> str:
    """A target or a confidence, as it was typed."""
    return f"{share * 100:g}%"


def about(amount: float) -> str:
    if amount <= 0:
        return "0"
    if amount < 9.95:
        return f"{round(amount, 1):g}" if amount >= 0.1 else "under 0.1"
    return f"{round(amount, 1 - math.floor(math.log10(amount))):,.0f}"


def money(amount: float, currency: str) -> str:
    return in_currency(
        f"{amount:.2f}" if 0 < amount < 1 else about(amount if amount >= 10 else round(amount)), currency
    )


def in_currency(figure: str, currency: str) -> str:
    """$40, or EUR 40."""
    return f"{currency}{' ' * currency[-1:].isalpha()}{figure}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
