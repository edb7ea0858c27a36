"""Clusters in two levels. Clusters are only ever added, and a document that has one stays in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from apps.analytics.core import kmeans

Vectors = Callable[[np.ndarray], np.ndarray]  # From document numbers.

NONE = -1  # The cluster of a document without a vector, and the parent of a cluster at the top.
SAMPLE, SUB_SAMPLE = 20_000, 3000  # Centres are fitted on so many documents.
AT_ONCE = 20_000
TILT = 0.001
ALIKE = 0.97  # A cluster with so high a mean cosine to its centre, such as a form letter, is not split.
MOST_BY_DEFAULT, MOST_SUBCLUSTERS, FEWEST_TO_SPLIT = 48, 12, 40


@dataclass(frozen=True)
class Plan:
    k: int | None = None  # None for a number that suits the collection's size.
    distance: str = "cosine"
    starts: Sequence[int] = ()  # The documents that the clusters start from, one each.
    seed: int = 0


def usual_k(documents: int) -> int:
    return max(1, min(round(1.7 * documents**0.25), documents // 4, MOST_BY_DEFAULT))


@dataclass
class Tree:
    plan: Plan
    vectors: Vectors
    parents: list[int]  # By cluster.
    centres: np.ndarray  # By cluster.
    leaves: np.ndarray  # By document: its sub-cluster or, if its cluster has none, that.
    gaps: np.ndarray  # By document: how far it is from that one's centre.

    @classmethod
    def empty(cls, plan: Plan, vectors: Vectors, count: int) -> "Tree":
        centres = vectors(np.empty(0, int))
        return cls(plan, vectors, [], centres, np.full(count, NONE, np.int16), np.zeros(count, np.float32))

    def place(self, numbers: np.ndarray, *, grow: bool) -> None:
        """Put these documents in their nearest clusters. With `grow`, they may form further ones."""
        self.leaves[numbers] = NONE
        usable = np.concatenate([part[self.vectors(part).any(axis=1)] for part in _parts(numbers)])
        self._share_out(NONE, usable, grow)
        tops = self.leaves[usable]
        for top in np.unique(tops[tops != NONE]).tolist():
            self._share_out(top, usable[tops == top], grow)

    def recentre(self) -> None:
        """For vectors of another fit: the centres are found again from the members, which stay where they are."""
        self.centres = np.zeros((len(self.parents), self.vectors(np.empty(0, int)).shape[1]), np.float32)
        for node in range(len(self.parents)):
            if len(members := self.members(node)):
                self.centres[node] = kmeans.centre_of(self.vectors(self._sample(members, SAMPLE)), self.plan.distance)
            if node not in self.parents:
                self._assign(members, [node])

    def members(self, node: int) -> np.ndarray:
        inside = np.zeros(len(self.parents) + 1, bool)  # The last is NONE's.
        inside[:-1] = True if node == NONE else np.array(self.parents) == node
        inside[node] = node != NONE
        return np.flatnonzero(inside[self.leaves])

    def _share_out(self, parent: int, numbers: np.ndarray, grow: bool) -> None:
        children = self._children(parent)
        if grow and len(numbers):
            if parent != NONE and not children:
                numbers = self.members(parent)
            added = self._new_centres(parent, self.centres[children], numbers)
            if parent == NONE or len(children) + len(added) > 1:
                self.parents += [parent] * len(added)
                self.centres = np.vstack([self.centres, added])
        if targets := self._children(parent):
            self._assign(numbers, targets)

    def _new_centres(self, parent: int, known: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        plan, size = self.plan, len(self.members(parent))
        if parent != NONE:
            wanted = min(round((size / 10) ** 0.5), MOST_SUBCLUSTERS) if size >= FEWEST_TO_SPLIT else 0
        elif plan.k is None:
            wanted = usual_k(size + len(numbers))
        else:
            wanted = 0 if len(known) else plan.k
        if wanted <= len(known):
            return known[:0]
        sample = self.vectors(self._sample(numbers, SAMPLE if parent == NONE else SUB_SAMPLE))
        if parent == NONE and plan.starts:
            return kmeans.refined(sample, self.vectors(np.array(plan.starts)), plan.distance)
        if parent != NONE and not len(known) and np.linalg.norm(sample.mean(axis=0)) > ALIKE:
            return known
        tries = 3 if parent == NONE and plan.distance != "manhattan" else 1
        random = np.random.default_rng([plan.seed, parent + 1])
        return kmeans.further_centres(sample, known, wanted - len(known), plan.distance, random, tries)

    def _assign(self, numbers: np.ndarray, nodes: list[int]) -> None:
        for part in _parts(numbers):
            vectors = self.vectors(part)
            chosen, gaps = kmeans.nearest(vectors, self.centres[nodes], self.plan.distance)
            # A slight tilt, so that equal gaps mean copies: a cluster of two has both at the same distance.
            self.gaps[part] = gaps + vectors @ (TILT * np.sin(np.arange(1, vectors.shape[1] + 1, dtype=np.float32)))
            self.leaves[part] = np.array(nodes)[chosen]

    def _children(self, parent: int) -> list[int]:
        return [node for node, above in enumerate(self.parents) if above == parent]

    def _sample(self, numbers: np.ndarray, size: int) -> np.ndarray:
        return np.sort(np.random.default_rng(self.plan.seed).choice(numbers, min(size, len(numbers)), replace=False))


def _parts(numbers: np.ndarray) -> list[np.ndarray]:
    return np.array_split(numbers, len(numbers) // AT_ONCE + 1)
