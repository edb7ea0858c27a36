"""The columns of the list and of its export, and their values for some documents."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from django.utils.module_loading import import_string

from apps.coding.models import Coding, Field
from apps.documents.models import Copy, Document
from apps.matters.access import Access
from apps.matters.errors import Refusal
from apps.matters.writes import writing
from apps.modeling.core.scale import shown
from apps.modeling.models import Review
from apps.search.indexing import COLUMN
from apps.search.listing.added_columns import ADDED
from apps.search.listing.orders import scored_reviews, scores_by_number
from apps.search.models import ColumnChoice
from apps.search.searching import Searcher

DEFAULT = ["from", "date", "custodians"]
MOST_COLUMNS = 200
DOCUMENT, CODING, SCORES, TABLE = "Document", "Coding", "Scores", "Table columns and other headers"


class Column(NamedTuple):
    key: str
    label: str
    group: str
    source: Any  # An attribute of a document, a coding field's name, a review or a name in the metadata.

    @property
    def is_number(self) -> bool:
        return self.key == "size" or self.group == SCORES


OWN = [
    Column(key, label, DOCUMENT, source)
    for key, label, source in [
        ("from", "From", "sender"),
        ("to", "To", "to"),
        ("cc", "Cc", "cc"),
        ("bcc", "Bcc", "bcc"),
        ("subject", "Subject", "subject"),
        ("name", "File name", "name"),
        ("date", "Date", "date"),
        ("custodians", "Custodians", ""),
        ("type", "Type", "kind"),
        ("size", "Size", "size"),
        ("bates_begin", "First Bates", "bates_begin"),
        ("bates_end", "Last Bates", "bates_end"),
        ("exception", "Exception", "exception"),
        ("md5", "MD5", "md5"),
    ]
]


class Row(NamedTuple):
    document: Document
    values: dict[str, Any]  # By the column's key.
    coding: dict[str, Any]  # By the field's name: every value in force.


@dataclass
class Table:
    """What this searcher's lists can show."""

    searcher: Searcher
    _scores: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def fields(self) -> list[Field]:
        return list(self.searcher.matter.fields.all())

    @cached_property
    def reviews(self) -> dict[str, Review]:
        return scored_reviews(self.searcher)

    @cached_property
    def offered(self) -> dict[str, Column]:
        names = sorted(zone.removeprefix(COLUMN) for zone in self.searcher.index.fields if zone.startswith(COLUMN))
        columns = [
            *OWN,
            *(Column(key, label, DOCUMENT, "") for key, (label, _) in ADDED.items()),
            *(Column(f"coding:{each.name}", each.name, CODING, each.name) for each in self.fields),
            *(Column(key, f"Score: {review.name}", SCORES, review) for key, review in self.reviews.items()),
            *(Column(f"column:{name}", name, TABLE, name) for name in names),
        ]
        return {column.key: column for column in columns}

    def named(self, keys: Sequence[str]) -> list[Column]:
        if unknown := [key for key in keys if key not in self.offered]:
            raise Refusal(f"There is no column named {unknown[0][:100]!r}.")
        if len(keys) > MOST_COLUMNS:
            raise Refusal(f"Choose up to {MOST_COLUMNS} columns.")
        return [self.offered[key] for key in dict.fromkeys(keys)]

    def chosen(self, access: Access, keys: Sequence[str] | None = None) -> list[Column]:
        """Those named, or else those that this person last chose, as far as they are still on offer."""
        if keys is None:
            choice = ColumnChoice.objects.filter(matter=access.matter, user=access.user).first()
            keys = [key for key in (choice.keys if choice else DEFAULT) if key in self.offered]
        return self.named(keys)

    def choose(self, access: Access, keys: Sequence[str]) -> None:
        keys = [column.key for column in self.named(keys)]
        with writing(access.matter, access.user) as write:
            ColumnChoice.objects.update_or_create(matter=access.matter, user=access.user, defaults={"keys": keys})
            write.audit("columns.chosen", columns=keys)

    def rows(self, numbers: list[int], columns: Sequence[Column]) -> list[Row]:
        """In the order given, for a few hundred numbers at most."""
        matter, zone = self.searcher.matter, ZoneInfo(self.searcher.matter.time_zone)
        live = Document.objects.numbered(matter, numbers).filter(state=Document.State.LIVE)
        if not any(column.group == TABLE for column in columns):
            live = live.defer("metadata")
        documents = {document.number: document for document in live}

        custodians = defaultdict(set)
        if any(column.key == "custodians" for column in columns):
            copies = Copy.objects.filter(document__in=[each.pk for each in documents.values()]).exclude(custodian="")
            for key, custodian in copies.values_list("document", "custodian").distinct():
                custodians[key].add(custodian)

        names = {each.pk: each.name for each in self.fields}
        coding: dict[int, dict[str, Any]] = defaultdict(dict)
        codings = Coding.objects.filter(field__in=list(names), number__in=numbers, value__isnull=False)
        for pk, number, coded in sorted(codings.values_list("field", "number", "value")):
            if number not in self.searcher.withheld:
                coding[number][names[pk]] = coded

        added = {each.key: import_string(ADDED[each.key][1])(matter, numbers) for each in columns if each.key in ADDED}

        def value(document: Document, column: Column) -> Any:
            if column.key in added:
                return added[column.key].get(document.number)
            if column.group == CODING:
                return coding[document.number].get(column.source)
            if column.group == TABLE:
                return document.metadata.get(column.source)
            if column.group == SCORES:
                return self._score(column, document.number)
            if column.key == "date":
                return document.date and document.date.astimezone(zone)
            return getattr(document, column.source) if column.source else sorted(custodians[document.pk])

        listed = (documents[number] for number in numbers if number in documents)
        return [Row(each, {c.key: value(each, c) for c in columns}, coding[each.number]) for each in listed]

    def _score(self, column: Column, number: int) -> float | None:
        if column.key not in self._scores:
            self._scores[column.key] = scores_by_number(self.searcher, column.source)
        score = float(self._scores[column.key][number])
        return round(shown(score), 2) if np.isfinite(score) else None
