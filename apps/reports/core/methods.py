"""The ways of reading a set that a study compares. Each gives an order, in which every document counts as read."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from apps.modeling.core.learners import DEFAULT, LEARNERS
from apps.modeling.core.ranker import Settings
from apps.modeling.core.store import Features
from apps.protocols.core.protocol import CAL, SAL, SIMILARITY, SPL, Protocol
from apps.protocols.core.simulator import ReviewerError, coded_with, reading_order
from apps.reports.core.measures import EFFORTS, RECALLS, finds_in, needed_for, reading_for

RANDOM, KEYWORDS, BM25 = "random", "keywords", "bm25"
PROTOCOLS = (CAL, SAL, SPL)
BASELINES = {KEYWORDS: "Keywords", BM25: "BM25", SIMILARITY: "Similarity to the seeds", RANDOM: "Random order"}


class Method(NamedTuple):
    kind: str
    learner: str = ""  # A baseline has none.

    @property
    def key(self) -> str:
        return f"{self.kind}-{self.learner}" if self.learner else self.kind

    @property
    def label(self) -> str:
        return f"{self.kind.upper()} ({LEARNERS[self.learner].label})" if self.learner else BASELINES[self.kind]


@dataclass(frozen=True)
class Trial:
    """What all methods share. Arrays are by place in the set."""

    features: Features
    request: str
    relevant: np.ndarray
    keyword_scores: np.ndarray  # BM25 for the query's hits, and below 0 for the other documents.
    seed_hits: int = 0  # So many of the best hits are the seed set. With 0, all starts from the request.
    batch: int = 10
    control_size: int | None = None
    round_size: int | None = None
    error: ReviewerError = ReviewerError()  # noqa: RUF009
    until: float = max(RECALLS)


class Run(NamedTuple):
    order: np.ndarray
    finds: np.ndarray  # How many had been read as each relevant document was,
    kept: np.ndarray  # and the same of those that the reviewer also coded relevant.
    control: int = 0
    training: int = 0
    stop: int | None = None  # Where the method would itself have stopped.


def methods_of(protocols: Sequence[str], learners: Sequence[str]) -> list[Method]:
    return [Method(kind, learner) for kind in protocols for learner in learners] + list(map(Method, BASELINES))


def narrowed(features: Features, numbers: np.ndarray) -> Features:
    """Only those documents, numbered from 0, so that a round takes the set's time. Idf stays the matter's."""
    if len(numbers) == features.count:
        return features
    view = copy(features)
    view.count, view.rows, view.rankable = len(numbers), features.rows[numbers], features.rankable[numbers]
    return view


def run_method(
    trial: Trial, method: Method, seed: int, progress: Callable[[int, int], None] = lambda found, needed: None
) -> Run:
    """It reads far enough for every recall and effort that is reported. `progress` may raise, to stop it."""
    relevant, size = int(trial.relevant.sum()), len(trial.relevant)
    at_least = reading_for(max(EFFORTS), relevant, size)
    shuffled = np.random.default_rng([seed, 0x5B]).permutation(size)
    by_bm25 = shuffled[np.argsort(-trial.keyword_scores[shuffled], kind="stable")]
    hits = shuffled[trial.keyword_scores[shuffled] >= 0]
    control = training = 0
    stop: int | None
    if method.kind == KEYWORDS:
        order, stop = hits, len(hits)
    elif method.kind in (RANDOM, BM25):
        order, stop = by_bm25 if method.kind == BM25 else shuffled, None
        order = order[: max(finds_in(order, trial.relevant)[needed_for(trial.until, relevant) - 1], at_least)]
    else:
        reading = reading_order(
            trial.features,
            trial.request,
            trial.relevant,
            Protocol(method.kind, control_size=trial.control_size, round_size=trial.round_size),
            settings=Settings(learner=method.learner or DEFAULT, selection=trial.features.preparation.selection),
            seed=seed,
            error=trial.error,
            batch=trial.batch,
            until=trial.until,
            at_least=at_least,
            seeds=by_bm25[: min(trial.seed_hits, len(hits))].tolist(),
            progress=progress,
        )
        order, control, training, stop = reading.order, reading.control, reading.training, reading.stop
    kept = trial.relevant & coded_with(trial.relevant, trial.error, seed)
    return Run(order, finds_in(order, trial.relevant), finds_in(order, kept), control, training, stop)
