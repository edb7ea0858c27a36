"""Tiles for clusters: each one's area follows its weight, and alike clusters lie together."""

from typing import NamedTuple

import numpy as np


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def tiles(centres: np.ndarray, weights: np.ndarray, box: Box) -> list[Box]:
    """The clusters are halved along the direction in which they differ most, the box across its longer side."""
    if len(weights) <= 1:
        return [box] * len(weights)
    centred = centres - centres.mean(axis=0)
    along = np.linalg.eigh(centred @ centred.T)[1][:, -1]
    order = np.argsort(along if along[0] <= 0 else -along, kind="stable")
    shares = weights[order].cumsum()[:-1] / weights.sum()
    cut = int(np.abs(shares - 0.5).argmin())
    share, (x, y, width, height) = float(shares[cut]), box
    if width > 1.5 * height:  # Words need tiles that are wider than tall.
        halves = Box(x, y, width * share, height), Box(x + width * share, y, width * (1 - share), height)
    else:
        halves = Box(x, y, width, height * share), Box(x, y + height * share, width, height * (1 - share))
    placed: dict[int, Box] = {}
    for part, half in zip(np.split(order, [cut + 1]), halves, strict=True):
        placed.update(zip(part.tolist(), tiles(centres[part], weights[part], half), strict=True))
    return [placed[place] for place in range(len(weights))]
