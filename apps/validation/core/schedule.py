"""How much of the queue is random draws. It decides what the certificate costs, and never whether it is right.

A draw tells most when few relevant documents are left, so the ranked queue comes first for as long as reading on
in it saves more draws than it costs. Until then there is only a pilot, for a rough estimate.
"""

import math
from dataclasses import dataclass

import numpy as np

from apps.validation.core.certificate import GRID, Draws, log_likelihood, miss_factor

# Shares of the queue's places: in the pilot, while draws pay best, and when ranked reading has come to pay again.
PILOT_SHARE, MOST_SHARE, LEAST_SHARE = 0.03, 0.95, 0.1
# The rest were chosen by simulation.
RECENT, LEAST_RECENT = 0.2, 30  # Precision is that of the last fifth of the reading, and of 30 documents at least.
IMAGINED = 0.1  # Finds added to those, so that precision is never zero.
TAIL = 0.2  # The guess at what is left: the finds of that last fifth again,
SPREAD = 1.5  # give or take this much in the logarithm.
RANKED_COST = 3  # Ranked reading is priced high, since an early draw also shows whether more of it is needed.
FUTILE = 0.9  # If this share of the unread would have to be drawn, they may as well be read by rank.


@dataclass(frozen=True)
class Standing:
    target: float
    confidence: float
    complete: bool  # A supervisor has said that no more documents are to come.
    found: int
    unread: int
    finds: np.ndarray  # Whether each document that was read, other than as a draw, is relevant; in reading order.
    draws: Draws
    certifying: bool  # A draw that counts has been made, though perhaps not coded.


@dataclass(frozen=True)
class Plan:
    share: float  # Of the places in the queue.
    pilot: bool
    draws_needed: int | None  # About how many more would certify, with no other reading; None if it is too soon to say.


def plan(standing: Standing) -> Plan:
    found, unread = standing.found, standing.unread
    if not unread or not len(standing.finds):
        return Plan(LEAST_SHARE if standing.certifying else PILOT_SHARE, not standing.certifying, None)
    recent = standing.finds[-max(LEAST_RECENT, int(RECENT * len(standing.finds))) :]
    precision = (int(recent.sum()) + IMAGINED) / (len(recent) + IMAGINED)
    left = _left(standing, TAIL * precision * len(standing.finds))
    # Reading on by rank, until each of these shares of what is left is found. Precision falls as they run out.
    shares = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9])
    reading = (-left / precision * np.log1p(-shares)).clip(max=unread)
    needed = (unread - reading) * _share_to_draw(standing, found + left * shares, left * (1 - shares))
    guess = math.ceil(needed[0]) if found else None
    if standing.complete and needed[0] < FUTILE * unread and not (RANKED_COST * reading + needed).argmin():
        return Plan(MOST_SHARE, False, guess)
    return Plan(LEAST_SHARE, False, guess) if standing.certifying else Plan(PILOT_SHARE, True, guess)


def _share_to_draw(standing: Standing, found: np.ndarray, left: np.ndarray) -> np.ndarray:
    """Of the unread, on average, if `found` were found and `left` were truly left. 1 if draws cannot certify."""
    short, draws, theta = found / standing.target + 0.5, standing.draws.counted, GRID[:, None]
    chances = draws[~draws.hit].chances(short[:, None]).clip(max=1 - 1e-9)
    # A hit is the end of the boldest bet, but it is priced as a heavy loss: that hit may well not come.
    lost = np.log(theta.clip(min=0.02))
    won = np.log(miss_factor(theta[:, None], chances)).sum(axis=-1)
    if hits := draws.hit.sum():
        won += np.where(theta, hits * lost, -np.inf)
    # About a quarter of the bets do as well as the best.
    wanted = (math.log(4 / (1 - standing.confidence)) - won).clip(min=0)
    # What each bet would gain in the logarithm from as many draws as the frame has documents, were they put back.
    rate = (1 - theta) * (short - found) + left * lost
    frames = np.divide(wanted, rate, out=np.full(rate.shape, np.inf), where=rate > 0).min(axis=0)
    return -np.expm1(-frames)


def _left(standing: Standing, guess: float) -> float:
    """A middling count of the relevant documents left: a guess from the recent precision, corrected by the draws."""
    spread = np.linspace(-4, 4, 41)
    counts = (guess * np.exp(SPREAD * spread)).clip(max=standing.unread * 0.999)
    belief = -(spread**2) / 2 + np.nan_to_num(log_likelihood(standing.draws, standing.found + counts), neginf=-1e9)
    weights = np.exp(belief - belief.max()).cumsum()
    return float(np.interp(weights[-1] / 2, weights, counts))
