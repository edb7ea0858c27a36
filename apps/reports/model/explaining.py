"""Why a document scored as it did in a review's newest round."""

from dataclasses import replace

import numpy as np
from pyroaring import AbstractBitMap

from apps.coding.blindness import WITHHELD, blind_to
from apps.documents.core.bitmaps import numbers_in
from apps.documents.models import Document
from apps.matters.access import Access
from apps.matters.errors import Conflict
from apps.modeling.core.insight.contributions import contributions, rounded_together
from apps.modeling.core.insight.likeness import affordable, common_columns, cosines
from apps.modeling.core.insight.naming import names
from apps.modeling.core.learners import LEARNERS
from apps.modeling.core.scale import shown
from apps.modeling.core.store import Features
from apps.modeling.inputs import settings_in
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review, Round
from apps.modeling.ranking import newest_round
from apps.modeling.suggestions import ingredient
from apps.reports.model.terms import RETRAINING, Data, features_in_use, model_in_use, term_rows, texts_of

TERMS, EXAMPLES, COMMON_WORDS = 10, 5, 6  # Each way, of each kind, and for each example.


def explain(access: Access, review: Review, document: Document) -> Data:
    """Raises a Conflict, which says why, if there is no score that this person may have explained."""
    blind, number = blind_to(access.matter, access.user), document.number
    if number in blind:
        raise Conflict(WITHHELD)
    if not (round_ := newest_round(review)):
        raise Conflict("The model has not been trained yet.")
    features, scores = features_in_use(round_), _scores(round_)
    if number >= len(scores):
        raise Conflict("This document was loaded after the newest round. The next one will score it.")
    if not np.isfinite(scores[number]):
        raise Conflict("This document has no score: it has no text, or has been set aside.")

    score, training = shown(float(scores[number])), judgments_of(review).training
    own = training["relevant"][training["number"] == number]
    nearest, compared, coded = _nearest(features, scores, number, training, blind)
    common = {other: common_columns(features, number, other, COMMON_WORDS).tolist() for other, _, _ in nearest}
    explanation = {
        "document": document.identifier,
        "round": round_.number,
        "learner": LEARNERS[settings_in(round_.settings).learner].label,
        "score": round(score, 2),
        "rank": int((scores > scores[number]).sum()) + 1,
        "ranked": int(np.isfinite(scores).sum()),
        "taught_as": bool(own[0]) if len(own) else None,
        "compared": compared,
        "coded": coded,
    }
    texts = texts_of(review.matter, [number])
    named = names(features, sorted({column for columns in common.values() for column in columns}), texts)
    documents = {each.number: each for each in Document.objects.numbered(review.matter, list(common))}
    examples = [
        {"document": documents[other].identifier, "number": other, "title": documents[other].title}
        | {"relevant": relevant, "similarity": cosine, "words": [named[column].word for column in common[other]]}
        for other, relevant, cosine in nearest
        if documents[other].state != Document.State.WITHDRAWN
    ]
    parts = _parts(round_, features, number, score, texts) if round_.linear else None
    return explanation | {"contributions": parts, "examples": examples}


def _scores(round_: Round) -> np.ndarray:
    try:
        return np.load(round_.scores_path, mmap_mode="r")
    except (OSError, EOFError, ValueError) as error:
        raise Conflict(RETRAINING) from error


def _parts(round_: Round, features: Features, number: int, score: float, texts: list[str]) -> list[Data]:
    """The rest is summed from its own terms, not taken as what is left, so a wrong model cannot seem to add up."""
    model, predictions = model_in_use(round_), []
    if record := round_.settings.get("predictions"):
        model = replace(model, **ingredient.arguments(round_.review, features, record))
        predictions = ingredient.column_names(record)
    try:
        every = contributions(features, model, number)
        raising, lowering = every.strongest(1, TERMS), every.strongest(-1, TERMS)
        listed = np.r_[raising.columns, lowering.columns]
        rest, named = (
            every.points[~np.isin(every.columns, listed)],
            names(features, listed.tolist(), texts, predictions),
        )
        rows = [
            {"part": "intercept", "word": "Starting point", "kind": "", "term": "", "points": shown(model.intercept)},
            *({"part": "term"} | row for row in term_rows(raising, named) + term_rows(lowering, named)),
            {
                "part": "others",
                "word": f"All other terms ({len(rest):,})",
                "kind": "",
                "term": "",
                "points": rest.sum(),
            },
        ]
        rounded = rounded_together([row["points"] for row in rows], score)
    except ValueError as error:
        raise Conflict(RETRAINING) from error
    return [row | {"points": points} for row, points in zip(rows, rounded, strict=True)]


def _nearest(
    features: Features, scores: np.ndarray, number: int, training: np.ndarray, blind: AbstractBitMap
) -> tuple[list[tuple[int, bool, float]], int, int]:
    """(number, relevant, cosine) for the nearest of each kind; how many were compared, and of how many."""
    numbers = training["number"]
    usable = training.compress((numbers < len(scores)) & (numbers != number) & ~np.isin(numbers, numbers_in(blind)))
    nearest, compared = [], 0
    for relevant in (True, False):
        others = usable["number"][usable["relevant"] == relevant]
        # Where there are too many to compare, those that score most like it go first, as its near copies do.
        others = affordable(features, others[np.argsort(np.abs(scores[others] - scores[number]))])
        alike = cosines(features, number, others)
        best = [place for place in np.lexsort((others, -alike))[:EXAMPLES] if alike[place] > 0]
        nearest += [(int(others[place]), relevant, min(float(alike[place]), 1.0)) for place in best]
        compared += len(others)
    return nearest, compared, len(usable)
