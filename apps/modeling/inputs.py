"""All that a round learns from, gathered in one way for a new round and for the replay of a past one.

`recipe_of` writes down what is in force as plain data, which the round keeps as its `settings`. `gather` reads only
that and the ledger, never the review as it now stands: whatever went round it could not be replayed.
"""

import hashlib
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from functools import cache
from importlib import import_module, metadata
from typing import Any, Protocol, cast

import numpy as np
from pyroaring import BitMap

from apps.coding.models import HoldOut
from apps.documents.core.bitmaps import numbers_in
from apps.documents.sets import stored_set
from apps.modeling.core import ranker
from apps.modeling.core.learners import DEFAULT
from apps.modeling.core.protocol_names import CAL
from apps.modeling.core.shortlist import SecondLook
from apps.modeling.core.store import DamagedFeatures, Features
from apps.modeling.encoding.vectors import StoredVectors, position_in_use, vectors_at
from apps.modeling.features import current_features
from apps.modeling.judgments import Judgments
from apps.modeling.models import Review

Recipe = dict[str, Any]


class Ingredient(Protocol):
    """A module that gives rounds something more to learn from."""

    def record(self, review: Review) -> Any:
        """What is in force, as a little JSON that will always mean the same, such as ids. Falsy for nothing."""

    def arguments(self, review: Review, features: Features, record: Any) -> dict[str, Any]:
        """Keywords for `ranker.fit`. Raises a Refusal, saying why, if what `record` names is gone."""


_ingredients = {"seeds": "apps.modeling.seeds.ingredient", "predictions": "apps.modeling.suggestions.ingredient"}


@dataclass(frozen=True)
class Inputs:
    request: str
    numbers: np.ndarray
    relevant: np.ndarray
    settled: np.ndarray  # The coded numbers, which the head leaves out.
    options: dict[str, Any]  # The keywords of `ranker.fit`.
    look: SecondLook | None
    vectors: StoredVectors

    def fit(self, features: Features) -> ranker.Fitted:
        return ranker.fit(features, self.request, self.numbers, self.relevant, **self.options)

    @property
    def digest(self) -> str:
        """Of the decisions, so that a replay that differs can tell whether they are why."""
        taught = (self.numbers * 2 + self.relevant).astype("<u4")
        return hashlib.sha256(taught.tobytes() + str(len(self.settled)).encode()).hexdigest()[:16]


def settings_for(review: Review) -> ranker.Settings:
    settings = ranker.Settings(learner=review.learner)
    with suppress(DamagedFeatures):  # A round mends them before it asks.
        if features := current_features(review.matter):
            return settings.prepared(features.preparation)
    return settings


def recipe_of(review: Review) -> Recipe:
    settings = settings_for(review)
    # A hold-out takes no ledger position, so the round has to name those that it knew of.
    hold_outs = HoldOut.objects.filter(field=review.field_id).order_by("pk").values_list("documents", flat=True)
    records = {name: _ingredient(name).record(review) for name in _ingredients}
    more = {name: record for name, record in records.items() if record}
    if review.protocol == CAL and settings.learner == DEFAULT:  # Its weights are in the SVM's margins.
        more |= {"second_look": asdict(SecondLook()), "vectors": position_in_use(review.matter)}
    return asdict(settings) | {"seed": review.seed, "hold_outs": list(hold_outs)} | more


def gather(review: Review, features: Features, recipe: Recipe, request: str, judgments: Judgments) -> Inputs:
    held = numbers_in(BitMap().union(*map(stored_set, recipe["hold_outs"])))
    training = judgments.teaching
    if len(held):
        training = training.compress(np.isin(training["number"], held, invert=True))
    options = {"settings": settings_in(recipe), "seed": recipe["seed"], "held_out": held.tolist()}
    for name in _ingredients:
        if name in recipe:
            options |= _ingredient(name).arguments(review, features, recipe[name])
    look = SecondLook(**recipe["second_look"]) if "second_look" in recipe else None
    vectors = vectors_at(review.matter, recipe.get("vectors", 0))
    settled = judgments.settled["number"]
    return Inputs(request, training["number"], training["relevant"], settled, options, look, vectors)


def settings_in(recipe: Recipe) -> ranker.Settings:
    return ranker.Settings(**{each.name: recipe[each.name] for each in fields(ranker.Settings) if each.name in recipe})


@cache
def software() -> str:
    return ", ".join(f"{name} {metadata.version(name)}" for name in ("scikit-learn", "numpy", "numba", "PyStemmer"))


def _ingredient(name: str) -> Ingredient:
    return cast(Ingredient, import_module(_ingredients[name]))
