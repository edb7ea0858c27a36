"""The Protocol tab's tables, for the page, the API and CSV alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.http import HttpResponseBase
from more_itertools import chunked
from pyroaring import BitMap

from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.documents.numbers import documents_numbered
from apps.documents.sets import stored_set
from apps.documents.spreadsheets import table_response
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.core.scale import shown
from apps.modeling.judgments import judgments_of
from apps.protocols.core.cutting import suggested
from apps.protocols.models import TrainingRound
from apps.protocols.state import State, frozen_scores, points_of
from apps.protocols.wording import sentence_of
from apps.validation.core.control import CutOff, Measured, measure
from apps.validation.core.intervals import Interval
from apps.validation.decisions import AT_ONCE
from apps.validation.samples.looks import measured

COSINES = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
NO_INTERVAL = (None, None, None)


@dataclass(frozen=True)
class RoundRow:
    round: TrainingRound
    size: int
    relevant: int
    f1: Interval | None  # At the cut-off where it is highest. Null unless measured on the control set in force.
    depth: float | None


@dataclass(frozen=True)
class CurveRow:
    measured: Measured
    uncoded: int  # At or above the cut-off.
    suggested: bool


@dataclass(frozen=True)
class NearnessRow:
    cosine: float
    relevant: int  # Uncoded documents at least so near to a relevant seed.
    irrelevant: int
    grey: int  # Left to review if this cosine is picked for both.


def round_rows(state: State) -> Iterator[RoundRow]:
    settled, control = judgments_of(state.review).settled, state.control
    relevant = bitmap_of(settled["number"][settled["relevant"]])
    for each in state.rounds:
        f1 = depth = None
        if control and each.look and each.look.sample_id == control.pk:
            best: CutOff = max(points_of(each.look, control), key=lambda point: point.f1).cut_off
            answers = [answer for _, answer, _ in control.answers or []]
            f1, depth = measure([best], each.look.scores, answers, control.confidence)[0].f1, best.depth
        yield RoundRow(each, len(each.numbers), len(BitMap(each.numbers) & relevant), f1, depth)


def outside_rounds(state: State) -> int:
    """Decisions that train the model though no round chose their documents."""
    chosen = [number for each in state.rounds for number in each.numbers]
    return int(np.isin(judgments_of(state.review).training["number"], chosen, invert=True).sum())


def curve_rows(state: State) -> list[CurveRow]:
    if not (state.freeze and (look := state.freeze.look)):
        return []
    scores, best = _uncoded_scores(state)[0], suggested(points_of(look, look.sample), state.protocol.target)
    return [CurveRow(row, int((scores >= row.cut_off.score).sum()), row.cut_off == best) for row in measured(look)]


def nearness_rows(state: State) -> list[NearnessRow]:
    if not state.freeze or state.freeze.look_id:
        return []
    near = _uncoded_scores(state)
    sides = {cosine: near[:, np.isfinite(near[0])] >= cosine for cosine in COSINES}
    return [NearnessRow(at, int(yes.sum()), int(no.sum()), int((yes == no).sum())) for at, (yes, no) in sides.items()]


def sizes_of(state: State) -> dict[str, int] | None:
    names = ("to_review", "accepted", "rejected")
    return {name: len(stored_set(getattr(state.cut, f"{name}_id"))) for name in names} if state.cut else None


def download(state: State, table: str, *, actor: User) -> HttpResponseBase:
    tables = {"rounds": _rounds, "curve": _curve, "predictions": _predictions, "validation": _validation}
    if table not in tables:
        raise Refusal(f"The table is one of {', '.join(tables)}.")
    if not {"curve": state.freeze, "predictions": state.cut, "validation": state.validation}.get(table, True):
        raise Conflict(f"The protocol has not come far enough to have its {table}.")
    with writing(state.review.matter, actor) as write:
        write.audit("protocol_table.downloaded", review=state.review.pk, table=table)
    return table_response(f"{state.review.name} {table}", tables[table](state), "csv")


def _uncoded_scores(state: State) -> np.ndarray:
    scores, uncoded = frozen_scores(state.freeze), numbers_in(state.uncoded)  # type: ignore[arg-type]
    return scores[:, uncoded[uncoded < scores.shape[1]]]


def _rounds(state: State) -> Iterator[list[Any]]:
    yield ["Round", "Source", "Query", "Documents", "Relevant", "Trained on", *_bounds("Best F1"), "At top (%)"]
    for row in round_rows(state):
        each, figures = row.round, [*(row.f1 or NO_INTERVAL), row.depth]
        yield [each.number, each.get_source_display(), each.query, row.size, row.relevant, each.trained_on, *figures]


def _curve(state: State) -> Iterator[list[Any]]:
    if near := nearness_rows(state):
        yield ["Cosine", "Uncoded, near a relevant seed", "Uncoded, near an irrelevant seed", "Grey area"]
        yield from ([row.cosine, row.relevant, row.irrelevant, row.grey] for row in near)
        return
    yield ["Top (%)", "Score", "Uncoded documents", *_bounds("Recall"), *_bounds("Precision"), *_bounds("F1")]
    for row in curve_rows(state):
        at = row.measured
        bounds = [bound for each in (at.recall, at.precision, at.f1) for bound in each or NO_INTERVAL]
        yield [at.cut_off.depth, at.cut_off.points, row.uncoded, *bounds]


def _predictions(state: State) -> Iterator[list[Any]]:
    if not (state.freeze and (cut := state.cut)):
        return
    scores = frozen_scores(state.freeze)
    by_model = len(scores) == 1
    yield ["Id", "Outcome", *(["Frozen score"] if by_model else ["Nearest relevant seed", "Nearest irrelevant seed"])]
    for outcome, digest in (("accepted", cut.accepted_id), ("review", cut.to_review_id), ("rejected", cut.rejected_id)):
        for some in chunked(stored_set(digest), AT_ONCE):
            for document in documents_numbered(state.review.matter, some):
                own = scores[:, document.number].astype(float)
                yield [document.identifier, outcome, *(shown(own) if by_model else own).round(4).tolist()]


def _validation(state: State) -> Iterator[list[Any]]:
    if not (state.elusion and (result := state.validation)):
        return
    yield ["Figure", "Documents", "Sampled", "Relevant in sample", "Low", "Estimate", "High"]
    yield ["Read as relevant", state.elusion.found]
    yield ["Relevant among the accepted", *result.accepted[:3], *result.accepted.total]
    yield ["Relevant among the rest of the unread", *result.left[:3], *result.left.total]
    yield ["Recall", None, None, None, *(result.recall or NO_INTERVAL)]
    yield ["In words", sentence_of(state)]


def _bounds(name: str) -> list[str]:
    return [f"{name}, {part}" for part in ("low", "estimate", "high")]
