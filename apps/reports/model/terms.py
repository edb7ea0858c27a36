"""A linear model's strongest terms, in words."""

from functools import lru_cache
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models.functions import Substr

from apps.documents.models import Document
from apps.matters.errors import Conflict
from apps.matters.models import Matter
from apps.modeling.core.insight.contributions import Effects, strengths
from apps.modeling.core.insight.likeness import MOST_DOCUMENTS, holders
from apps.modeling.core.insight.naming import Name, names, stem_columns
from apps.modeling.core.linear import Model
from apps.modeling.core.store import Features
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review, Round
from apps.modeling.replay.features import kept_features

Data = dict[str, Any]

WORDS, METADATA = 15, 5  # Each way.
CHARACTERS_READ = 400_000
RETRAINING = "The model is being trained again, as its documents or files have changed. Try again in a moment."


def newest_terms(round_: Round) -> Data | None:
    """None if its learner has no weights. Raises a Conflict if the round's files are gone."""
    return _remembered(round_.review.matter.uuid, round_) if round_.linear else None


@lru_cache(maxsize=32)
def _remembered(matter: UUID, round_: Round) -> Data:
    features, coded = features_in_use(round_), judgments_of(round_.review).training["number"]
    return strongest_terms(round_.review, features, model_in_use(round_), coded)


def features_in_use(round_: Round) -> Features:
    if features := kept_features(round_):
        return features
    raise Conflict(RETRAINING)


def model_in_use(round_: Round) -> Model:
    try:
        return Model.load(round_.model_path)
    except (OSError, ValueError) as error:
        raise Conflict(RETRAINING) from error


def strongest_terms(review: Review, features: Features, model: Model, coded: np.ndarray) -> Data:
    words, metadata = strengths(features, model)
    chosen = {
        side: [words.strongest(sign, WORDS, features.idf), metadata.strongest(sign, METADATA, features.idf)]
        for side, sign in (("raising", 1), ("lowering", -1))
    }
    columns = [column for lists in chosen.values() for each in lists for column in each.columns.tolist()]
    named = named_from_examples(review, features, columns, coded)
    return {side: [row for each in lists for row in term_rows(each, named)] for side, lists in chosen.items()}


def term_rows(effects: Effects, named: dict[int, Name]) -> list[Data]:
    pairs = zip(effects.columns.tolist(), effects.points.tolist(), strict=True)
    return [named[column]._asdict() | {"points": points} for column, points in pairs]


def named_from_examples(review: Review, features: Features, columns: list[int], coded: np.ndarray) -> dict[int, Name]:
    """A term that no coded document has is the request's or the random sample's, and is sought in others."""
    coded = np.random.default_rng(0).permutation(coded[coded < features.count])
    among = np.r_[coded, np.arange(0, features.count, features.count // MOST_DOCUMENTS + 1)]
    texts = texts_of(review.matter, holders(features, stem_columns(features, columns), among))
    return names(features, columns, [review.request.text, *texts])


def texts_of(matter: Matter, numbers: list[int]) -> list[str]:
    """As much of the start of each as can be read quickly."""
    start = Substr("text__content", 1, CHARACTERS_READ // max(len(numbers), 1))
    return [
        f"{subject} {text}"
        for subject, text in Document.objects.numbered(matter, numbers).values_list("subject", start)
    ]
