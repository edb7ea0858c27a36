"""Other fields' predictions as features of a review's model, where the matter's preparation asks for that."""

from functools import lru_cache
from typing import Any
from uuid import UUID

import numpy as np

from apps.coding.models import HoldOut
from apps.matters.errors import Refusal
from apps.modeling.core.store import Features
from apps.modeling.core.suggesting import Evidence, as_columns
from apps.modeling.features import current_features
from apps.modeling.models import Review
from apps.modeling.suggestions.models import Training, suggestions_folder
from apps.modeling.suggestions.predictions import chances_in, newest_training
from apps.modeling.suggestions.switching import active_suggesters


def record(review: Review) -> list[int]:
    """Trainings' ids. One that ran before a control set was drawn may have learned from it, and so is left out."""
    if not suggestions_folder(review.matter).exists():
        return []
    if not (features := current_features(review.matter)) or not features.preparation.predictions:
        return []
    held = set(HoldOut.objects.filter(field=review.field_id).values_list("documents", flat=True))
    trainings = filter(None, map(newest_training, active_suggesters(review.matter).exclude(field=review.field_id)))
    clean = [training for training in trainings if held <= set(training.recipe["hold_outs"])]
    return [training.pk for training in clean if (chances := chances_in(training)) is not None and len(chances)]


def arguments(review: Review, features: Features, record: list[int]) -> dict[str, Any]:
    return {"extra": _columns(review.matter.uuid, tuple(record), features)}


def column_names(record: list[int]) -> list[str]:
    return [
        f"{training.suggester.field}: {'any claim' if value is None else 'yes' if value is True else value}"
        for training in _trainings(record)
        for value, each in zip(training.recipe["values"], training.evidence, strict=True)
        if Evidence(*each).modelled
    ]


def _trainings(ids: list[int]) -> list[Training]:
    found = Training.objects.select_related("suggester__field__matter").in_bulk(ids)
    if len(found) < len(ids):
        raise Refusal("The record of a suggestion model that it used has been deleted.")
    return [found[pk] for pk in ids]


@lru_cache(maxsize=2)
def _columns(matter: UUID, ids: tuple[int, ...], features: Features) -> np.ndarray:
    rows = [row for training in _trainings(list(ids)) for row in _chances(training, features)]
    return as_columns(rows, features.count)


def _chances(training: Training, features: Features) -> np.ndarray:
    """Only the newest are kept, so the replay of an old round trains them again."""
    from apps.modeling.suggestions.training import digest_of, learned_from

    if (chances := chances_in(training)) is None:
        chances = learned_from(training.suggester, features, training.ledger_position, training.recipe).chances
        if digest_of(chances) != training.digest:
            raise Refusal(f"It used predictions of {training.suggester.field} from features that have since changed.")
    return chances
