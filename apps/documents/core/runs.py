"""Runs of neighbouring places in an array."""

import numpy as np


def places_in_runs(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Every place of each run, end to end."""
    return np.arange(lengths.sum()) + (starts - lengths.cumsum() + lengths).repeat(lengths)
