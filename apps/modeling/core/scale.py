"""The one scale on which people see scores. Files and records keep the learner's own numbers.

It is a straight line, so that terms' contributions add up on it too and no two scores fall together at an end. It is
not a probability: the coded documents are no random sample, and a curve fitted to them would mislead about the rest.
"""

from typing import TYPE_CHECKING, overload

if TYPE_CHECKING:
    import numpy as np

BOUNDARY = 50
POINTS = 25  # For one unit of the learner's own score, which for an SVM is its margin.


@overload
def shown(score: float) -> float: ...
@overload
def shown(score: "np.ndarray") -> "np.ndarray": ...
def shown(score: "float | np.ndarray") -> "float | np.ndarray":
    return BOUNDARY + POINTS * score
