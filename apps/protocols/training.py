"""Rounds of training: choosing their documents, and measuring the model once they are read."""

import numpy as np
from django.utils import timezone
from pyroaring import AbstractBitMap

from apps.documents.core.bitmaps import numbers_in
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.core.store import Features
from apps.modeling.features import current_features
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review, Round
from apps.modeling.ranking import newest_round
from apps.modeling.rounds import run_round
from apps.protocols.choosing import recall_leases
from apps.protocols.core.choosing import training_documents
from apps.protocols.core.protocol import SIMILARITY, Stage
from apps.protocols.models import TrainingRound
from apps.protocols.records import STARTED, round_record
from apps.protocols.state import State
from apps.search.searching import Searcher
from apps.validation.core.drawing import draw_sample
from apps.validation.models import Look
from apps.validation.samples.looks import take_look

Source = TrainingRound.Source


def picked_by(state: State, query: str) -> AbstractBitMap:
    hits = Searcher(state.review.matter, supervises=True).search(query, families=False).documents
    if not (hits := hits & state.may_train):
        raise Refusal("That finds no document that is in scope, uncoded and outside the control set.")
    return hits


def check_start(state: State, *, source: str, query: str = "") -> None:
    check_training(state)
    first = not state.trained_rounds
    if state.open_round:
        raise Conflict(f"Round {state.open_round.number} is not finished.")
    if state.at_limit:
        raise Conflict(f"The limit of {state.protocol.rounds} rounds is reached. Freeze the model, or raise the limit.")
    if (source == Source.SEARCH) != bool(query.strip()):
        raise Refusal("Give a query to pick documents by a search, and none otherwise.")
    if source == Source.PROTOCOL and state.protocol.by_hand:
        raise Refusal("This protocol trains on documents picked by hand: give a query that finds them.")
    if source != Source.PROTOCOL and not (first or state.protocol.by_hand or state.protocol.kind == SIMILARITY):
        raise Refusal("After the seed set, this protocol chooses its own training documents.")
    if source == Source.CODED and not first and len(judgments_of(state.review).training) <= _last_trained_on(state):
        raise Refusal("Nothing new has been coded that the model may learn from.")
    if source != Source.CODED and not state.may_train:
        raise Conflict("No uncoded document is left to train on.")


def check_finish(state: State) -> None:
    check_training(state)
    if not state.open_round:
        raise Conflict("No round is open.")
    if left := len(state.to_read):
        raise Conflict(f"Round {state.open_round.number} is unfinished: {left:,} still to be read.")


def check_training(state: State) -> None:
    if state.freeze:
        raise Conflict("The model is frozen.")
    if state.stage == Stage.CONTROL:
        raise Conflict("The control set comes first.")


def start_round(review: Review, *, source: str, query: str = "", actor: User) -> None:
    state = State(review)
    number, size = len(state.rounds) + 1, state.protocol.round_size or 0
    if source == Source.SEARCH:
        numbers = draw_sample(f"{review.seed}:round {number}", size, picked_by(state, query))
    elif source == Source.PROTOCOL:
        features, _, scores = trained(review)
        read, among = judgments_of(review).training["number"], numbers_in(state.may_train).astype(np.int64)
        turn = {"number": number if state.trained_rounds else 1, "seed": review.seed}
        numbers = training_documents(state.protocol, features, scores, among, read, **turn).tolist()
    else:
        numbers = []
    if not numbers and source != Source.CODED:
        raise Refusal("No document that is left can be ranked yet. Try again once the load has ended.")
    with writing(review.matter, actor) as write:
        asked = {"source": source, "query": query, "created_by": actor}
        write.audit(STARTED, **round_record(review.training_rounds.create(number=number, numbers=numbers, **asked)))
        recall_leases(write, review)
    if not numbers:
        finish_round(review, actor=actor)


def finish_round(review: Review, *, actor: User) -> None:
    """The next begins at once, if training is to go on and the protocol chooses its documents."""
    round_, _, look = measured_round(State(review), actor)
    with writing(review.matter, actor) as write:
        ending = review.training_rounds.get(ended_at=None)
        ending.ended_at, ending.trained_on, ending.look = timezone.now(), round_.trained_on, look
        ending.save()
        write.audit("protocol.round_finished", review=review.pk, number=ending.number, round=round_.number)
    state = State(review)
    if state.stage == Stage.TRAINING and not state.protocol.by_hand:
        start_round(review, source=Source.PROTOCOL, actor=actor)


def measured_round(state: State, actor: User) -> tuple[Round, np.ndarray, Look | None]:
    _, round_, scores = trained(state.review)
    if not (state.protocol.has_control and state.control):
        return round_, scores, None
    look = take_look(state.control, actor=actor)
    if look.round != round_.number:  # A decision came in meanwhile.
        round_ = state.review.rounds.get(number=look.round)
        scores = np.load(round_.scores_path)
    return round_, scores, look


def trained(review: Review) -> tuple[Features, Round, np.ndarray]:
    """A round that has learned from every decision so far, and its scores."""
    run_round(review, only_if_called=True)
    round_ = newest_round(review)
    if not (round_ and round_.ledger_position == judgments_of(review).ledger_position and round_.scores_path.exists()):
        run_round(review)
    features, round_ = current_features(review.matter), newest_round(review)
    if features is None or round_ is None:
        raise Refusal("This matter has no documents to rank yet.")
    return features, round_, np.load(round_.scores_path)


def _last_trained_on(state: State) -> int:
    return state.trained_rounds[-1].trained_on or 0
