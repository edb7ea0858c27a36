"""Which addresses and names are one person. Two people joined would hide a correspondent, so doubt keeps them apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from apps.analytics.core.parties import Name, Party, fits, folded, name_in, name_of, shown

USUAL = 0.2  # A name counts for an address if it has this share of the messages that name it.
# At these, sharing a domain says nothing.
_PUBLIC = re.compile(
    r"(?:^|\.)(?:gmail|googlemail|yahoo|ymail|hotmail|outlook|live|msn|aol|icloud|me|mac|proton|protonmail|gmx|mail"
    r"|email|web|yandex|qq|163|zoho|fastmail|comcast|verizon|att|sbcglobal|bellsouth|swbell|pacbell|cox|charter|rr"
    r"|earthlink|mindspring|juno|netzero|netscape|prodigy|compuserve|cs|excite|lycos|home|usa|btinternet|orange"
    r"|t-online)\.(?:com?\.)?[a-z]+$"
)


class Reason(IntEnum):
    ALONE = 0
    SAME_MESSAGE = 1
    SAME_MAILBOX = 2
    SAME_NAME = 3
    ONLY_BEARER = 4
    SUPERVISOR = 5


@dataclass(frozen=True)
class Identities:
    """By handle: an address, or the name of someone who is given no address."""

    handles: list[str]
    names: list[str]  # The most used, or empty.
    people: list[int]  # The place of one of the same person's handles.
    reasons: list[int]


def handle_of(party: Party) -> str:
    if party.address:
        return party.address
    # In brackets, so that a search for a name is never taken for just the messages that give it no address.
    return "({})".format(" ".join(re.findall(r"\w+", folded(shown(party.name)))))


def identify(parties: Sequence[Party], uses: Sequence[int]) -> tuple[Identities, list[int]]:
    """And each party's handle."""
    places: dict[str, int] = {}
    of_party = [places.setdefault(handle_of(party), len(places)) for party in parties]
    written: dict[int, dict[str, int]] = defaultdict(dict)
    aliases: dict[int, set[int]] = defaultdict(set)
    addressless = set()
    for party, place, count in zip(parties, of_party, uses, strict=True):
        bearers = [place]
        if party.alias:
            bearers.append(places.setdefault(party.alias, len(places)))
            aliases[place].add(bearers[1])
        if not party.address:
            addressless.add(place)
        for bearer in bearers if party.name else ():
            written[bearer][party.name] = written[bearer].get(party.name, 0) + count
    joiner = _Joiner(list(places), written, addressless)
    joiner.join_aliases(aliases)
    joiner.join_mailboxes()
    joiner.join_namesakes()
    names = [_usual_name(handle, written.get(place, {})) for handle, place in places.items()]
    joiner.join_only_bearers(names)
    return Identities(list(places), names, list(map(joiner.root, range(len(places)))), joiner.reasons), of_party


def _usual_name(handle: str, written: dict[str, int]) -> str:
    """A list's address bears the names of all who post to it, and so has none."""
    if not written:
        return ""
    name = max(sorted(written), key=written.__getitem__)
    is_usual = 2 * written[name] > sum(written.values()) or "@" not in handle or fits(name, handle)
    return shown(name) if is_usual else ""


