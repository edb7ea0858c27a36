"""Running a past round again from the ledger and its recorded settings. Nothing of the review changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from apps.documents.core.bitmaps import numbers_in
from apps.documents.sets import stored_set
from apps.matters.errors import Refusal
from apps.matters.progress import Progress, silent
from apps.modeling.core import ranker
from apps.modeling.core.learners import LEARNERS
from apps.modeling.core.store import Features
from apps.modeling.encoding.vectors import count_erased
from apps.modeling.heads import head_of
from apps.modeling.inputs import Inputs, gather, settings_in, software
from apps.modeling.models import Review, Round
from apps.modeling.replay.features import PastFeatures, features_of
from apps.modeling.replay.ledger import judgments_at
from apps.modeling.rounds import digest_of


@dataclass(frozen=True)
class Replay:
    round: Round
    features: Features
    source: str  # Of the features.
    inputs: Inputs
    fitted: ranker.Fitted
    scores: np.ndarray
    scope: np.ndarray | None
    head: np.ndarray
    digest: str
    reasons: list[str]  # Why the head differs; none if it is the same.

    @property
    def same(self) -> bool:
        return self.digest == self.round.head_digest


def numbered_round(review: Review, number: int) -> Round:
    if round_ := review.rounds.defer("head", "manifest").filter(number=number).first():
        return round_
    newest = review.rounds.order_by("-number").values_list("number", flat=True).first()
    there = "none yet" if newest is None else f"rounds 0 to {newest}"
    raise Refusal(f"{review} has no round {number}. It has {there}.")


@contextmanager
def replaying(round_: Round, progress: Progress = silent) -> Iterator[Replay]:
    """The replay's features last only as long as this does. Raises a Refusal if the round cannot be run at all."""
    review = round_.review
    if (learner := settings_in(round_.settings).learner) not in LEARNERS:
        raise Refusal(f"Round {round_.number} used the learner {learner!r}, which this release does not have.")
    with features_of(round_, progress) as past:
        progress(f"Reading the ledger as round {round_.number} saw it", 0)
        judgments = judgments_at(review, round_.ledger_position, round_.request_version)
        request = review.requests.get(version=round_.request_version).text
        inputs = gather(review, past.features, round_.settings, request, judgments)
        progress(f"Training round {round_.number}", 0)
        fitted = inputs.fit(past.features)
        scores, scope = ranker.score(past.features, fitted), _scope(round_)
        head = head_of(past.features, scores, scope, inputs, round_.settings["head_size"]).order
        digest = digest_of(head)
        reasons = [] if digest == round_.head_digest else _reasons(round_, past, inputs)
        yield Replay(round_, past.features, past.source, inputs, fitted, scores, scope, head, digest, reasons)


def _scope(round_: Round) -> np.ndarray | None:
    digest = round_.review.scopes.get(version=round_.scope_version).documents_id if round_.scope_version else None
    return numbers_in(stored_set(digest)).astype(np.int64) if digest else None


def _reasons(round_: Round, past: PastFeatures, inputs: Inputs) -> list[str]:
    reasons = list(past.doubts)
    if inputs.digest != round_.settings["decisions"]:
        reasons.append(
            f"The ledger no longer gives the decisions that the round learned from: {len(inputs.numbers):,} now, "
            f"{round_.trained_on:,} then, and not all the same. `verify` names any that was altered."
        )
    if erased := count_erased(round_.review.matter, inputs.vectors.position):
        reasons.append(f"Withdrawn documents whose vectors were erased: {erased:,}. The round may have used them.")
    if round_.settings["software"] != software():
        reasons.append(f"The round ran on {round_.settings['software']}, and this is {software()}.")
    return reasons or [
        "The decisions and the software are as recorded, and no document is known to have changed. Either the round "
        "ran on another kind of processor, which rounds sums differently, or its record or the features were altered."
    ]
