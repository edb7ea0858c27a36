"""A collection's volume by custodian, type, month and domain. Each figure comes with the query that finds it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary
from zoneinfo import ZoneInfo

import numpy as np
from django.utils import timezone

from apps.documents.core.bitmaps import numbers_in
from apps.matters.models import Matter, User
from apps.search.core.index import Index
from apps.search.core.months import DAY, Calendar, calendar_of, gaps_in
from apps.search.core.nodes import quoted
from apps.search.core.segments import NO_VALUE
from apps.search.searching import Searcher

NO_CUSTODIAN = "(no custodian)"
LARGEST_DOMAINS = 200

_calendars: WeakKeyDictionary[Index, tuple[tuple[str, date], Calendar]] = WeakKeyDictionary()


class Figure(NamedTuple):
    name: str
    documents: int
    query: str


@dataclass(frozen=True)
class Gap:
    custodian: str | None  # None if it is the whole selection's.
    first: date
    last: date

    @property
    def months(self) -> int:
        return (self.last.year - self.first.year) * 12 + self.last.month - self.first.month + 1

    @property
    def words(self) -> str:
        if self.months == 1:
            return f"nothing in {self.first:%B %Y}"
        return f"nothing from {self.first:%B %Y} to {self.last:%B %Y} ({self.months} months)"


@dataclass(frozen=True)
class Custodian:
    name: str
    documents: int
    query: str
    counts: np.ndarray  # By month, then the implausibly dated, then the undated.
    calendar: list[date]

    @property
    def by_month(self) -> list[int]:
        return self.counts[:-2].tolist()

    @property
    def implausible(self) -> int:
        return int(self.counts[-2])

    @property
    def undated(self) -> int:
        return int(self.counts[-1])

    @cached_property
    def span(self) -> tuple[date, date] | tuple[None, None]:
        filled = np.flatnonzero(self.counts[:-2])
        return (self.calendar[filled[0]], self.calendar[filled[-1]]) if len(filled) else (None, None)

    @cached_property
    def gaps(self) -> list[Gap]:
        return [Gap(self.name, self.calendar[first], self.calendar[last]) for first, last in gaps_in(self.counts[:-2])]


class Overview:
    """Of the documents that `query` finds. One that several custodians held counts for each, and so with domains."""

    def __init__(self, matter: Matter, query: str = "", reader: User | None = None) -> None:
        searcher = Searcher(matter, supervises=True, reader=reader)
        self.query, self.time_zone = query.strip(), matter.time_zone
        self._found, self._index = searcher.search(query), searcher.index
        self.numbers = numbers_in(self._found.documents)
        self._calendar = _calendar_for(self._index, matter.time_zone)
        self._counts = np.bincount(self._calendar.places.take(self.numbers), minlength=self._calendar.undated + 1)
        filled = np.flatnonzero(self._counts[:-2])
        # The months from the first that has any of these documents to the last, and the two counts apart.
        self._columns = np.r_[np.arange(filled[0], filled[-1] + 1) if len(filled) else filled, -2, -1]
        self.calendar = [self._calendar.months[place] for place in self._columns[:-2].tolist()]
        self.documents, self.reading = len(self.numbers), self._found.reading

    def within(self, *filters: str) -> str:
        return " AND ".join([f"({self.query})", *filters] if self.query else filters)

    @property
    def size(self) -> int:
        sizes = self._index.figure("size").take(self.numbers)
        return int(sizes.sum(where=sizes != NO_VALUE))

    @cached_property
    def types(self) -> list[Figure]:
        tally = self._index.tally("type", self._found.documents)
        return [Figure(name, count, self.within(f"type:{quoted(name)}")) for name, count in tally.most_common()]

    @cached_property
    def domain_counts(self) -> Counter[str]:
        return self._index.tally("domain", self._found.documents)

    def domains(self, most: int | None = None) -> list[Figure]:
        # With its @, a domain does not include those below it.
        counts = self.domain_counts.most_common(most)
        return [Figure(name, count, self.within(f"domain:{quoted('@' + name)}")) for name, count in counts]

    @property
    def largest_domains(self) -> list[Figure]:
        return self.domains(LARGEST_DOMAINS)

    @cached_property
    def month_filters(self) -> list[str]:
        """Likewise ending with those of the implausibly dated and the undated."""
        months, filters = self._calendar.months, []
        placeholders = {epoch: f"date:{epoch - DAY}..{epoch}" for epoch in self._calendar.placeholders}
        for month in self.calendar:
            apart = [f"NOT {days}" for day, days in placeholders.items() if month in (day, (day - DAY).replace(day=1))]
            filters.append(" AND ".join([f"date:{month:%Y-%m}", *apart]))
        beyond = [f"date:<{months[0]:%Y-%m}", f"date:>{months[-1]:%Y-%m}"] if months else ["date:*"]
        return [*filters, f"({' OR '.join([*beyond, *placeholders.values()])})", "NOT date:*"]

    @cached_property
    def _dated(self) -> list[Figure]:
        names = [*(f"{month:%Y-%m}" for month in self.calendar), "Implausible date", "Undated"]
        return list(map(Figure, names, self._counts[self._columns].tolist(), map(self.within, self.month_filters)))

    @property
    def months(self) -> list[Figure]:
        return self._dated[:-2]

    @property
    def implausible(self) -> Figure:
        return self._dated[-2]

    @property
    def undated(self) -> Figure:
        return self._dated[-1]

    @cached_property
    def custodians(self) -> list[Custodian]:
        """The largest first."""
        names, numbers, codes = self._custody()
        among = np.zeros(self._index.size, bool)
        among[self.numbers] = True
        kept, places, width = among.take(numbers), self._calendar.places, self._calendar.undated + 1
        cells = codes.compress(kept).astype(np.int64) * width + places.take(numbers.compress(kept))
        among[numbers] = False
        held = np.bincount(cells, minlength=len(names) * width).reshape(-1, width)
        grid = np.vstack([held, np.bincount(places[among], minlength=width)])[:, self._columns]
        filters = [*(f"custodian:{quoted(name)}" for name in names), "NOT custodian:*"]
        rows = zip([*names, NO_CUSTODIAN], grid.sum(axis=1).tolist(), filters, grid, strict=True)
        found = [Custodian(name, total, self.within(f), row, self.calendar) for name, total, f, row in rows if total]
        return sorted(found, key=lambda custodian: (-custodian.documents, custodian.name))

    @cached_property
    def common_gaps(self) -> list[Gap]:
        counts = self._counts[self._columns[:-2]]
        return [Gap(None, self.calendar[first], self.calendar[last]) for first, last in gaps_in(counts)]

    @property
    def gaps(self) -> list[Gap]:
        return [*self.common_gaps, *(gap for custodian in self.custodians for gap in custodian.gaps)]

    def tables(self) -> dict[str, Iterator[list[Any]]]:
        """Each begins with its heading, and is worked out only as it is read."""

        def figures(heading: str, rows: Any) -> Iterator[list[Any]]:
            yield [heading, "Documents", "Query"]
            yield from map(list, rows())

        def custodians() -> Iterator[list[Any]]:
            yield ["Custodian", "Documents", "First month", "Last month", "Empty months between", "Query"]
            for each in self.custodians:
                span = [month and f"{month:%Y-%m}" for month in each.span]
                yield [each.name, each.documents, *span, sum(gap.months for gap in each.gaps), each.query]

        def grid() -> Iterator[list[Any]]:
            yield ["Custodian", *(figure.name for figure in self._dated)]
            yield from ([each.name, *each.counts.tolist()] for each in self.custodians)

        def gaps() -> Iterator[list[Any]]:
            yield ["Custodian", "First empty month", "Last empty month", "Months"]
            for gap in self.gaps:
                yield [gap.custodian or "(everyone)", f"{gap.first:%Y-%m}", f"{gap.last:%Y-%m}", gap.months]

        return {
            "custodians": custodians(),
            "types": figures("Type", lambda: self.types),
            "months": figures(f"Month ({self.time_zone})", lambda: self._dated),
            "domains": figures("Domain", self.domains),
            "grid": grid(),
            "gaps": gaps(),
        }

    def _custody(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Names that differ only in case are one custodian, as they are to a search."""
        values, numbers, codes = self._index.facet("custodian")
        spellings = {value.casefold(): value for value in reversed(values)}
        if len(spellings) == len(values):
            return values, numbers, codes
        places = {folded: place for place, folded in enumerate(spellings)}
        pairs = np.unique(numbers.astype(np.int64) << 32 | np.array([places[v.casefold()] for v in values])[codes])
        return list(spellings.values()), pairs >> 32, pairs.astype(np.int32)


def _calendar_for(index: Index, time_zone: str) -> Calendar:
    """That of the whole matter, so that a date is believed or not whatever the query."""
    zone = ZoneInfo(time_zone)
    key = time_zone, timezone.localdate(timezone=zone).replace(day=1)
    if (known := _calendars.get(index)) is None or known[0] != key:
        known = _calendars[index] = key, calendar_of(index.figure("date"), zone, key[1])
    return known[1]
