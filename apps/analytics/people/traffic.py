"""Who wrote to whom, among the documents that a query finds. Each figure has the query that finds its documents."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from apps.analytics.core.correspondence import Side
from apps.analytics.people.directory import Directory, Person
from apps.matters.access import Access
from apps.matters.readings import record_search
from apps.search.core.nodes import quoted
from apps.search.overview.volumes import Overview


class Count(NamedTuple):
    documents: int
    query: str


NOTHING = Count(0, "")


class Line(NamedTuple):
    person: Person
    sent: Count
    received: Count
    total: Count


class Month(NamedTuple):
    month: str
    sent: Count
    received: Count


class Traffic:
    def __init__(self, access: Access, directory: Directory, query: str = "") -> None:
        self.access, self.directory, self.overview = access, directory, Overview(access.matter, query, access.user)
        record_search(access, query, where="correspondents")
        self._among = np.zeros(directory.edition.count, bool)
        self._numbers = self.overview.numbers[self.overview.numbers < len(self._among)].astype(np.intp)
        self._among[self._numbers] = True

    @cached_property
    def sent(self) -> np.ndarray:
        return self.directory.senders.tally(self._numbers)

    @cached_property
    def received(self) -> np.ndarray:
        return self.directory.recipients.tally(self._numbers)

    @cached_property
    def totals(self) -> np.ndarray:
        return self.directory.participants.tally(self._numbers)

    @property
    def messages(self) -> int:
        return int(np.count_nonzero(self.directory.participants.sizes.take(self._numbers)))

    def busiest(self, find: str = "", order: str = "") -> np.ndarray:
        """People's places. `order` is sent, received or else both."""
        counts = self.sent if order == "sent" else self.received if order == "received" else self.totals
        places = np.flatnonzero(self.totals)
        places = np.intersect1d(places, self.directory.containing(find)) if find.strip() else places
        return places[np.argsort(-counts[places], kind="stable")]

    def line(self, place: int) -> Line:
        person = self.directory.person(place)
        sides = (("sentby", self.sent), ("sentto", self.received), ("correspondent", self.totals))
        return Line(person, *(self._count(counts[place], _filter(name, person)) for name, counts in sides))

    def matrix(self, people: list[Person]) -> list[list[Count]]:
        """A row for each as the sender, and a column for each as a recipient."""
        rows = []
        for sender in people:
            counts = self.directory.recipients.tally(self._documents(self.directory.senders, sender))
            rows.append([self._count(counts[each.place], _between(sender, each)) for each in people])
        return rows

    def partners(self, person: Person) -> "Partners":
        senders, recipients = self.directory.senders, self.directory.recipients
        wrote, read = self._documents(senders, person), self._documents(recipients, person)
        sent, received = recipients.tally(wrote), senders.tally(read)
        # In a chat both write and both read, and it counts once.
        chats = np.intersect1d(wrote, read, assume_unique=True)
        twice = np.intersect1d(_joined(senders, chats), _joined(recipients, chats), assume_unique=True)
        both = np.bincount(twice & 0xFFFFFFFF, minlength=len(sent))
        return Partners(self, person, sent, received, sent + received - both)

    def timeline(self, person: Person) -> list[Month]:
        whole, *sides = (
            Overview(self.access.matter, self.overview.within(_filter(name, person)), self.access.user)
            for name in ("correspondent", "sentby", "sentto")
        )
        sent, received = ({month.name: Count(*month[1:]) for month in side.months} for side in sides)
        months = [Month(m.name, sent.get(m.name, NOTHING), received.get(m.name, NOTHING)) for m in whole.months]
        apart = [(side.implausible, side.undated) for side in sides]
        return months + [
            Month(one.name, Count(*one[1:]), Count(*other[1:]))
            for one, other in zip(*apart, strict=True)
            if one.documents or other.documents
        ]

    def pairs(self) -> Iterator[tuple[int, int, int]]:
        """Every sender and recipient, with their documents, the most first."""
        senders, recipients = self.directory.senders, self.directory.recipients
        wrote = senders.entries(self._numbers)
        sent, by = senders.numbers[wrote], senders.people[wrote].astype(np.int64)
        joined = by.repeat(recipients.sizes[sent]) << 32 | recipients.people[recipients.entries(sent)]
        keys, counts = np.unique(joined, return_counts=True)
        for place in np.argsort(-counts, kind="stable"):
            yield int(keys[place] >> 32), int(keys[place] & 0xFFFFFFFF), int(counts[place])

    def _count(self, documents: int, query: str) -> Count:
        return Count(int(documents), self.overview.within(query))

    def _documents(self, side: Side, person: Person) -> np.ndarray:
        documents = side.documents_of(person.place)
        return documents.compress(self._among.take(documents))


class Partners:
    """Those whom a person wrote to or heard from, the busiest first."""

    def __init__(
        self, traffic: Traffic, person: Person, sent: np.ndarray, received: np.ndarray, totals: np.ndarray
    ) -> None:
        self._traffic, self._person, self._counts = traffic, person, (sent, received, totals)
        places = np.flatnonzero(totals)
        self.places = places[np.argsort(-totals[places], kind="stable")]

    def line(self, place: int) -> Line:
        """`sent` is what the person sent to this partner."""
        partner, within = self._traffic.directory.person(place), self._traffic.overview.within
        there, back = _between(self._person, partner), _between(partner, self._person)
        queries = zip(self._counts, (there, back, f"(({there}) OR ({back}))"), strict=True)
        return Line(partner, *(Count(int(counts[place]), within(query)) for counts, query in queries))


def _filter(name: str, person: Person) -> str:
    return f"{name}:{quoted(person.address)}"


def _between(sender: Person, recipient: Person) -> str:
    return f"{_filter('sentby', sender)} AND {_filter('sentto', recipient)}"


def _joined(side: Side, documents: np.ndarray) -> np.ndarray:
    entries = side.entries(documents)
    return side.numbers[entries].astype(np.int64) << 32 | side.people[entries]
