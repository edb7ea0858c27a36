"""Filters on what suggestion models predict, for supervisors."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from pyroaring import BitMap

from apps.coding.importing import parse_value
from apps.coding.models import Field
from apps.documents.core.bitmaps import bitmap_of
from apps.matters.errors import Refusal
from apps.modeling.suggestions.examples import is_claim
from apps.modeling.suggestions.predictions import Predictions, predictions_of
from apps.modeling.suggestions.switching import active_suggesters
from apps.search.core import ranges
from apps.search.fields import FilterField
from apps.search.searching import Searcher


def filters(searcher: Searcher) -> Iterator[FilterField]:
    for suggester in active_suggesters(searcher.matter) if searcher.supervises else ():
        field = suggester.field
        yield FilterField(f"likely {field.name}", partial(_likely, field), "*", (f"likely{field.pk}",), sways=True)
        yield FilterField(f"chance {field.name}", partial(_chance, field), ">0.5", (f"chance{field.pk}",), sways=True)


def _likely(field: Field, typed: str) -> BitMap:
    if typed == "*":
        return _trained(field).likely()
    try:
        wanted = parse_value(field, typed)
    except Refusal as refusal:
        raise ValueError(f"{refusal} For any suggestion, write *.") from refusal
    values = wanted if isinstance(wanted, list) else [wanted]
    if not all(value and is_claim(value) for value in values):
        raise ValueError("A no is never suggested. For documents without a suggestion, write * and put NOT in front.")
    return _trained(field).likely(*values)


def _chance(field: Field, typed: str) -> BitMap:
    (low, high), chances = ranges.interval(typed, ranges.number), _trained(field).strongest()
    if chances is None:
        raise ValueError(f"{field} has too few coded examples for a model.")
    return bitmap_of(np.flatnonzero((chances >= np.float64(low)) & (chances < np.float64(high))))


def _trained(field: Field) -> Predictions:
    if (predictions := predictions_of(field)) is None:
        raise ValueError(f"{field} has no suggestions at the moment.")
    return predictions
