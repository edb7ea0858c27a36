"""How far two codings of the same documents agree (Roitblat, Kershaw and Oot, 2010).

A measure whose formula would divide by zero is None. scipy is imported where it is used, as that takes a while.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from apps.validation.core.intervals import share_interval

NORMAL = NormalDist()


class Cells(NamedTuple):
    """Documents by who coded them relevant."""

    both: int
    first_only: int
    second_only: int
    neither: int


class Measure(NamedTuple):
    value: float
    standard_error: float
    low: float | None  # An approximate interval is None where the standard error is 0, which would claim certainty.
    high: float | None


@dataclass(frozen=True)
class Measures:
    """Precision, recall and d prime take the first coding as the standard."""

    agreement: Measure | None
    positive_agreement: Measure | None
    negative_agreement: Measure | None
    overlap: Measure | None
    precision: Measure | None
    recall: Measure | None
    f1: Measure | None
    kappa: Measure | None
    phi: Measure | None
    d_prime: Measure | None
    chi_square: float | None
    chi_square_p: float | None


@dataclass(frozen=True)
class Difference:
    """The first pair's agreement less the second's."""

    difference: float
    shared: int
    z: float | None
    p: float
    method: str


def cells_of(first: np.ndarray, second: np.ndarray) -> Cells:
    """From two arrays that say, of the same documents, whether each is relevant."""
    return Cells(*np.bincount(2 * ~first + ~second, minlength=4).tolist())


def measures_of(cells: Cells, confidence: float = 0.95) -> Measures:
    from scipy.special import chdtrc

    a, b, c, d = cells
    overlap, phi = _share(a, a + b + c, confidence), _phi(cells, confidence)
    chi_square = sum(cells) * phi.value**2 if phi else None
    return Measures(
        agreement=_share(a + d, sum(cells), confidence),
        positive_agreement=_dice(overlap),
        negative_agreement=_dice(_share(d, d + b + c, confidence)),
        overlap=overlap,
        precision=_share(a, a + c, confidence),
        recall=_share(a, a + b, confidence),
        f1=_dice(overlap),
        kappa=_kappa(cells, confidence),
        phi=phi,
        d_prime=_d_prime(cells, confidence),
        chi_square=chi_square,
        chi_square_p=None if chi_square is None else float(chdtrc(1, chi_square)),
    )


def difference_of(first: Cells, second: Cells, shared: Cells | None = None) -> Difference | None:
    """Whether two pairs agree equally often. `shared` counts the documents that both pairs coded, by who agreed.

    With none shared, z² is Pearson's χ² of the two rates; with all shared, it is McNemar's.
    """
    from scipy.stats import binomtest, fisher_exact

    shared = shared or Cells(0, 0, 0, 0)
    (n1, agreed1), (n2, agreed2) = ((sum(cells), cells.both + cells.neither) for cells in (first, second))
    if not n1 or not n2:
        return None
    difference, pooled = agreed1 / n1 - agreed2 / n2, (agreed1 + agreed2) / (n1 + n2)
    apart, split = n1 + n2 - 2 * sum(shared), shared.first_only + shared.second_only
    variance = (pooled * (1 - pooled) * apart + split) / (n1 * n2)
    z = difference / sqrt(variance) if variance else None
    if not sum(shared):
        method, p = "Fisher's exact test", fisher_exact([[agreed1, n1 - agreed1], [agreed2, n2 - agreed2]]).pvalue
    elif not apart:
        method, p = "McNemar's exact test", binomtest(shared.first_only, split).pvalue if split else 1
    else:
        method, p = "z test for overlapping samples", 2 * NORMAL.cdf(-abs(z or 0))
    return Difference(difference, sum(shared), z, float(p), method)


def _share(hits: int, trials: int, confidence: float) -> Measure | None:
    if not trials:
        return None
    low, share, high = share_interval(hits=hits, trials=trials, confidence=confidence)
    return Measure(share, sqrt(share * (1 - share) / trials), low, high)


def _dice(overlap: Measure | None) -> Measure | None:
    """2J / (1 + J) rises with the overlap J, so J's exact interval carries over."""
    if overlap is None:
        return None
    value, low, high = (2 * j / (1 + j) if j else 0.0 for j in (overlap.value, overlap.low, overlap.high))
    return Measure(value, 2 * overlap.standard_error / (1 + overlap.value) ** 2, low, high)


def _kappa(cells: Cells, confidence: float) -> Measure | None:
    a, b, c, d = cells
    if not (spread := (a + b) * (b + d) + (a + c) * (c + d)):
        return None
    kappa = 2 * (a * d - b * c) / spread
    slopes = [
        2 * d - kappa * (b + c + 2 * d),
        -2 * c - kappa * (a + 2 * b + d),
        -2 * b - kappa * (a + 2 * c + d),
        2 * a - kappa * (2 * a + b + c),
    ]
    return _approximate(kappa, _variance(cells, slopes) / spread**2, confidence, limit=1)


def _phi(cells: Cells, confidence: float) -> Measure | None:
    a, b, c, d = cells
    if not (root := sqrt((a + b) * (c + d) * (a + c) * (b + d))):
        return None
    phi = (a * d - b * c) / root
    margins = [(d, a + b, a + c), (-c, a + b, b + d), (-b, c + d, a + c), (a, c + d, b + d)]
    slopes = [opposite / root - phi / 2 * (1 / row + 1 / column) for opposite, row, column in margins]
    return _approximate(phi, _variance(cells, slopes), confidence, limit=1)


def _d_prime(cells: Cells, confidence: float) -> Measure | None:
    if not all(cells):
        return None
    a, b, c, d = cells
    rates = [(a / (a + b), a + b), (c / (c + d), c + d)]
    variance = sum(rate * (1 - rate) / count / NORMAL.pdf(NORMAL.inv_cdf(rate)) ** 2 for rate, count in rates)
    return _approximate(NORMAL.inv_cdf(rates[0][0]) - NORMAL.inv_cdf(rates[1][0]), variance, confidence)


def _variance(cells: Cells, slopes: Sequence[float]) -> float:
    """The delta method, for a measure of the cells' shares alone. `slopes` are its derivatives by each count."""
    return sum(count * slope**2 for count, slope in zip(cells, slopes, strict=True))


def _approximate(value: float, variance: float, confidence: float, limit: float = float("inf")) -> Measure:
    if (error := sqrt(variance)) < 1e-12:
        return Measure(value, 0.0, None, None)
    reach = NORMAL.inv_cdf((1 + confidence) / 2) * error
    return Measure(value, error, max(value - reach, -limit), min(value + reach, limit))