class _Joiner:
    def __init__(self, handles: list[str], written: dict[int, dict[str, int]], addressless: set[int]) -> None:
        self.handles, self.written, self.addressless = handles, written, addressless
        self.parents, self.reasons = list(range(len(handles))), [int(Reason.ALONE)] * len(handles)
        self.names = [_names(handle, written.get(place, {})) for place, handle in enumerate(handles)]
        self.exchange = {p for p, handle in enumerate(handles) if handle.startswith("/o=") and p not in addressless}
        self.homes = self._homes()
        # What each person so far is known by. No join may bring two that disagree together, even through a third.
        self.marks = {place: marks for place in range(len(handles)) if (marks := self._marks(place))}

    def root(self, place: int) -> int:
        while (parent := self.parents[place]) != place:
            self.parents[place], place = self.parents[parent], parent
        return place

    def join_aliases(self, aliases: dict[int, set[int]]) -> None:
        for place, others in aliases.items():
            self._join([place, *others], Reason.SAME_MESSAGE)

    def join_mailboxes(self) -> None:
        """/O=ACME/…/CN=ALEE is alee@acme.com."""
        places = {handle: place for place, handle in enumerate(self.handles)}
        for place in sorted(self.exchange):
            other = places.get(f"{self.handles[place].rpartition('/cn=')[2]}@{self.homes[place]}")
            if other is not None:
                names = (map(name_of, self.written.get(each, ())) for each in (place, other))
                surnames = [{name.last for name in some if name} for some in names]
                if not all(surnames) or surnames[0] & surnames[1]:
                    self._join([place, other], Reason.SAME_MAILBOX)

    def join_namesakes(self) -> None:
        groups: dict[tuple[str, str, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for place, home in enumerate(self.homes):
            for name in self.names[place] if home else ():
                groups[home, name.first, name.last][name.middle].append(place)
        for by_middle in groups.values():
            is_common = len(by_middle.keys() - {""}) > 1
            for middle, places in by_middle.items():
                # jsmith2 is there because another John Smith came first.
                if places[1:] and (middle or not is_common) and not any(map(self._is_numbered, places)):
                    self._join(places, Reason.SAME_NAME)

    def join_only_bearers(self, usual: list[str]) -> None:
        """A name with no address, or with an X.500 one of no known domain, goes to the one person who has it."""
        homeless = self.addressless | {place for place in self.exchange if self.homes[place].startswith("/")}
        bearers: dict[tuple[str, str], list[int]] = defaultdict(list)
        for place, names in enumerate(self.names):
            for first, last in {(name.first, name.last) for name in names}:
                bearers[first, last].append(place)
        # An address such as annie@ is joined to nobody by its name, but shows that someone else has that name.
        rivals: dict[tuple[str, str], set[int]] = defaultdict(set)
        for place, written in enumerate(usual):
            if not self.names[place] and (name := name_of(written)):
                rivals[name.first, name.last].add(self.root(place))
        for key, places in bearers.items():
            if not places[1:] or not rivals[key] <= set(map(self.root, places)):
                continue
            addressed = [place for place in places if place not in homeless]
            with_address = {self.root(place) for place in addressed or places if place not in self.addressless}
            if len(with_address) <= 1 and all(self.homes[place] for place in addressed):
                self._join(places, Reason.ONLY_BEARER)

    def _join(self, places: Iterable[int], reason: Reason) -> None:
        """All of them, or none."""
        places = list(places)
        roots, marks = sorted(set(map(self.root, places))), dict[str, str]()
        for root in roots:
            for aspect, value in self.marks.get(root, {}).items():
                if marks.setdefault(aspect, value) != value:
                    return
        if roots[1:]:
            self.marks[roots[0]] = marks
            for root in roots:
                self.parents[root] = roots[0]
            for place in places:
                self.reasons[place] = self.reasons[place] or int(reason)

    def _marks(self, place: int) -> dict[str, str]:
        middles = "".join(sorted({name.middle for name in self.names[place]}))
        marks = {"middle": middles} if middles else {}
        if place in self.exchange:  # One directory has one entry a person.
            directory, _, entry = self.handles[place].rpartition("/cn=")
            marks[directory] = entry
        return marks

    def _is_numbered(self, place: int) -> bool:
        return place not in self.exchange and any(map(str.isdigit, self.handles[place].partition("@")[0]))

    def _homes(self) -> list[str]:
        """The organisation of each handle, by its domain. Empty for a name alone and at a public provider."""
        domains = ["" if p in self.addressless else each.partition("@")[2] for p, each in enumerate(self.handles)]
        private = {domain: count for domain, count in Counter(domains).items() if not _PUBLIC.search(domain)}
        ranked = sorted(private, key=lambda domain: (private[domain], domain))
        by_label = {domain.partition(".")[0]: domain for domain in ranked if domain}
        homes = [domain if domain in private else "" for domain in domains]
        for place in self.exchange:
            organisation = self.handles[place][3:].partition("/")[0]
            homes[place] = by_label.get(re.sub(r"\W", "", organisation), f"/{organisation}")
        return homes


def _names(handle: str, written: dict[str, int]) -> set[Name]:
    spelt = name_in(handle)
    names = set(_usual_names(handle, written)) if written else set()
    if spelt and spelt.middle:  # ann.b.lee@ is spelt so because ann.lee@ may be someone else.
        return {spelt}
    return names or ({spelt} if spelt else set())


def _usual_names(handle: str, written: dict[str, int]) -> Iterator[Name]:
    counts: dict[Name, int] = {}
    for spelling, count in written.items():
        if (name := name_of(spelling)) and ("@" not in handle or fits(spelling, handle)):
            counts[name] = counts.get(name, 0) + count
    least = USUAL * sum(written.values())
    return (name for name, count in counts.items() if count >= least)
