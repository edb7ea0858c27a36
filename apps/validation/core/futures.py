"""The ways in which a review might go on, each with a weight: how many relevant documents its ranked queue will give.

The scores and the recent finds suggest one future. The others are richer or poorer than it, and the random draws
say which to believe. docs/forecast.md has the method, and how its constants were fitted.
"""

from dataclasses import dataclass

import numpy as np

from apps.validation.core.certificate import Draws
from apps.validation.core.schedule import Standing

RECENT, LEAST_RECENT = 0.25, 20  # Precision is that of the last quarter of the reading, and of 20 documents at least.
HEIGHT = 4.0  # What the log odds gain from the median unread score to that of a typical found document.
DECAY = 1.5  # The odds fall as this power of the reading done, and up to twice as fast for a well-ranked topic.
DECAY_STEP = 0.2  # A future whose odds start higher also falls more slowly.
CLEAR = 0.5  # The height from which an unread document is plainly like those found.
UNSEEN = 0.005  # However few are that high, this share of the found may have fellows that score low.
LEVEL = 2.0  # Both guesses at what is left overlook documents.
SPREAD = 0.6  # The error in the logarithm of their mean,
TAILS = 4  # with few degrees of freedom, so that draws can overrule a misleading ranking.

DEPTHS = 64
BINS = 2048
RUNS = 64
# What each future adds to the log odds. They lie closest where the belief usually is; the middle one adds nothing.
_STEPS = np.sinh(np.linspace(-2.7, 2.7, 161))


@dataclass(frozen=True)
class Futures:
    depths: np.ndarray  # Counts of further documents read in ranked order, from none to all.
    gains: np.ndarray  # The relevant ones among them: a row for each future, a column for each depth.
    weights: np.ndarray  # They add up to 1.

    @property
    def left(self) -> np.ndarray:
        return self.gains[:, -1]

    def reading_for(self, wanted: np.ndarray) -> np.ndarray:
        """The depths at which each future has given its row of counts of relevant documents."""
        return np.array([np.interp(row, gain, self.depths) for row, gain in zip(wanted, self.gains, strict=True)])


def futures_of(standing: Standing, unread_scores: np.ndarray, read_scores: np.ndarray) -> Futures:
    """Something must be found, read by rank and unread, and each array must hold a finite score."""
    finds, unread = standing.finds, standing.unread
    depths = np.r_[0, np.geomspace(min(len(finds), unread) / 100, unread, DEPTHS)]
    middles = (depths[:-1] + depths[1:]) / 2
    recent = finds[-max(LEAST_RECENT, int(RECENT * len(finds))) :]
    precision = (recent.sum() + 0.5) / (len(recent) + 1)
    heights, above = _heights(unread_scores, read_scores, standing.found)
    # Ranks past the last score are those of documents that cannot be ranked.
    height = heights[np.searchsorted(above, middles.clip(max=above[-1]))]

    steps = _STEPS[:, None]
    decay = DECAY * (1 + finds.mean()) * np.exp(-DECAY_STEP * steps)
    odds = precision * np.exp(steps + HEIGHT * height - decay * np.log1p(middles / len(finds))).clip(min=1e-12)
    gains = np.c_[np.zeros(len(steps)), (odds / (1 + odds) * np.diff(depths)).cumsum(axis=1)]

    left = gains[:, -1]
    clear = above[heights > CLEAR].max(initial=0) + UNSEEN * standing.found + 1
    errors = np.log(left / (LEVEL * np.sqrt(left[len(left) // 2] * clear))) / SPREAD
    prior = np.log(np.gradient(errors).clip(min=1e-12)) - (TAILS + 1) / 2 * np.log1p(errors**2 / TAILS)
    belief = prior + _log_likelihood(standing.draws, standing.found + left)
    weights = np.exp(belief - belief.max())
    kept = weights > 1e-4
    return Futures(depths, gains[kept], weights[kept] / weights[kept].sum())


def in_runs(draws: Draws) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The size, mean frame and mean known count of a few runs of neighbouring draws, which differ little."""
    starts = np.unique(np.arange(RUNS) * len(draws) // RUNS)[: len(draws)]
    sizes = np.diff(starts, append=len(draws))
    return sizes, np.add.reduceat(draws.frame, starts) / sizes, np.add.reduceat(draws.known, starts) / sizes


def _log_likelihood(draws: Draws, relevant: np.ndarray) -> np.ndarray:
    """As the certificate's, but quick for any number of draws, and finite even if they contradict every count."""
    total = np.zeros(len(relevant))
    for hit in (True, False):
        sizes, frame, known = in_runs(draws[draws.hit == hit])
        chance = (relevant[:, None] - known) / frame
        total += np.log((chance if hit else 1 - chance).clip(1e-12, 1)) @ sizes
    return total


def _heights(unread_scores: np.ndarray, read_scores: np.ndarray, found: int) -> tuple[np.ndarray, np.ndarray]:
    """A histogram of the unread scores: the bins' heights, falling, and how many documents are at least that high.

    Scores have no unit, and drift as the model trains. So the height of the median unread one is 0, and that of a
    typical found document 1.
    """
    unread, read = unread_scores[np.isfinite(unread_scores)], read_scores[np.isfinite(read_scores)]
    top, bottom = float(unread.max()), float(unread.min())
    width = max((top - bottom) / BINS, 1e-30)
    parts = np.array_split(unread, 1 + len(unread) // 50_000)  # Each fits the processor's cache.
    counts = [np.bincount(((top - part) / width).astype(np.intp), minlength=BINS + 1) for part in parts]
    above = np.sum(counts, axis=0).cumsum()
    scores = top - width * np.arange(len(above))
    middle = scores[np.searchsorted(above, len(unread) / 2)]
    typical = float(np.quantile(read, max(1 - found / len(read) / 2, 0.5)))
    if typical <= middle + width:
        return np.zeros(len(above)), above
    return ((scores - middle) / (typical - middle)).clip(-1, 1), above
