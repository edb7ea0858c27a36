"""How each field's suggestions are doing, for the page, the API and the CSV."""

import re
from dataclasses import dataclass
from typing import Any

from apps.coding.models import Field
from apps.matters.models import Matter
from apps.modeling.core.suggesting import LEAST, MOST_VALUES, Evidence
from apps.modeling.suggestions.examples import ANY_CLAIM, is_claim
from apps.modeling.suggestions.models import Suggester, Training
from apps.modeling.suggestions.predictions import Predictions, predictions_of

SHOWN = "Shown"


@dataclass(frozen=True)
class ValueStanding:
    value: str
    evidence: Evidence
    state: str
    documents: int  # For how many it is suggested.
    query: str


@dataclass(frozen=True)
class Standing:
    field: Field
    active: bool
    empty_is_no: bool
    reviewed: bool
    trouble: str
    training: Training | None
    values: list[ValueStanding]


def standings_of(matter: Matter, **only: Any) -> list[Standing]:
    suggesters = Suggester.objects.filter(field__matter=matter).in_bulk()
    reviewed = set(matter.reviews.values_list("field", flat=True))
    standings = []
    for field in matter.fields.filter(retired=False, **only).exclude(kind=Field.Kind.TEXT):
        own = suggesters.get(field.pk) or Suggester(active=False)
        predictions = predictions_of(field) if own.active else None
        values = [_standing(predictions, value) for value in predictions.evidence] if predictions else []
        training = predictions.training if predictions else None
        standings.append(
            Standing(field, own.active, own.empty_is_no, field.pk in reviewed, own.trouble, training, values)
        )
    return standings


def standing_rows(matter: Matter) -> list[list[Any]]:
    heading = ["Field", "Value", "Coded so", "Coded otherwise", "Suggested in the test", "Right", "State", "Documents"]
    return [heading] + [
        [each.field.name, v.value, *v.evidence[:2], v.evidence.suggested, v.evidence.right, v.state, v.documents]
        for each in standings_of(matter)
        for v in each.values
    ]


def _standing(predictions: Predictions, value: Any) -> ValueStanding:
    evidence = predictions.evidence[value]
    if not is_claim(value):
        state = "Never suggested"
    elif evidence.examples < LEAST:
        state = f"Needs {LEAST - evidence.examples} more coded so"
    elif evidence.others < LEAST:
        state = f"Needs {LEAST - evidence.others} more coded otherwise"
    elif not evidence.modelled:
        state = f"Not among the {MOST_VALUES} commonest"
    else:
        state = SHOWN if evidence.trusted else "Not yet right often enough"
    named = isinstance(value, str)
    typed = '"{}"'.format(re.sub(r'(["“”„\\])', r"\\\1", value)) if named else "*"
    documents = predictions.likely(value) if named else predictions.likely()
    name = "Any claim of privilege" if value is ANY_CLAIM else value if named else "Yes"
    return ValueStanding(name, evidence, state, len(documents), f"likely{predictions.field.pk}:{typed}")
