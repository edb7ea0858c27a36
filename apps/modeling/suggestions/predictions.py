"""Reading what suggestion models predict."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from pyroaring import BitMap

from apps.coding.models import Field
from apps.documents.core.bitmaps import bitmap_of
from apps.matters.models import Matter
from apps.modeling.core.suggesting import LIKELY, Evidence
from apps.modeling.suggestions.examples import ANY_CLAIM, is_claim
from apps.modeling.suggestions.models import Suggester, Training, suggestions_folder
from apps.modeling.suggestions.switching import active_suggesters


@dataclass(frozen=True)
class Suggestion:
    field: str
    values: list[Any]  # Empty where privilege is likely, but no one kind of it.
    label: str


@dataclass(frozen=True)
class Predictions:
    """A field's predictions for all documents. A coded one's come from a model that did not see its decision."""

    field: Field
    training: Training
    evidence: dict[Any, Evidence]  # By value: True, a choice, or ANY_CLAIM.
    # For each value with enough examples, by number. NaN without text; documents loaded since lie past the end.
    chances: dict[Any, np.ndarray]

    @property
    def suggestible(self) -> list[Any]:
        offered = [*self.field.options, ANY_CLAIM]
        return [v for v in self.chances if v in offered and is_claim(v) and self.evidence[v].trusted]

    def likely(self, *values: Any) -> BitMap:
        """The documents for which any of these values is suggested; with none given, any value."""
        wanted = [value for value in self.suggestible if not values or value in values]
        return BitMap().union(*(bitmap_of(np.flatnonzero(self.chances[value] >= LIKELY)) for value in wanted))

    def strongest(self) -> np.ndarray | None:
        """By number, the chance of the likeliest value but "None": of a privilege field, that it is privileged."""
        claims = [ANY_CLAIM] if ANY_CLAIM in self.chances else list(filter(is_claim, self.chances))
        return np.maximum.reduce([self.chances[value] for value in claims]).astype(np.float32) if claims else None

    def suggestion(self, number: int) -> Suggestion | None:
        likely = [v for v in self.suggestible if number < len(self.chances[v]) and self.chances[v][number] >= LIKELY]
        if not likely:
            return None
        name, values = self.field.name, [value for value in likely if value is not ANY_CLAIM]
        if self.field.kind == Field.Kind.YES_NO:
            said = "privileged" if name.casefold() == "privilege" else name.lower() if name.istitle() else name
        elif ANY_CLAIM in self.evidence:
            said = ": ".join(filter(None, ["privileged", ", ".join(v for v in values if v.casefold() != "privileged")]))
        else:
            said = ", ".join(values)
        return Suggestion(name, values, f"Likely {said}")


def predictions_of(field: Field) -> Predictions | None:
    """None if the field has no suggestion model, or that has not been trained yet."""
    suggester = active_suggesters().filter(pk=field.pk).first()
    return _predictions(suggester) if suggester else None


def suggestions_for(
    matter: Matter, numbers: Collection[int], *, reviewed_too: bool = False
) -> dict[int, list[Suggestion]]:
    """By number. The caller leaves out what its reader has to code blind.

    A field that a review codes is left out unless asked for: reviewers never see what a model makes of that.
    """
    found: dict[int, list[Suggestion]] = {}
    if not numbers or not suggestions_folder(matter).exists():  # As is usual, and every `next` comes this way.
        return found
    suggesters = active_suggesters(matter)
    for suggester in suggesters if reviewed_too else suggesters.filter(field__reviews=None):
        if predictions := _predictions(suggester):
            for number in numbers:
                if suggestion := predictions.suggestion(number):
                    found.setdefault(number, []).append(suggestion)
    return found


def newest_training(suggester: Suggester) -> Training | None:
    return suggester.trainings.order_by("-pk").first()


def chances_in(training: Training) -> np.ndarray | None:
    """None if its file is gone or damaged. The sweeper then has it made again."""
    try:
        chances = np.load(training.path, mmap_mode="r")
    except (OSError, EOFError, ValueError):
        return None
    rows = sum(Evidence(*each).modelled for each in training.evidence)
    return np.asarray(chances) if chances.ndim == 2 and len(chances) == rows else None


def _predictions(suggester: Suggester) -> Predictions | None:
    if (training := newest_training(suggester)) is None or (chances := chances_in(training)) is None:
        return None
    evidence = {v: Evidence(*each) for v, each in zip(training.recipe["values"], training.evidence, strict=True)}
    modelled = [value for value, each in evidence.items() if each.modelled]
    return Predictions(suggester.field, training, evidence, dict(zip(modelled, chances, strict=True)))
