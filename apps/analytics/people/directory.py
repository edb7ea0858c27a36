"""A matter's correspondents: those that the analysis found, after the supervisors' rulings."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from django.db.models import Max

from apps.analytics.analyses import edition_of
from apps.analytics.core.correspondence import Side, identities_in, unpacked
from apps.analytics.core.editions import Edition
from apps.analytics.core.identities import Identities, Reason, handle_of
from apps.analytics.core.parties import Name, Party, folded, name_in, name_of, parties_in
from apps.analytics.models import IdentityRuling
from apps.analytics.people.building import NAME
from apps.matters.errors import Refusal
from apps.matters.models import Matter

MOST_NAMED = 6
REASONS = {
    Reason.ALONE: "",
    Reason.SAME_MESSAGE: "A message gives both addresses for one person",
    Reason.SAME_MAILBOX: "The Exchange mailbox and the address have one name",
    Reason.SAME_NAME: "The same name in the same organisation",
    Reason.ONLY_BEARER: "Nobody else has this name",
    Reason.SUPERVISOR: "A supervisor's ruling",
}


class Person(NamedTuple):
    place: int
    address: str  # Any of a person's addresses stands for them, so a link outlives a merge and a new analysis.
    name: str
    addresses: int


class Address(NamedTuple):
    address: str
    names: list[str]
    uses: int
    reason: str


@dataclass(frozen=True, eq=False)
class Directory:
    edition: Edition
    identities: Identities
    places: dict[str, int]
    people: np.ndarray  # By handle: its person, as a place below the number of handles.
    ruled: frozenset[int]

    @cached_property
    def uses(self) -> np.ndarray:
        by_party = np.bincount(self.edition["parties"], minlength=len(self.edition["handles"]))
        return np.bincount(self.edition["handles"], by_party, len(self.people)).astype(np.int64)

    @cached_property
    def senders(self) -> Side:
        return self._side(self.edition["sent"])

    @cached_property
    def recipients(self) -> Side:
        return self._side(~self.edition["sent"])

    @cached_property
    def participants(self) -> Side:
        return self._side(slice(None))

    def handles_of(self, place: int) -> list[int]:
        """The most used first."""
        order, starts = self._grouped
        return order[starts[place] : starts[place + 1]].tolist()

    def person(self, place: int) -> Person:
        handles, known = self.handles_of(place), self.identities
        address = next((known.handles[each] for each in handles if "@" in known.handles[each]), None)
        address = address or known.handles[handles[0]]
        return Person(place, address, next(filter(None, (known.names[h] for h in handles)), address), len(handles))

    def addresses_of(self, person: Person) -> list[Address]:
        handles, known = self.handles_of(person.place), self.identities
        reasons = {each: Reason.SUPERVISOR if each in self.ruled else Reason(known.reasons[each]) for each in handles}
        return [
            Address(known.handles[each], self._spellings.get(each, []), int(self.uses[each]), REASONS[reasons[each]])
            for each in handles
        ]

    def handle_meant(self, typed: str) -> int | None:
        parties = parties_in(typed)
        exact = self.places.get(typed.strip().lower())
        return self.places.get(handle_of(parties[0])) if exact is None and len(parties) == 1 else exact

    def meant(self, typed: str) -> Person:
        """By any of their addresses, or by a name that only they have."""
        handle = self.handle_meant(typed)
        if handle is not None and (
            typed.strip().startswith("(") or not self.identities.handles[handle].startswith("(")
        ):
            return self.person(int(self.people[handle]))
        name = name_of(typed)
        bearers = self._by_surname.get(name.last, []) if name else []
        found = {
            int(self.people[bearer])
            for bearer, first, middle in bearers
            if name and first == name.first and name.middle in ("", middle)
        }
        if handle is not None:
            found.add(int(self.people[handle]))
        if not found:
            raise Refusal(f"No correspondent has the address or the name {typed!r}.")
        if len(found) > 1:
            addresses = ", ".join(self.person(place).address for place in sorted(found)[:MOST_NAMED])
            raise Refusal(f"{len(found)} correspondents have the name {typed!r}. Write an address: {addresses}.")
        return self.person(found.pop())

    def containing(self, typed: str) -> np.ndarray:
        """The people who have every word in one address and its name."""
        words = folded(typed).replace(",", " ").split()
        found = list(range(len(self.people)))
        for word in words[:10]:
            found = [handle for handle in found if word in self._texts[handle]]
        return np.unique(self.people[np.array(found, int)])

    def lookalikes(self, person: Person) -> list[int]:
        """Others with the same surname, and a first name that begins alike. They are for a supervisor to judge."""
        names = [self._name(handle) for handle in self.handles_of(person.place)]
        found = {
            int(self.people[handle])
            for name in filter(None, names)
            for handle, first, _ in self._by_surname[name.last]
            if first[:3] == name.first[:3]
        }
        return sorted(found - {person.place})

    def _side(self, among: np.ndarray | slice) -> Side:
        people = self.people[self.edition["handles"]]
        numbers, parties = self.edition["numbers"][among], self.edition["parties"][among]
        return Side(numbers, people[parties], documents=self.edition.count, places=len(self.people))

    def _name(self, handle: int) -> Name | None:
        return name_of(self.identities.names[handle]) or name_in(self.identities.handles[handle])

    @cached_property
    def _grouped(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.lexsort((-self.uses, self.people))
        return order, self.people[order].searchsorted(np.arange(len(self.people) + 1))

    @cached_property
    def _texts(self) -> list[str]:
        return [folded(" ".join(each)) for each in zip(self.identities.handles, self.identities.names, strict=True)]

    @cached_property
    def _by_surname(self) -> dict[str, list[tuple[int, str, str]]]:
        bearers = defaultdict(list)
        for handle in range(len(self.people)):
            if name := self._name(handle):
                bearers[name.last].append((handle, name.first, name.middle))
        return bearers

    @cached_property
    def _spellings(self) -> dict[int, list[str]]:
        names: dict[int, list[str]] = defaultdict(list)
        parties = map(Party._make, unpacked(self.edition["spellings"]))
        for party, handle in zip(parties, self.edition["handles"].tolist(), strict=True):
            for bearer in (handle, self.places[party.alias]) if party.alias else (handle,):
                if party.name and len(names[bearer]) < MOST_NAMED and party.name not in names[bearer]:
                    names[bearer].append(party.name)
        return names


def directory_of(matter: Matter) -> Directory | None:
    """None until the analysis has run."""
    if not (edition := edition_of(matter, NAME)):
        return None
    return _directory(edition, matter.pk, IdentityRuling.objects.filter(matter=matter).aggregate(n=Max("pk"))["n"] or 0)


def required_directory(matter: Matter) -> Directory:
    if not (directory := directory_of(matter)):
        raise Refusal("The correspondents have not been analysed yet.")
    return directory


@lru_cache(maxsize=2)
def _directory(edition: Edition, matter: int, last_ruling: int) -> Directory:
    identities = identities_in(edition.arrays)
    places = {handle: place for place, handle in enumerate(identities.handles)}
    people, ruled = np.array(identities.people, np.int64), set()
    rulings = IdentityRuling.objects.filter(matter=matter, pk__lte=last_ruling).values_list("action", "addresses")
    for label, (action, addresses) in enumerate(rulings, len(people)):
        named = [places[address] for address in addresses if address in places]
        people[np.isin(people, people[named]) if action == IdentityRuling.Action.MERGE else named] = label
        ruled.update(named)
    people = np.unique(people, return_inverse=True)[1].astype(np.int32)
    return Directory(edition, identities, places, people, frozenset(ruled))
