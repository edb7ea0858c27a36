"""Where a matter's personal data is: by kind, by custodian, and the documents with the most."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.http import HttpResponseBase

from apps.analytics.analyses import edition_of
from apps.analytics.core.personal import KINDS
from apps.analytics.personal.filters import GROUPS
from apps.analytics.personal.finding import NAME, ROWS
from apps.documents.models import Document
from apps.documents.numbers import documents_numbered
from apps.documents.spreadsheets import check_format, table_response
from apps.matters.access import Access
from apps.matters.errors import Refusal
from apps.matters.readings import record_search
from apps.matters.writes import writing
from apps.search.overview.volumes import Custodian, Figure, Overview
from apps.search.searching import BadQuery

FULLEST = 15
LABELS = {kind: KINDS[kind] for kind in ("ssn", "card", "iban", "routing", "account", "birth", "phone")}


class Kind(NamedTuple):
    kind: str
    name: str
    documents: int
    values: int
    query: str


class Holder(NamedTuple):
    document: Document
    counts: dict[str, int]  # By kind.


class Summary:
    """Of the analysed documents among those that `query` finds."""

    def __init__(self, access: Access, query: str = "") -> None:
        self.access, self.overview = access, Overview(access.matter, query, access.user)
        record_search(access, query, where="personal data")
        edition = edition_of(access.matter, NAME)
        self.is_analysed = edition is not None
        counts = edition["counts"] if edition else np.zeros((len(KINDS), 0), np.uint16)
        self._numbers = self.overview.numbers[self.overview.numbers < counts.shape[1]]
        self._counts, self.analysed = counts.take(self._numbers, axis=1), len(self._numbers)

    @property
    def kinds(self) -> list[Kind]:
        return [self._kind(kind, label) for kind, label in LABELS.items()]

    @cached_property
    def sensitive(self) -> Kind:
        return self._kind("sensitive", "Any but phone numbers")

    @cached_property
    def every(self) -> Kind:
        return self._kind("*", "Any kind")

    @cached_property
    def unread(self) -> Figure:
        """Documents that could not be read may hold anything."""
        query = self.overview.within("exception:*")
        return Figure("Could not be read", Overview(self.access.matter, query, self.access.user).documents, query)

    @cached_property
    def custodians(self) -> list[Custodian]:
        """By documents with any kind but phone numbers."""
        try:
            return Overview(self.access.matter, self.sensitive.query, self.access.user).custodians
        except BadQuery:  # The filter refuses while the analysis is far behind.
            return []

    @cached_property
    def fullest(self) -> list[Holder]:
        totals = self._of("sensitive").sum(axis=0, dtype=np.int64)
        holders = np.flatnonzero(totals)
        return list(self._holders(holders[np.argsort(-totals[holders], kind="stable")[:FULLEST]]))

    def document_rows(self) -> Iterator[list[Any]]:
        """No subject or file name, since either may be where the value is."""
        yield ["Document", *LABELS.values()]
        places = np.flatnonzero(self._counts.any(axis=0))
        for start in range(0, len(places), 500):
            for document, counts in self._holders(places[start : start + 500]):
                yield [document.identifier, *(counts[kind] for kind in LABELS)]

    def _holders(self, places: np.ndarray) -> Iterator[Holder]:
        counts = dict(zip(self._numbers[places].tolist(), self._counts[:, places].T.tolist(), strict=True))
        for document in documents_numbered(self.access.matter, list(counts)):
            yield Holder(document, dict(zip(KINDS, counts[document.number], strict=True)))

    def _of(self, group: str) -> np.ndarray:
        return self._counts[[ROWS[kind] for kind in GROUPS[group]]]

    def _kind(self, group: str, label: str) -> Kind:
        counts, query = self._of(group), self.overview.within(f"personal:{group}")
        return Kind(group, label, int(counts.any(axis=0).sum()), int(counts.sum()), query)


def download_summary(access: Access, query: str, format: str) -> HttpResponseBase:
    """Each document that has personal data, with its count of each kind."""
    check_format(format)
    summary = Summary(access, query)
    if not summary.is_analysed:
        raise Refusal("The documents have not been analysed for personal data yet.")
    with writing(access.matter, access.user) as write:
        write.audit("personal-data.downloaded", query=query, format=format)
    return table_response(f"{access.matter.slug}-personal-data", {"Documents": summary.document_rows()}, format)
