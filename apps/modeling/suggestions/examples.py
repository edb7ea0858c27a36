"""What a suggestion model learns from, as of any position in the ledger."""

import re
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
from more_itertools import chunked
from pyroaring import BitMap

from apps.coding.fields import NO_CLAIM
from apps.coding.ledger import in_force
from apps.coding.models import Coding, Decision, Field
from apps.documents.sets import stored_set

ANY_CLAIM = None  # Stands among a privilege field's values for whichever of them claims privilege.


def is_claim(value: Any) -> bool:
    """Not "None" or "Not privileged". Those are never suggested: a reviewer who is told so looks less hard."""
    return not (isinstance(value, str) and re.fullmatch(NO_CLAIM, value.casefold()))


def values_of(field: Field) -> list[Any]:
    if field.kind == Field.Kind.YES_NO:
        return [True]
    claims = list(filter(is_claim, field.choices))
    privilege = "privileg" in field.name.casefold() and 0 < len(claims) < len(field.choices)
    return [*field.choices, *[ANY_CLAIM] * privilege]


def examples_of(field: Field, position: int, recipe: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Numbers, ascending, and for each which of the recipe's values it has."""
    taught, untaught = _taught(field, position)
    if recipe["empty_is_no"]:
        taught = dict.fromkeys(_read(field, position) - untaught, False) | taught
    numbers = BitMap(taught) - BitMap().union(*map(stored_set, recipe["hold_outs"]))
    column = {value: place for place, value in enumerate(recipe["values"])}
    labels = np.zeros((len(numbers), len(column)), bool)
    for row, number in enumerate(numbers):
        given = taught[number] if isinstance(taught[number], list) else [taught[number]]
        claimed = [ANY_CLAIM] * (ANY_CLAIM in column and any(value and is_claim(value) for value in given))
        labels[row, [column[value] for value in (*given, *claimed) if value in column]] = True
    return np.array(numbers.to_array(), np.int64), labels


def _taught(field: Field, position: int) -> tuple[dict[int, Any], BitMap]:
    """The values that train, by number; and the documents whose value does not, such as one given in bulk."""
    taught, untaught, later = {}, BitMap(), []

    def note(number: int, value: Any, trains: bool, instead: Any) -> None:
        if (teaching := value if trains else instead) is not None:
            taught[number] = teaching
        elif value is not None:
            untaught.add(number)

    columns = ("changed", "number", "value", "trains", "trains_instead__value")
    for changed, *row in Coding.objects.filter(field=field).values_list(*columns).iterator():
        if changed <= position:
            note(*row)
        else:
            later.append(row[0])
    for some in chunked(later, 500):
        made = field.decisions.filter(number__in=some, position__lte=position)
        for number, group in groupby(made.order_by("number"), attrgetter("number")):
            history = {decision.pk: decision for decision in group}
            then = in_force(list(history.values()))
            note(number, then.value, then.trains, then.trains_instead_id and history[then.trains_instead_id].value)
    return taught, untaught


def _read(field: Field, position: int) -> BitMap:
    made = Decision.objects.filter(matter=field.matter_id, position__lte=position, how=Decision.How.READ)
    undone = set(made.exclude(undoes=None).values_list("undoes", flat=True))
    standing = made.filter(undoes=None, purpose=Decision.Purpose.REVIEW).values_list("position", "number")
    return BitMap(number for at, number in standing.iterator() if at not in undone)
