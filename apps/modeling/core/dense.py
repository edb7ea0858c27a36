"""Columns that every document has a value in: other fields' predictions (`extra`), and latent themes.

A column's number says what it is, so that a saved model needs nothing else to name it.
"""

from collections.abc import Callable

import numpy as np

from apps.modeling.core.latent import KINDS, LatentSpace, generation_of, latent_space
from apps.modeling.core.store import Features

DENSE = 2**31  # Column j of `extra` is DENSE + j.
LATENT = DENSE + 2**30  # Plus the column's place in an array of this shape:
SHAPE = (len(KINDS), 32, 512, 512)  # kind, generation, dimensions, theme.


def latent_columns(features: Features, kind: str, dimensions: int) -> np.ndarray:
    first = LATENT + int(np.ravel_multi_index((KINDS.index(kind), generation_of(features), dimensions, 0), SHAPE))
    return np.arange(first, first + dimensions, dtype=np.uint32)


def space_of(features: Features, column: int) -> LatentSpace:
    kind, generation, dimensions, _ = map(int, np.unravel_index(column - LATENT, SHAPE))
    return latent_space(features, KINDS[kind], dimensions, generation)


def theme_terms(features: Features, column: int) -> list[str]:
    """The strongest terms of a latent column's theme, to name it by."""
    return space_of(features, column).theme_terms(column % SHAPE[-1])


def dense_reader(
    features: Features, columns: np.ndarray, extra: np.ndarray | None
) -> Callable[[np.ndarray], np.ndarray]:
    """A function from documents' numbers to their values in the dense `columns`, which are in ascending order."""
    others, themes = columns[columns < LATENT] - DENSE, columns[columns >= LATENT]
    if len(others) and (extra is None or others[-1] >= extra.shape[1]):
        raise ValueError("The model needs the predictions of other fields that it was fitted with.")
    space = space_of(features, int(themes[0])) if len(themes) else None

    def read(numbers: np.ndarray) -> np.ndarray:
        values = np.zeros((len(numbers), len(columns)), np.float32)
        if extra is not None:
            known = numbers < len(extra)  # Documents loaded since have no prediction yet.
            values[known, : len(others)] = np.nan_to_num(extra[numbers[known]][:, others], posinf=0, neginf=0)
        if space:
            values[:, len(others) :] = space.vectors(numbers)[:, themes % SHAPE[-1]]
        return values

    return read


def dense_values(features: Features, columns: np.ndarray, numbers: np.ndarray, extra: np.ndarray | None) -> np.ndarray:
    """A row for each document. Times a model's weights for those columns, these are their parts of its score."""
    return dense_reader(features, columns, extra)(np.asarray(numbers))
