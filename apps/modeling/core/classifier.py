"""What a learner that is not linear gives. It lives for one round: a replay fits it again from the same seed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from apps.modeling.core.learners import Rule
from apps.modeling.core.linear import Model
from apps.modeling.core.store import Features

if TYPE_CHECKING:
    from apps.modeling.core.layout import Layout

PAIRS_A_CHUNK = 4_000_000  # Of a document and an example that it is compared with.


@dataclass(frozen=True, eq=False)
class Classifier:
    lineage: str
    layout: "Layout"
    rule: Rule
    comparisons: int  # For each document.
    prior: Model | None = None
    share: float = 0.0  # The prior's, of the score.

    def scores(self, features: Features, numbers: np.ndarray) -> np.ndarray:
        """Of those documents, without the prior."""
        from apps.modeling.core.training import chunks

        rows_of, scores = self.layout.reader(features), np.empty(len(numbers), np.float32)
        for span in chunks(features, numbers, max(PAIRS_A_CHUNK // self.comparisons, 1)):
            scores[span] = self.rule(rows_of(numbers[span]))
        return scores
