"""Each document's place among the matter's concepts: a vector of length 1, or of zeros if it has no known word."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from uuid import uuid4

import numpy as np

from apps.analytics.analyses import Result, Work, edition_of
from apps.analytics.core.concepts import FIT, Concepts, fit_concepts
from apps.analytics.core.editions import Edition
from apps.matters.models import Matter
from apps.matters.progress import silent
from apps.modeling.core.store import DamagedFeatures, Features
from apps.modeling.features import current_features, update_features

NAME = "concepts"
OUTGROWN = 1.5  # The concepts are fitted again when the matter is so many times as large as it was for the last fit.
MOST_UNANALYSED = 50_000  # So many newer documents are folded in by whoever asks.


@dataclass(frozen=True, eq=False)
class Space:
    """It covers every document that has features, also those newer than its edition."""

    concepts: Concepts
    fit: str  # Vectors may be compared only with those of the same fit.
    parts: list[np.ndarray]  # End to end, a vector for each of the features' stored rows.

    @property
    def features(self) -> Features:
        return self.concepts.features

    @property
    def count(self) -> int:
        return self.features.count

    @property
    def dimensions(self) -> int:
        return self.concepts.dimensions

    def vectors(self, numbers: np.ndarray) -> np.ndarray:
        """A float32 row for each document. One that is set aside, withdrawn or beyond `count` has zeros."""
        numbers = np.asarray(numbers, np.int64)
        vectors, places = np.zeros((len(numbers), self.dimensions), np.float32), np.flatnonzero(numbers < self.count)
        rows = self.features.rows[numbers[places]]
        for start, part in zip(self._starts, self.parts, strict=False):
            inside = (rows >= start) & (rows < start + len(part))
            vectors[places[inside]] = part.take(rows[inside] - start, axis=0)
        return vectors

    def cosines(self, vector: np.ndarray) -> np.ndarray:
        """With every document, by number."""
        stored = np.concatenate([np.empty(0, np.float32), *(part @ vector for part in self.parts)])
        return stored if len(stored) == self.count else stored.take(self.features.rows)

    @cached_property
    def _starts(self) -> list[int]:
        return np.cumsum([0, *map(len, self.parts)]).tolist()


def space_of(matter: Matter) -> Space | None:
    """None until the analysis has run, and from a change of features or a very large load until it has run again."""
    edition, features = edition_of(matter, NAME), _features(matter)
    if not edition or not features or edition.facts["lineage"] != features.lineage:
        return None
    return _space(edition, features) if 0 <= len(features.numbers) - edition.facts["rows"] <= MOST_UNANALYSED else None


def basis(matter: Matter) -> str:
    """A column means the same term only within one lineage of features."""
    update_features(matter, silent)
    return features.lineage if (features := _features(matter)) else ""


def build(work: Work) -> Result:
    features, before = current_features(work.matter), work.before
    if features is None:
        return Result({}, "no documents", {"lineage": ""})
    rows = len(features.numbers)
    if before and before.facts["lineage"] == features.lineage and rows < OUTGROWN * before.facts["fitted"]:
        concepts, facts, parts = _concepts(before, features), before.facts, _parts(before)
    else:
        work.progress("Finding concepts", 0, None)
        concepts, parts = fit_concepts(features), []
        facts = {"lineage": features.lineage, "fit": uuid4().hex, "fitted": rows}
    # Files are shared with the edition before. Small ones are merged as they pile up.
    start, merged = sum(map(len, parts)), list[np.ndarray]()
    first = start
    while parts and len(parts[-1]) <= rows - first:
        merged.insert(0, parts.pop())
        first -= len(merged[0])
    added, filled = np.empty((rows - first, concepts.dimensions), np.float32), 0
    for source in (merged, concepts.folded_in(start)):
        for vectors in source:
            added[filled : filled + len(vectors)] = vectors
            filled += len(vectors)
            work.progress("Placing documents among the concepts", filled, len(added))
    parts += [added] if len(added) else []
    arrays = dict(concepts.arrays) | {f"vectors{place}": part for place, part in enumerate(parts)}
    summary = f"{concepts.dimensions} concepts over {len(concepts.arrays['columns']):,} terms"
    return Result(arrays, summary, facts | {"rows": rows, "parts": len(parts)})


@lru_cache(maxsize=4)
def _space(edition: Edition, features: Features) -> Space:
    concepts = _concepts(edition, features)
    return Space(concepts, edition.facts["fit"], [*_parts(edition), *concepts.folded_in(edition.facts["rows"])])


def _concepts(edition: Edition, features: Features) -> Concepts:
    return Concepts(features, {name: edition[name] for name in FIT})


def _parts(edition: Edition) -> list[np.ndarray]:
    return [edition[f"vectors{place}"] for place in range(edition.facts["parts"])]


def _features(matter: Matter) -> Features | None:
    try:
        return current_features(matter)
    except DamagedFeatures:
        return None
