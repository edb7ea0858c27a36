"""How long a round will take, from sizes alone: nothing is fitted to find out."""

from dataclasses import dataclass

from apps.modeling.core.latent import KINDS
from apps.modeling.core.learners import DEFAULT, LEARNERS, Learner
from apps.modeling.core.ranker import Settings
from apps.modeling.core.store import Features

KEEPS_UP, SLOW, TOO_SLOW = "keeps up", "slow", "too slow"
PATIENCE = 10  # Seconds. With longer rounds, reviewers are served by a model that is many decisions behind.
LONGEST = 1800
LATER_SHARE, LATER_MOST = 0.2, 5000  # The decisions of a review that is well under way.


@dataclass(frozen=True)
class Size:
    documents: int
    terms: float  # In the mean document.

    @classmethod
    def of(cls, features: Features | None) -> "Size":
        return cls(features.count, len(features.columns) / max(len(features.numbers), 1)) if features else cls(0, 0)

    def later(self, decisions: int) -> int:
        return max(decisions, min(int(self.documents * LATER_SHARE), LATER_MOST))


@dataclass(frozen=True)
class Estimate:
    learner: Learner
    now: float
    later: float

    @property
    def verdict(self) -> str:
        """The default is never refused: a review must have some learner."""
        if self.later > LONGEST and self.learner.name != DEFAULT:
            return TOO_SLOW
        return SLOW if self.later > PATIENCE else KEEPS_UP


def estimate(size: Size, settings: Settings, decisions: int) -> Estimate:
    now, later = (round_seconds(size, settings, count) for count in (decisions, size.later(decisions)))
    return Estimate(LEARNERS[settings.learner], now, later)


def round_seconds(size: Size, settings: Settings, decisions: int) -> float:
    learner = LEARNERS[settings.learner]
    pace, themes = learner.pace, settings.latent_dimensions if learner.dense and settings.latent in KINDS else 0
    examples = min(decisions + min(settings.background_size, size.documents), pace.most_examples) / 1000
    fitting = pace.fit * (examples * (size.terms + themes / 2) / 100) ** pace.growth
    # Two documents share few of their terms, but all of their themes.
    comparing = pace.compare * examples * (size.terms + 4 * themes) / 100
    scoring = pace.score * size.terms / 100 + themes / 10_000 + comparing
    return fitting + scoring * size.documents / 10_000


def in_words(seconds: float) -> str:
    if seconds < 1:
        return "under 1 s"
    if seconds < 90:
        return f"about {seconds:.0f} s"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:,.0f} h"
