"""The numbers behind the gain curve, the fall in precision and the distribution of scores."""

from dataclasses import dataclass

import numpy as np

CURVE_POINTS = 400
MOST_BATCHES = 40
BATCH_SIZES = [step * 10**power for power in range(8) for step in (10, 25, 50)]
MOST_RECENT = 250
MOST_BINS = 50
BIN_WIDTHS = [step * 10.0**power for power in range(-2, 4) for step in (1, 2, 5)]


@dataclass(frozen=True)
class Batch:
    first: int
    last: int
    relevant: int

    @property
    def size(self) -> int:
        return self.last - self.first + 1

    @property
    def precision(self) -> float:
        return self.relevant / self.size


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    unread: int
    relevant: int
    not_relevant: int


def gain_curve(finds: np.ndarray) -> list[tuple[int, int]]:
    """`finds` is whether each document is relevant, in reading order."""
    found = np.append(0, finds.cumsum())
    points = np.unique(np.linspace(0, len(finds), CURVE_POINTS).round().astype(int))
    return list(zip(points.tolist(), found[points].tolist(), strict=True))


def batches_of(finds: np.ndarray) -> list[Batch]:
    """Whole batches only, and larger ones in a longer review, so that each precision means something."""
    size = _batch_size(finds)
    counts = finds[: len(finds) // size * size].reshape(-1, size).sum(axis=1).tolist()
    return [Batch(place * size + 1, (place + 1) * size, count) for place, count in enumerate(counts)]


def recent_batch(finds: np.ndarray) -> Batch | None:
    size = min(_batch_size(finds), MOST_RECENT)
    return Batch(len(finds) - size + 1, len(finds), int(finds[-size:].sum())) if len(finds) >= size else None


def score_bins(unread: np.ndarray, relevant: np.ndarray, not_relevant: np.ndarray) -> list[Bin]:
    """From the scores of each kind of document. Those that cannot be ranked are left out."""
    kinds = [scores[np.isfinite(scores)] for scores in (unread, relevant, not_relevant)]
    if not (ends := [float(end(scores)) for scores in kinds if len(scores) for end in (np.min, np.max)]):
        return []
    width = next((width for width in BIN_WIDTHS if max(ends) - min(ends) < width * (MOST_BINS - 1)), BIN_WIDTHS[-1])
    places = [np.floor(scores / width).astype(np.intp) for scores in kinds]
    first = min(int(each.min()) for each in places if len(each))
    count = max(int(each.max()) for each in places if len(each)) - first + 1
    columns = [np.bincount(each - first, minlength=count).tolist() for each in places]
    rows = enumerate(zip(*columns, strict=True), first)
    return [Bin(round(place * width, 2), round((place + 1) * width, 2), *counts) for place, counts in rows]


def _batch_size(finds: np.ndarray) -> int:
    return next(size for size in BATCH_SIZES if len(finds) <= size * MOST_BATCHES)
