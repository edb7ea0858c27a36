"""A lower bound on recall that holds however often anyone looks.

For each count m that the scope's relevant documents might come to, a gambler bets that draws will be relevant less
often than m implies. If m is the true count the game is fair, so by Ville's inequality the stake ever multiplies by
1/α with probability at most α. Waudby-Smith and Ramdas (2020) bound a mean in the same way.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

# The shares of the stake that the gambler keeps on a hit. It must never depend on what the draws show.
# They lean to zero, which is there twice, because the schedule draws when hits have become rare.
GRID = np.array([0, 0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.6])


@dataclass(frozen=True)
class Draws:
    """In order, up to the first that is not coded yet."""

    frame: np.ndarray  # How many documents each was drawn from.
    known: np.ndarray  # The relevant documents in scope outside that frame.
    hit: np.ndarray
    pilot: np.ndarray  # Made for the estimate alone, before the certificate's first draw.

    def __len__(self) -> int:
        return len(self.hit)

    def __getitem__(self, which: slice | np.ndarray) -> "Draws":
        return Draws(self.frame[which], self.known[which], self.hit[which], self.pilot[which])

    @classmethod
    def none(cls) -> "Draws":
        return cls(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, bool), np.empty(0, bool))

    @property
    def counted(self) -> "Draws":
        return self[~self.pilot]

    def chances(self, relevant: float | np.ndarray) -> np.ndarray:
        """Of a hit at each draw, if the scope holds that many relevant documents."""
        return np.clip((relevant - self.known) / self.frame, 0, 1)


def miss_factor(theta: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """What a miss multiplies a stake by. A hit multiplies it by theta, so the bet is fair at this chance of a hit."""
    return (1 - theta * chance) / (1 - chance)


def stakes(draws: Draws, relevant: float) -> np.ndarray:
    """K(m) after each draw that counts. It is infinite once a miss has shown m to be impossible."""
    draws = draws.counted
    chance, theta = draws.chances(relevant), GRID[:, None]
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        factors = np.where(draws.hit, theta, miss_factor(theta, chance))
        return np.nan_to_num(np.exp(np.log(factors).cumsum(axis=1)), nan=0, posinf=np.inf).mean(axis=0)


def ruled_out(draws: Draws, relevant: int, confidence: float) -> bool:
    return bool(len(draws) and (stakes(draws, relevant) >= 1 / (1 - confidence)).any())


def most_relevant(draws: Draws, *, found: int, unread: int, confidence: float) -> int:
    """R⁺, so that recall is at least found / R⁺. `unread` is every document in scope that is not known either way."""
    draws, possible = draws.counted, range(found + 1, found + unread + 1)
    return found + bisect_left(possible, True, key=lambda relevant: ruled_out(draws, relevant, confidence))


def fewest_short_of(target: float, found: int) -> int:
    """The smallest count of relevant documents at which `found` is under the target."""
    return math.floor(found / target + 1e-9) + 1


def certified(draws: Draws, *, found: int, unread: int, target: float, confidence: float) -> bool:
    """Whether found / R⁺ has reached the target, without the search for R⁺."""
    short = fewest_short_of(target, found)
    return short > found + unread or ruled_out(draws, short, confidence)


def log_likelihood(draws: Draws, relevant: float | np.ndarray) -> np.ndarray:
    """Of all the draws, the pilot's too, for one count or for each of several."""
    chance = draws.chances(np.asarray(relevant)[..., None])
    with np.errstate(divide="ignore"):
        return np.log(np.where(draws.hit, chance, 1 - chance)).sum(axis=-1)


def likeliest_relevant(draws: Draws, *, found: int, unread: int) -> int:
    """The count of greatest likelihood. Its logarithm is concave, so this is where that stops rising."""
    # A hit that was later overturned leaves no count at or under `known` possible.
    least = min(max(found, int(draws.known[draws.hit].max(initial=-1)) + 1), found + unread)

    def past_the_top(relevant: int) -> bool:
        here, after = log_likelihood(draws, np.array([relevant, relevant + 1]))
        return not after > here

    return least + bisect_left(range(least, found + unread), True, key=past_the_top)
