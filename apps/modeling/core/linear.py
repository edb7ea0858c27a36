"""A linear model as plain numbers, and its file."""

import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

_HEADER = struct.Struct("<8s32sdq")
_MAGIC = b"linear\x00\x01"


@dataclass(frozen=True, eq=False)
class Model:
    """A weight for each of some columns, in ascending order. It multiplies scaled tf: idf is already in it.

    From `dense.DENSE` on, a weight multiplies what `dense.dense_values` gives.
    """

    lineage: str
    columns: np.ndarray
    weights: np.ndarray
    intercept: float
    extra: np.ndarray | None = None  # As given to `fit`. It is not saved.

    def save(self, path: Path) -> None:
        draft = path.with_name(f"{path.name}.draft")
        with draft.open("wb") as file:
            file.write(_HEADER.pack(_MAGIC, self.lineage.encode(), self.intercept, len(self.columns)))
            file.write(self.columns.astype("<u4").data)
            file.write(self.weights.astype("<f4").data)
        draft.replace(path)

    @classmethod
    def load(cls, path: Path) -> "Model":
        """Raises ValueError if the file is not a whole model."""
        content = path.read_bytes()
        if not content.startswith(_MAGIC) or len(content) < _HEADER.size:
            raise ValueError(f"{path.name} is not a model.")
        _, lineage, intercept, size = _HEADER.unpack_from(content)
        columns = np.frombuffer(content, "<u4", size, _HEADER.size)
        weights = np.frombuffer(content, "<f4", size, _HEADER.size + columns.nbytes)
        return cls(lineage.decode(), columns, weights, intercept)

    def blend(self, other: "Model", share: float) -> "Model":
        """The model whose score is `share` of the other's and the rest of this one's."""
        columns, places = np.unique(np.r_[self.columns, other.columns], return_inverse=True)
        weights = np.bincount(places, np.r_[(1 - share) * self.weights, share * other.weights], len(columns))
        intercept = (1 - share) * self.intercept + share * other.intercept
        return Model(self.lineage, columns.astype(np.uint32), weights.astype(np.float32), intercept, self.extra)
