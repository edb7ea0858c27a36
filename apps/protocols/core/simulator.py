"""A review under any protocol, with known answers for a reviewer. It chooses and stops as a live one does."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from pyroaring import BitMap

from apps.modeling.core import ranker, suggesting
from apps.modeling.core.learners import DEFAULT
from apps.modeling.core.shortlist import SecondLook, Vectors, second_look
from apps.modeling.core.store import Features
from apps.protocols.core.choosing import lines_for, mixed, training_documents
from apps.protocols.core.cutting import BOUNDARY, Point, best_f1, curve, ranked_above, suggested
from apps.protocols.core.nearness import classed, nearness
from apps.protocols.core.protocol import CAL, SIMILARITY, Protocol, Stage, Standing, stage_of
from apps.validation.core.control import cut_offs
from apps.validation.core.drawing import draw_sample
from apps.validation.core.rehearsal import certified_review


class ReviewerError(NamedTuple):
    misses: float = 0.0  # The chance that a relevant document is coded not relevant.
    false_alarms: float = 0.0  # And the reverse.


@dataclass
class Reading:
    """The order goes on past the point at which the protocol stops, as if its cut-off were lowered."""

    order: np.ndarray  # Document numbers.
    coded: np.ndarray  # How the reviewer codes each document, by number.
    control: int = 0  # The order begins with so many control documents,
    training: int = 0  # and then so many seeds and training documents.
    stop: int | None = None  # How far the protocol goes, all told. CAL has no end of its own.
    classed: int = 0  # Similarity accepts so many, which follow the seeds, without reading them.
    guessed: bool = False  # No control document was relevant, so the cut-off is only the model's boundary.
    measures: list[float | None] = field(default_factory=list)  # The control set's F1 after each round.


def reading_order(
    features: Features,
    request: str,
    answers: np.ndarray,
    protocol: Protocol = Protocol(),  # noqa: B008
    *,
    settings: ranker.Settings = ranker.Settings(),  # noqa: B008
    seed: int = 0,
    error: ReviewerError = ReviewerError(),  # noqa: B008
    batch: int = 10,
    until: float | None = 1.0,
    at_least: int = 0,
    seeds: Sequence[int] = (),
    inputs: Mapping[str, Any] | None = None,
    other_fields: np.ndarray | None = None,
    vectors: Vectors | None = None,
    topic: str = "",
    progress: Callable[[int, int], None] = lambda found, needed: None,
) -> Reading:
    """`answers` is the truth, by number. The order ends once it has a recall of `until` and `at_least` documents.

    `seeds` are read first, but for any that the control set takes. `inputs` go to `ranker.fit`, such as `texts`.
    `other_fields` has a column of answers for each. What is read of them trains predictions, which become features.
    `batch` is of CAL's rounds. `progress` may raise, to stop the simulation.
    With no `until`, CAL reads until its certificate says that it may stop. `topic` then gives it draws of its own.
    """
    coded, protocol = coded_with(answers, error, seed), protocol.filled_in(features.count)
    review = _Review(features, request, coded, protocol, settings, seed, inputs or {}, other_fields, vectors)
    # Less a trifle, since 0.55 * 100 is a little over 55 in floating point.
    needed = min(max(math.ceil((until or 1) * answers.sum() - 1e-9), 1), int(answers.sum()))
    reading, at_least = Reading(np.empty(0, np.int64), coded), min(at_least, features.count)
    given = np.array(list(dict.fromkeys(seeds)), np.int64)
    if protocol.kind == CAL and until is None:
        for step in certified_review(review.ranking, coded, batch=batch, seed=f"{seed}:{topic}"):
            reading.order = step.read
            progress(int(answers[step.read].sum()), needed)
    elif protocol.kind == CAL:
        reading.order, reading.training = given, len(given)
        while (found := int(answers[reading.order].sum())) < needed or len(reading.order) < at_least:
            progress(min(found, needed), needed)
            reading.order = np.r_[reading.order, review.ranking(reading.order, batch)]
    else:
        for _ in review.in_stages(reading, given):
            progress(min(int(answers[reading.order].sum()), needed), needed)
        reached = int(np.cumsum(answers[reading.order]).searchsorted(needed)) + 1
        reading.order = reading.order[: max(reached, at_least, reading.stop or 0)]
    progress(needed, needed)
    return reading


def coded_with(answers: np.ndarray, error: ReviewerError, seed: int) -> np.ndarray:
    """A document is coded the same way whenever it is read, so protocols that share a seed meet the same errors."""
    chances = np.random.default_rng([seed, 0xE44]).random(len(answers))
    coded: np.ndarray = answers ^ (chances < np.where(answers, error.misses, error.false_alarms))
    return coded


@dataclass(frozen=True)
class _Review:
    features: Features
    request: str
    coded: np.ndarray
    protocol: Protocol
    settings: ranker.Settings
    seed: int
    inputs: Mapping[str, Any]
    other_fields: np.ndarray | None
    vectors: Vectors | None

    def scores(self, read: np.ndarray, held_out: Sequence[int] = ()) -> np.ndarray:
        options = {"settings": self.settings, "seed": self.seed, "held_out": held_out, **self.inputs}
        if self.other_fields is not None:
            numbers = np.sort(read)
            learned = suggesting.learn(self.features, numbers, self.other_fields[numbers], seed=self.seed % 2**32)
            options["extra"] = suggesting.as_columns(list(learned.chances), self.features.count)
        return ranker.score(self.features, ranker.fit(self.features, self.request, read, self.coded[read], **options))

    def unread(self, read: np.ndarray) -> np.ndarray:
        left = np.ones(self.features.count, bool)
        left[read] = False
        return np.flatnonzero(left)

    def head(self, scores: np.ndarray, read: np.ndarray, count: int) -> np.ndarray:
        look = SecondLook() if self.settings.learner == DEFAULT else None
        best = ranker.head(scores, read, max(count, look.length(len(read)) if look else 0))
        taught = self.request, read, self.coded[read]
        looked = second_look(self.features, scores, best, *taught, seed=self.seed, look=look, vectors=self.vectors)
        return looked.order[:count]

    def ranking(self, read: np.ndarray, count: int) -> np.ndarray:
        """CAL's. It runs a round before each batch. The documents that cannot be ranked come last."""
        scores, mix = self.scores(read), self.protocol.mix
        best = self.head(scores, read, count)
        if mix and not mix.is_plain:
            lines = lines_for(mix, self.features, scores, self.unread(read), read, count=count, seed=self.seed)
            best = np.array(mixed(mix, lines._replace(ranked=best), BitMap(), place=len(read), count=count), np.int64)
        return best if len(best) == count else np.r_[best, self.unread(np.r_[read, best])][:count]

    def in_stages(self, reading: Reading, seeds: np.ndarray) -> Iterator[None]:
        """Fills in the reading, to the last document. It yields after each round."""
        protocol, count = self.protocol, self.features.count
        control = draw_sample(f"{self.seed}:control", min(protocol.control_size or 0, count - 1), BitMap(range(count)))
        reading.order, reading.control = np.array(control, np.int64), len(control)
        seeds, read = seeds[~np.isin(seeds, control)], reading.order[:0]
        scores = by_request = self.scores(read, control)
        points: list[Point] = []
        standing = Standing(control_read=True, measures=reading.measures)
        while (stage := stage_of(protocol, standing)) != Stage.FREEZE:
            # Whoever picks by hand searches for the request's words, and has no model to ask.
            guide, among = by_request if protocol.by_hand else scores, self.unread(reading.order)
            turn = {"number": len(reading.measures) + 1, "seed": self.seed}
            given = stage == Stage.SEEDS and len(seeds)
            chosen = seeds if given else training_documents(protocol, self.features, guide, among, read, **turn)
            read, reading.order = np.r_[read, chosen], np.r_[reading.order, chosen]
            if protocol.kind != SIMILARITY:
                scores = self.scores(read, control)
                points = curve(cut_offs(scores), scores[control].tolist(), self.coded[control].tolist())
            reading.measures.append(best_f1(points))
            standing = Standing(True, reading.measures, exhausted=not self.features.rankable[among].sum() > len(chosen))
            yield

        reading.training, among = len(read), self.unread(reading.order)
        if protocol.kind == SIMILARITY:
            texts = [(self.request, True), *self.inputs.get("texts", ())]
            near = nearness(self.features, read, self.coded[read], texts)
            classes = classed(near, among, protocol.near_relevant, protocol.near_irrelevant)
            rest, reading.classed, taken = np.concatenate(classes), len(classes.relevant), len(classes.grey)
        else:
            cut = suggested(points, protocol.target)
            rest, reading.guessed = ranked_above(scores, among, -np.inf), cut is None
            taken = len(ranked_above(scores, among, cut.score if cut else BOUNDARY))
        reading.stop = len(reading.order) + reading.classed + taken
        reading.order = np.r_[reading.order, rest]
        reading.order = np.r_[reading.order, self.unread(reading.order)]
