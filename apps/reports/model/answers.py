"""The work of each kind of inquiry. Every one begins by replaying its round."""

from typing import Any

import numpy as np

from apps.matters.errors import Refusal
from apps.matters.progress import Progress
from apps.modeling.core.folds import FOLDS, out_of_fold_scores
from apps.modeling.core.insight.contributions import Effects, strengths
from apps.modeling.core.insight.performance import movement, performance
from apps.modeling.core.linear import Model
from apps.modeling.core.scale import shown
from apps.modeling.replay.replaying import Replay
from apps.reports.model.terms import Data, named_from_examples, strongest_terms

LISTED = 100  # Of a head.
MOVERS = 15
LEAST = 5  # Decisions of each kind, for a check of fit.


def verdict_of(replay: Replay) -> Data:
    return {
        "round": replay.round.number,
        "same": replay.same,
        "recorded_digest": replay.round.head_digest,
        "digest": replay.digest,
        "features": replay.source,
        "reasons": replay.reasons,
    }


def replay_answer(replay: Replay) -> Data:
    listed = replay.head[:LISTED].tolist()
    head = [{"rank": rank, "number": n, "score": shown(float(replay.scores[n]))} for rank, n in enumerate(listed, 1)]
    terms = None
    if isinstance(replay.fitted, Model):
        terms = strongest_terms(replay.round.review, replay.features, replay.fitted, replay.inputs.numbers)
    return {"head_size": len(replay.head), "head": head, "terms": terms}


def fit_answer(replay: Replay, progress: Progress) -> Data:
    features, inputs = replay.features, replay.inputs
    usable = np.flatnonzero(inputs.numbers < features.count)
    usable = usable[features.rankable[inputs.numbers[usable]]]
    numbers, relevant = inputs.numbers[usable], inputs.relevant[usable]
    yes, no, sought = int(relevant.sum()), int((~relevant).sum()), replay.round.review.sought
    if min(yes, no) < LEAST:
        raise Refusal(
            f"The check needs {LEAST} documents coded {sought} and {LEAST} coded not {sought}. "
            f"Round {replay.round.number} had {yes:,} and {no:,}."
        )

    def fitted(done: int, total: int) -> None:
        progress("Training without each tenth of the decisions", done, total)

    unseen = out_of_fold_scores(features, inputs.request, numbers, relevant, **inputs.options, fitted=fitted)
    return {
        "relevant": yes,
        "not_relevant": no,
        "folds": FOLDS,
        "training": performance(replay.scores[numbers], relevant)._asdict(),
        "cross_validated": performance(unseen[numbers], relevant)._asdict(),
    }


def comparison_answer(first: Replay, second: Replay) -> Data:
    """Of the documents that both rounds had waiting: a coded one moves because the model was told about it."""
    numbers = np.intersect1d(_waiting(first), _waiting(second), assume_unique=True)
    moved = movement(numbers, first.scores[numbers], second.scores[numbers], MOVERS)
    ranking: Data = moved._asdict() | {
        "shared": [{"top": top, "shared": shared} for top, shared in moved.shared],
        "risers": [mover._asdict() for mover in moved.risers],
        "fallers": [mover._asdict() for mover in moved.fallers],
    }
    return {"ranking": ranking, "terms": _moved_terms(first, second)}


def _waiting(replay: Replay) -> np.ndarray:
    numbers = np.flatnonzero(np.isfinite(replay.scores))
    numbers = numbers if replay.scope is None else np.intersect1d(numbers, replay.scope, assume_unique=True)
    return np.setdiff1d(numbers, replay.inputs.settled, assume_unique=True)


def _moved_terms(first: Replay, second: Replay) -> Data | None:
    """Terms are matched by their spelling, since the two rounds' columns may differ."""
    replays, effects = (first, second), []
    for replay in replays:
        if not isinstance(replay.fitted, Model):
            return None
        effects.append(strengths(replay.features, replay.fitted)[0])
    hashes = [replay.features.vocabulary.hashes[each.columns] for replay, each in zip(replays, effects, strict=True)]
    every = np.union1d(*hashes)
    points, columns = np.zeros((2, len(every))), np.full((2, len(every)), -1)
    idf = np.ones(len(every))
    for side, each in enumerate(effects):
        places = every.searchsorted(hashes[side])
        points[side, places], columns[side, places] = each.points, each.columns
        idf[places] = replays[side].features.idf[each.columns]
    changes = Effects(np.arange(len(every)), points[1] - points[0])
    chosen = {name: changes.strongest(sign, MOVERS, idf).columns for name, sign in (("risers", 1), ("fallers", -1))}

    named: dict[int, Any] = {}
    for side, replay in enumerate(replays):
        own = {int(columns[side, at]): int(at) for at in np.r_[*chosen.values()] if columns[side, at] >= 0}
        found = named_from_examples(replay.round.review, replay.features, list(own), replay.inputs.numbers)
        named |= {own[column]: name._asdict() for column, name in found.items()}
    return {
        name: [named[at] | {"first": float(points[0, at]), "second": float(points[1, at])} for at in places.tolist()]
        for name, places in chosen.items()
    }
