"""Tiles for clusters: each one's area follows its weight, and alike clusters lie together."""

from typing import NamedTuple

import numpy as np

ASPECT = 1.6  # Words need tiles that are wider than tall.


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def tiles(centres: np.ndarray, weights: np.ndarray, box: Box) -> list[Box]:
    """The clusters are halved along the direction in which they differ most, and the box with them."""
    if len(weights) <= 1:
        return [box] * len(weights)
    centred = centres - centres.mean(axis=0)
    along = np.linalg.eigh(centred @ centred.T)[1][:, -1]
    order = np.argsort(along if along[0] <= 0 else -along, kind="stable")
    shares = weights[order].cumsum()[:-1] / weights.sum()
    middle = int(np.abs(shares - 0.5).argmin())
    cuts = range(max(middle - 1, 0), min(middle + 2, len(shares)))
    options = [(cut, halves) for cut in cuts for halves in _halvings(box, float(shares[cut]))]
    cut, halves = min(options, key=lambda option: max(map(_awkwardness, option[1])))
    placed: dict[int, Box] = {}
    for part, half in zip(np.split(order, [cut + 1]), halves, strict=True):
        placed.update(zip(part.tolist(), tiles(centres[part], weights[part], half), strict=True))
    return [placed[place] for place in range(len(weights))]


def _halvings(box: Box, share: float) -> list[tuple[Box, Box]]:
    x, y, width, height = box
    return [
        (Box(x, y, width * share, height), Box(x + width * share, y, width * (1 - share), height)),
        (Box(x, y, width, height * share), Box(x, y + height * share, width, height * (1 - share))),
    ]


def _awkwardness(box: Box) -> float:
    return abs(float(np.log(box.width / box.height / ASPECT)))
