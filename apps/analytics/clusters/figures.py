"""How far a review has got in each cluster."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pyroaring import AbstractBitMap

from apps.analytics.clusters.reading import Cluster, Clusters
from apps.coding.blindness import blind_to
from apps.documents.core.bitmaps import numbers_in
from apps.documents.numbers import numbers_for_review
from apps.matters.models import User
from apps.modeling.core.scale import shown
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.modeling.ranking import all_scores
from apps.modeling.scopes import within_scope
from apps.queues.seeds.queueing import teachable, unqueued


@dataclass(frozen=True)
class Row:
    """With a review, all but `documents` are of its scope."""

    cluster: Cluster
    query: str
    documents: int
    in_scope: int
    read: int
    relevant: int  # Of those read.
    score: float | None  # The mean, in points.


@dataclass(frozen=True)
class Gap:
    """A cluster in which nobody has read anything."""

    row: Row
    queued: int  # Of its documents, those that wait in a seed set.


@dataclass
class Figures:
    """For a supervisor. What they have to code blind counts as unread and unscored."""

    clusters: Clusters
    review: Review | None
    reader: User

    def row(self, cluster: Cluster) -> Row:
        sums = self._sums[:, [leaf.node for leaf in cluster.leaves]].sum(axis=1)
        documents, in_scope, read, relevant, scored = map(int, sums[:5])
        score = round(shown(float(sums[5]) / scored), 1) if scored else None
        return Row(cluster, self.clusters.query(cluster.key), documents, in_scope, read, relevant, score)

    def central(self, cluster: Cluster, count: int) -> list[int]:
        """With a review, those that it could still learn from and has not queued."""
        return self.clusters.central(cluster, self._open, count)

    @cached_property
    def in_scope(self) -> list[Row]:
        """A row for each cluster that has no sub-clusters, and each sub-cluster."""
        return [row for row in map(self.row, self.clusters.named("").leaves) if row.in_scope]

    @cached_property
    def gaps(self) -> list[Gap]:
        """Largest first."""
        queued = self._tally(numbers_in(teachable(self.review) - self._unqueued)) if self.review else self._sums[2]
        unread = sorted((row for row in self.in_scope if not row.read), key=lambda row: -row.in_scope)
        return [Gap(row, int(queued[row.cluster.node])) for row in unread]

    @cached_property
    def unclustered(self) -> int:
        """Of the documents in scope: those that have no words in common with others, or came after the clusters."""
        return len(self._scope) - int(self._sums[1].sum())

    @cached_property
    def _live(self) -> AbstractBitMap:
        return numbers_for_review(self.clusters.matter)

    @cached_property
    def _scope(self) -> AbstractBitMap:
        return within_scope(self.review, self._live) if self.review else self._live

    @cached_property
    def _blind(self) -> AbstractBitMap:
        return blind_to(self.clusters.matter, self.reader)

    @cached_property
    def _unqueued(self) -> AbstractBitMap:
        return unqueued(self.review) if self.review else self._live

    @cached_property
    def _open(self) -> np.ndarray:
        mask = np.zeros(self.clusters.edition.count, bool)
        mask[self._covered(numbers_in(self._unqueued - self._blind))] = True
        return mask

    @cached_property
    def _sums(self) -> np.ndarray:
        """By leaf: documents, in scope, read, relevant, scored, and the total of the scores."""
        sums = np.zeros((6, len(self.clusters.edition["parents"])))
        sums[0] = self._tally(numbers_in(self._live))
        sums[1] = sums[0] if self._scope is self._live else self._tally(numbers_in(self._scope))
        if self.review:
            rows, visible = judgments_of(self.review).settled, self._covered(numbers_in(self._scope - self._blind))
            mask = np.zeros(self.clusters.edition.count + 1, bool)
            mask[visible] = True
            read = rows.compress((rows["first_read"] > 0) & mask.take(rows["number"], mode="clip"))
            sums[2], sums[3] = self._tally(read["number"]), self._tally(read["number"][read["relevant"]])
            if (scores := all_scores(self.review)) is not None:
                visible = visible[: visible.searchsorted(len(scores))]
                values = np.asarray(scores).take(visible)
                scored, values = visible[np.isfinite(values)], values[np.isfinite(values)]
                sums[4], sums[5] = self._tally(scored), self._tally(scored, values)
        return sums

    def _tally(self, numbers: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        edition = self.clusters.edition
        leaves = edition["leaves"].take(self._covered(numbers))
        return np.bincount(leaves + 1, weights, len(edition["parents"]) + 1)[1:]

    def _covered(self, numbers: np.ndarray) -> np.ndarray:
        return numbers[: numbers.searchsorted(numbers.dtype.type(self.clusters.edition.count))]
