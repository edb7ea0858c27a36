"""The map: a tile for each cluster, with its words and the figure that its shade stands for."""

from dataclasses import dataclass
from itertools import pairwise
from string import ascii_lowercase
from textwrap import wrap

import numpy as np

from apps.analytics.clusters.figures import Row
from apps.analytics.clusters.reading import Clusters
from apps.analytics.core.cluster_map import Box, tiles

WIDTH = 980
GAP, PADDING, LINE, LETTER = 4, 8, 16, 6.9
FIGURE_LETTER = 5.8
LOW = 58  # A lower tile has its figure beside its number, to leave room for words.
SMALLEST = 0.5  # No tile is drawn smaller than this share of the mean.
CODING, SCORE = "coding", "score"
SHADES = 4
CODING_KEY = ["None of those read", "Under 25%", "25% to 75%", "Over 75%"]


@dataclass(frozen=True)
class Tile:
    row: Row
    url: str
    box: Box
    shade: str
    figure: str
    lines: list[tuple[int, str]]  # Each with its height in the tile.

    @property
    def foot(self) -> float | None:
        return round(self.box.height - PADDING, 1) if self.box.height >= LOW else None

    @property
    def fitted_figure(self) -> str:
        """A narrow tile has "1 of 16" for "1 of 16 responsive". The key supplies the word."""
        return self.figure if len(self.figure) * FIGURE_LETTER < self.box.width - PADDING else _unworded(self.figure)


@dataclass(frozen=True)
class Map:
    height: int
    tiles: list[Tile]
    key: list[tuple[str, str]]  # Shades, and what they mean.
    width: int = WIDTH


def draw(clusters: Clusters, rows: list[Row], colour: str, sought: str) -> Map:
    """Without `colour` the tiles are plain."""
    rows = [row for row in rows if row.documents]
    height = min(300 + 13 * len(rows), 1300)
    sizes = np.array([row.documents for row in rows], float)
    centres = clusters.edition["centres"][[row.cluster.node for row in rows]]
    boxes = tiles(centres, sizes.clip(min=SMALLEST * sizes.sum() / max(len(rows), 1)), Box(0, 0, WIDTH, height))
    scores = [row.score for row in rows if row.score is not None]
    edges = np.linspace(min(scores, default=0), max(scores, default=0), SHADES + 1)
    drawn = []
    for row, (x, y, wide, high) in zip(rows, boxes, strict=True):
        box = Box(*(round(each, 1) for each in (x + GAP / 2, y + GAP / 2, wide - GAP, high - GAP)))
        shade, figure = _shaded(row, colour, edges, sought)
        drawn.append(Tile(row, clusters.url(row.cluster.key), box, shade, figure, _lines(row, box)))
    return Map(height, drawn, _key(colour, edges if scores else edges[:0]))


def _shaded(row: Row, colour: str, edges: np.ndarray, sought: str) -> tuple[str, str]:
    if not colour:
        return "plain", ""
    if not row.in_scope:
        return "unknown", "Out of scope"
    if colour == SCORE:
        if row.score is None:
            return "unknown", "No scores"
        return f"shade{edges[1:-1].searchsorted(row.score)}", f"Score {row.score:.1f}"
    if not row.read:
        return "unknown", "Unread"
    share = row.relevant / row.read
    return f"shade{(share > 0) + (share >= 0.25) + (share > 0.75)}", f"{row.relevant:,} of {row.read:,} {sought}"


def _unworded(figure: str) -> str:
    return figure.rstrip(ascii_lowercase).rstrip() if figure[:1].isdigit() else figure


def _key(colour: str, edges: np.ndarray) -> list[tuple[str, str]]:
    if not colour:
        return []
    spans = [f"{low:.1f} to {high:.1f}" for low, high in pairwise(edges)]
    meanings = CODING_KEY if colour == CODING else spans
    unknown = "Unread" if colour == CODING else "No scores"
    return [("unknown", unknown), *((f"shade{step}", meaning) for step, meaning in enumerate(meanings))]


def _lines(row: Row, box: Box) -> list[tuple[int, str]]:
    """As many terms as fit between the tile's number and its figure."""
    letters = max(int((box.width - 2 * PADDING) / LETTER), 2)
    room = max(int((box.height - PADDING) / LINE) - 2, 1)
    lines = wrap(", ".join(row.cluster.terms), letters, break_long_words=False, break_on_hyphens=False)[:room]
    lines = [line.rstrip(",") if len(line) > letters or line is lines[-1] else line for line in lines]
    cut = [line if len(line) <= letters else f"{line[: letters - 1]}…" for line in lines]
    return [(LINE * (place + 2) + 1, line) for place, line in enumerate(cut)]
