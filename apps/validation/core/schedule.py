"""How much of the queue is random draws. It decides what the certificate costs, and never whether it is right.

A draw tells most when few relevant documents are left, so the ranked queue comes first for as long as reading one
more document from it saves more than one draw. Until then there is only a pilot, for a rough estimate.
"""

import math
from dataclasses import dataclass

import numpy as np

from apps.validation.core.certificate import GRID, Draws, fewest_short_of, log_likelihood

PILOT_SHARE = 0.02
MOST_SHARE = 0.9
LEAST_SHARE = 0.1
RECENT = 0.2
LEAST_RECENT = 30
TAIL = 0.5
SPREAD = 1.2
SAVING = 1.0
CAUTION = 0.5
IMAGINED = 0.5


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
    needed = draws_to_certify(standing, found, left)
    step = max(min(left, 0.01 * found), 1e-3)
    saving = needed / unread + precision * (needed - draws_to_certify(standing, found + step, max(left - step, 0))) / step
    guess = math.ceil(needed) if found else None
    if standing.complete and needed < unread and saving < SAVING:
        return Plan(MOST_SHARE, False, guess)
    return Plan(LEAST_SHARE, False, guess) if standing.certifying else Plan(PILOT_SHARE, True, guess)


def draws_to_certify(standing: Standing, found: float, left: float) -> float:
    """On average, if `found` were found and `left` were truly left. It is all of the unread if draws cannot do it."""
    short = found / standing.target + 0.5
    supposed, draws, theta = short - found, standing.draws.counted, GRID[:, None]
    chance = draws.chances(short).clip(max=1 - 1e-9)
    with np.errstate(divide="ignore", invalid="ignore"):
        won = np.log(np.where(draws.hit, theta, (1 - theta * chance) / (1 - chance))).sum(axis=1)
        wanted = math.log(len(GRID) / 2 / (1 - standing.confidence)) - won
        # What each bet gains in the logarithm from draws as many as the frame, were they put back.
        rate = (1 - GRID) * supposed + left * np.log(GRID.clip(min=0.02))
    frames = (wanted.clip(min=0) / rate)[rate > 0].min(initial=np.inf)
    return standing.unread * -math.expm1(-frames)


def _left(standing: Standing, guess: float) -> float:
    """A middling count of the relevant documents left: a guess from the recent precision, corrected by the draws."""
    spread = np.linspace(-4, 4, 41)
    counts = (guess * np.exp(SPREAD * spread)).clip(max=standing.unread * 0.999)
    belief = -(spread**2) / 2 + np.nan_to_num(log_likelihood(standing.draws, standing.found + counts), neginf=-1e9)
    weights = np.exp(belief - belief.max()).cumsum()
    return float(np.interp(CAUTION * weights[-1], weights, counts))
