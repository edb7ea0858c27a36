"""The blind audit's draw and its figures, after the validation protocol of In re Broiler Chicken (N.D. Ill. 2018)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from pyroaring import AbstractBitMap

from apps.validation.core.drawing import chance, draw_sample
from apps.validation.core.intervals import Interval, count_interval
from apps.validation.core.ledger import BLIND, READ, Made, standing

# Every sequence of three in this file is in this order.
STRATA = ("relevant", "not_relevant", "unread")
ADJUDICATION = 3  # The level.


class Count(NamedTuple):
    frame: int
    sample: int
    hits: int  # Those of the sample that were judged relevant.


class Answer(NamedTuple):
    relevant: bool
    author: int | None


@dataclass(frozen=True)
class Figures:
    """All of the intervals hold at once, at the stated confidence."""

    relevant: list[Interval]  # How many relevant documents each stratum holds.
    missed: Interval
    recall: Interval | None  # None if the sample has no relevant document.
    precision: Interval | None  # None if nothing was coded relevant.


def draw_strata(seed: str, frames: Sequence[AbstractBitMap], sizes: Sequence[int]) -> list[list[int]]:
    strata = zip(STRATA, sizes, frames, strict=True)
    return [draw_sample(f"{seed}:{name}", size, frame) for name, size, frame in strata]


def shuffled(seed: str, samples: Sequence[Sequence[int]]) -> list[int]:
    return sorted(chain(*samples), key=lambda number: chance(f"{seed}:order", number))


def figures_of(counts: Sequence[Count], confidence: float) -> Figures:
    # Bonferroni: the chance of error is shared among the strata that were sampled. One read whole needs none of it.
    each = 1 - (1 - confidence) / max(sum(count.sample < count.frame for count in counts), 1)
    relevant = [count_interval(hits=c.hits, sample=c.sample, frame=c.frame, confidence=each) for c in counts]
    found, missed = relevant[0], Interval(*map(sum, zip(*relevant[1:], strict=True)))
    recall = precision = None
    if any(count.hits for count in counts):
        # Recall rises with what was found and falls with what was missed, so its bounds lie at opposite corners.
        recall = Interval(*(a / (a + b) if a else 0.0 for a, b in zip(found, reversed(missed), strict=True)))
    if counts[0].frame:
        precision = Interval(*(number / counts[0].frame for number in found))
    return Figures(relevant, missed, recall, precision)


def answers_among(made: Sequence[Made]) -> dict[int, Answer]:
    """For each document, the latest that was not taken back."""
    return {each.document: Answer(each.value, each.author) for each in standing(made) if each.value is not None}


def judgment_of(
    made: Sequence[Made],
    coded_relevant: Collection[int],
    *,
    queue: str,
    drawn_at: int,
    finished_at: int,
    adjudicated_at: int | None = None,
) -> tuple[dict[int, Answer], int]:
    """The answers, and how many of this stage's are by someone who had read the document before.

    `made` has every decision on the drawn documents, and `coded_relevant` the sample of the first stratum.
    """
    answers = latest = answers_among([m for m in made if m.queue == queue and drawn_at < m.position <= finished_at])
    if adjudicated_at is not None:
        since = [m for m in made if finished_at < m.position <= adjudicated_at and m.purpose != BLIND]
        ruled, kept = answers_among([m for m in since if m.level == ADJUDICATION]), set(coded_relevant)
        latest = {n: ruled[n] for n, answer in answers.items() if n in ruled and answer.relevant != (n in kept)}
    known = {
        (m.document, m.author)
        for m in made
        if m.how == READ and m.position <= (drawn_at if m.level == ADJUDICATION else adjudicated_at or drawn_at)
    }
    return answers | latest, sum((number, answer.author) in known for number, answer in latest.items())
