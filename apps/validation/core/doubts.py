"""Which decisions a model most doubts, from scores that never saw them."""

import numpy as np


def cut_off(scores: np.ndarray, relevant: np.ndarray) -> float:
    """The score at which relevance is as likely as not, by a logistic curve (Platt scaling).

    The ranker's own zero is too low, since it weighs a relevant document as several others.
    """
    from sklearn.linear_model import LogisticRegression

    curve = LogisticRegression(C=100).fit(scores[:, None].astype(float), relevant)
    slope, intercept = curve.coef_[0, 0], curve.intercept_[0]
    return float(-intercept / slope) if slope > 0 else 0.0


def most_doubted(margins: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    """The places of the decisions that the model contradicts, worst first. A margin is a score less the cut-off."""
    against = np.where(relevant, -margins, margins)
    places = np.flatnonzero(np.isfinite(against) & (against > 0))
    return places[np.argsort(-against[places], kind="stable")]
