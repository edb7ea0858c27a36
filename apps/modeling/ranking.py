"""Reading a review's newest ranking."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
from django.db.models import QuerySet
from filelock import Timeout
from pyroaring import AbstractBitMap

from apps.documents.core.bitmaps import numbers_in
from apps.matters.errors import Unavailable
from apps.matters.models import Matter
from apps.matters.recurring import recurring
from apps.modeling.core import ranker
from apps.modeling.core.explain import driving_words
from apps.modeling.core.scale import shown
from apps.modeling.core.store import DamagedFeatures
from apps.modeling.features import current_features
from apps.modeling.heads import head_within
from apps.modeling.models import Review, Round
from apps.modeling.rounds import run_first_round
from apps.modeling.scheduling import call_for_rounds
from apps.modeling.scopes import scope_numbers, scope_of

logger = logging.getLogger(__name__)


def newest_round(review: Review) -> Round | None:
    for round_ in _newest_round(review.pk):
        round_.review = review
        return round_
    return None


def round_to_serve(review: Review) -> Round | None:
    """The newest round. The very first is run here if no worker has got to it."""
    while not (round_ := newest_round(review)):
        # A worker keeps the lock after the first round if the review's own learner is slow, so do not wait for it.
        with suppress(Timeout):
            run_first_round(review, patience=0.05)
            return newest_round(review)
    return round_


def best_numbers(round_: Round, unavailable: AbstractBitMap, count: int) -> list[int]:
    head, scope = np.frombuffer(round_.head, "<u4").tolist(), scope_of(round_.review)
    # The scope may have changed since the round.
    best = list(islice((n for n in head if n not in unavailable and (scope is None or n in scope)), count))
    if len(best) < count:
        # The head is used up, as when no worker is alive, or lacks a document whose decision was taken back.
        with _files_of(round_):
            scores, excluded = np.load(round_.scores_path), numbers_in(unavailable).astype(np.int64)
            best = head_within(scores, scope_numbers(round_.review), excluded, count).tolist()
    return best


@dataclass(frozen=True)
class Score:
    score: float  # In points.
    rank: int


def all_scores(review: Review) -> np.ndarray | None:
    """For supervisors only: the newest scores by number, -inf for a document that cannot be ranked."""
    tried = None
    while (round_ := newest_round(review)) and round_ != tried:  # Later rounds may have cleared its files away.
        with _files_of(tried := round_):
            return np.load(round_.scores_path, mmap_mode="r")
    return None


def scores_to_search(review: Review) -> np.ndarray | None:
    """None before the first round. Lost scores are refused, as a result without them would look right."""
    has_ranked = review.rounds.exists()
    if (scores := all_scores(review)) is None and has_ranked:
        raise Unavailable(f"The scores of {review} are being made again. Try again in a moment.")
    return scores


def scores_of(matter: Matter, number: int) -> dict[Review, Score]:
    """For supervisors only: a document's place in each review that ranks it."""
    found = {}
    for review in matter.reviews.all():
        scores = all_scores(review)
        if scores is not None and number < len(scores) and np.isfinite(scores[number]):
            found[review] = Score(shown(float(scores[number])), int((scores > scores[number]).sum()) + 1)
    return found


def highlights(round_: Round, texts: Mapping[int, str]) -> dict[int, list[str]]:
    """For each document's text, by number, the words that raised its score the most."""
    with _files_of(round_):
        features = current_features(round_.review.matter)
        if texts and features is not None and round_.linear:
            model = ranker.Model.load(round_.model_path)
            return {n: driving_words(features, model, n, text) for n, text in texts.items()}
    return {}


@contextmanager
def _files_of(round_: Round) -> Iterator[None]:
    """Review goes on without a round's files, while a new round makes them again."""
    try:
        yield
    except (OSError, EOFError, ValueError, DamagedFeatures) as error:
        if newest_round(round_.review) == round_:
            logger.warning(
                "The files of round %s of review %s are unreadable: %s", round_.number, round_.review_id, error
            )
            call_for_rounds(Review.objects.filter(pk=round_.review_id))


@recurring
def _newest_round(review: int) -> QuerySet[Round]:
    return Round.objects.filter(review=review).defer("manifest").order_by("-number")[:1]
