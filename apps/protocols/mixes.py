"""CAL's queue with uncertain and diverse documents in it. The training worker lines them up beside each round."""

from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from pyroaring import BitMap

from apps.documents.core.bitmaps import numbers_in
from apps.modeling.features import current_features
from apps.modeling.judgments import judgments_of
from apps.modeling.models import MODEL, Review, Round
from apps.modeling.ranking import best_numbers
from apps.modeling.scopes import scope_of
from apps.protocols.core.choosing import Lines, lines_for, mixed
from apps.protocols.core.protocol import Mix
from apps.protocols.state import State, protocol_of
from apps.queues.mixers import Source

LINE = 250  # Enough for what a team holds and reads between two rounds.


def mix_of(review: Review) -> Mix | None:
    """None unless it changes the queue."""
    mix = None if review.has_stages or review.order != MODEL else protocol_of(review).mix
    return None if mix is None or mix.is_plain else mix


def save_lines(round_: Round, **_: object) -> None:
    review = round_.review
    if (mix := mix_of(review)) and (features := current_features(review.matter)):
        among, read = numbers_in(State(review).may_train).astype(np.int64), judgments_of(review).training["number"]
        lines = lines_for(mix, features, np.load(round_.scores_path), among, read, count=LINE, seed=review.seed)
        np.savez(_path(round_), *lines)


def mixed_source(mix: Mix, round_: Round) -> Source:
    """Without its lines, or once they are used up, the queue is the ranked one."""
    lines, scope = Lines(*np.empty((3, 0), np.int64)), scope_of(round_.review)
    with suppress(OSError, EOFError, ValueError, BadZipFile), np.load(_path(round_)) as saved:
        lines = Lines(*(np.array([n for n in line.tolist() if scope is None or n in scope]) for line in saved.values()))

    def source(unavailable: BitMap, count: int) -> list[int]:
        ranked = np.array(best_numbers(round_, unavailable, count))
        return mixed(mix, lines._replace(ranked=ranked), unavailable, place=len(unavailable), count=count)

    return source


def _path(round_: Round) -> Path:
    return round_.review.folder / f"{round_.number}.lines.npz"
