"""Decisions as people read them: one line a save."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from apps.coding.blindness import blind_to
from apps.coding.models import Coding, Decision
from apps.documents.models import Document
from apps.documents.numbers import documents_numbered
from apps.documents.reach import within_reach
from apps.matters.access import Access
from apps.matters.models import Matter, User


@dataclass(frozen=True)
class Save:
    document: Document
    author: User | None
    made_at: datetime
    how: str
    values: dict[str, Any]
    in_force: bool
    is_undo: bool


def readable(access: Access, decisions: Iterable[Decision]) -> list[Decision]:
    """Not those on a document that the person has to code blind, or can reach no longer."""
    rows = list(decisions)
    shown = within_reach(access, [row.number for row in rows]) - blind_to(access.matter, access.user)
    return [row for row in rows if row.number in shown]


def made_after(matter: Matter, field: int, position: int) -> QuerySet[Decision]:
    """The field's later decisions, in order."""
    later = matter.decisions.filter(position__gt=position).order_by("position")
    # No index serves the field in this form, so the database goes by position and does not read all its decisions.
    return later.alias(of=Coalesce("field", 0)).filter(of=field)


def own_decisions(matter: Matter, user: User) -> QuerySet[Decision]:
    return matter.decisions.filter(author=user, how=Decision.How.READ).order_by("-position")


def document_decisions(matter: Matter, document: Document) -> QuerySet[Decision]:
    decisions = Decision.objects.filter(field__in=matter.fields.all(), number=document.number)
    return decisions.exclude(purpose=Decision.Purpose.BLIND).order_by("-position")


def saves(matter: Matter, decisions: Iterable[Decision]) -> list[Save]:
    rows = list(decisions)
    names = dict(matter.fields.values_list("pk", "name"))
    authors: dict[Any, User] = User.objects.in_bulk({row.author_id for row in rows if row.author_id})
    documents = {d.number: d for d in documents_numbered(matter, [row.number for row in rows])}
    standing = set(Coding.objects.filter(decision__in=rows).values_list("decision", flat=True))
    groups = [list(group) for _, group in groupby(rows, lambda row: (row.number, row.key, row.made_at))]
    return [
        Save(
            document=documents[group[0].number],
            author=authors.get(group[0].author_id),
            made_at=group[0].made_at,
            how=group[0].how,
            values={names[row.field_id]: row.value for row in reversed(group)},
            in_force=any(row.pk in standing for row in group),
            is_undo=group[0].undoes is not None,
        )
        for group in groups
        if documents[group[0].number].state != Document.State.WITHDRAWN  # Sequestered, with what was noted of it.
    ]
