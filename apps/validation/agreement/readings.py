"""Every standing decision that a person read, in a review's field. Each process keeps them and reads only new ones."""

from functools import lru_cache
from uuid import UUID

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast

from apps.coding.models import Decision
from apps.documents.core.bitmaps import numbers_in
from apps.documents.numbers import numbers_for_review
from apps.matters.models import Counters
from apps.modeling.models import Review
from apps.modeling.scopes import within_scope
from apps.validation.core.calls import CLEARED, ROW, standing

VALUES = {"true": 1, "false": 0}


def readings_of(review: Review) -> np.ndarray:
    """Never call this in a transaction that has made decisions: a rollback would leave them in memory."""
    memory = _memory(review.matter.uuid, review.field_id)
    (known, rows), last = memory[0], ledger_position(review)
    if last > known:
        new = review.matter.decisions.filter(
            position__gt=known, position__lte=last, field=review.field_id, how=Decision.How.READ
        )
        columns = ("position", "undoes", "number", "author", "queue", "level", "purpose")
        blind = Decision.Purpose.BLIND.value
        fresh = [
            (at, undoes or 0, number, author or 0, _side_queue(queue), VALUES.get(value, CLEARED), level, why == blind)
            for at, undoes, number, author, queue, level, why, value in new.values_list(
                *columns, Cast("value", TextField())
            )
        ]
        rows = standing(np.concatenate([rows, np.array(fresh, ROW)])) if fresh else rows
        memory[0] = last, rows
    return rows


def ledger_position(review: Review) -> int:
    return Counters.objects.values_list("ledger", flat=True).get(pk=review.matter_id)


def counted(review: Review, numbers: np.ndarray) -> np.ndarray:
    """A mask of the documents that are in the review's scope, and not set aside."""
    return np.isin(numbers, numbers_in(within_scope(review, numbers_for_review(review.matter))))


@lru_cache(maxsize=1024)
def _side_queue(ledger_name: str) -> int:
    return int(ledger_name.partition("/side-")[2] or 0)


@lru_cache(maxsize=16)
def _memory(matter: UUID, field: int) -> list[tuple[int, np.ndarray]]:
    return [(0, np.empty(0, ROW))]
