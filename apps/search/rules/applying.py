"""Applying a rule base to today's documents: as a filter, and as a ranking."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
from pyroaring import BitMap

from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.search.core.rule_bases import Tally
from apps.search.fields import FilterField
from apps.search.models import RuleBase
from apps.search.searching import BadQuery, Found, Searcher

FILTER = "rulebase"
DEEPEST = 8


class Application:
    """One pass through the rules. `tally` has the outcome once each has been `apply`'d, in order."""

    def __init__(self, searcher: Searcher, base: RuleBase) -> None:
        self.searcher, self.base = searcher, base
        try:
            self.scope = self._search(base.scope).documents
        except BadQuery as error:
            raise Refusal(f"In the scope of {base}: {error.reason}") from error
        threshold = base.threshold if base.is_weighted else None
        self.tally = Tally(searcher.index.size, self.scope, rules=len(base.rules), threshold=threshold)

    def apply(self, place: int) -> tuple[Found, BitMap]:
        """What the rule hits in the scope, and the documents in which it has a say. Raises BadQuery."""
        found = self._search(self.base.rules[place]["query"])
        hits = found.documents & self.scope
        return Found(found.query, hits), self.tally.add(hits, self.base.rules[place]["weight"])

    def apply_first(self, count: int) -> BitMap:
        """Returns the say of the last. A rule is never skipped: the rest would then quietly mean something else."""
        say = BitMap()
        for place in range(count):
            try:
                _, say = self.apply(place)
            except BadQuery as error:
                raise Refusal(f"In rule {place + 1} of {self.base}: {error.reason}") from error
        return say

    def _search(self, query: str) -> Found:
        # Saved searches are on the same stack, by their ids. Ours are negated, so that the two cannot be confused.
        inside = self.searcher.inside
        if -self.base.pk in inside or len(inside) >= DEEPEST:
            raise Refusal(f"A rule base cannot contain itself, or lie more than {DEEPEST} deep in others.")
        inside.append(-self.base.pk)
        try:
            return self.searcher.search(query)
        finally:
            inside.pop()
            self.searcher.forget()


def part_query(base: RuleBase, part: int | str = "") -> str:
    return f"{FILTER}:{base.pk}{'.' if part else ''}{part}"


def filters(searcher: Searcher) -> Iterator[FilterField]:
    if searcher.supervises:
        find: Callable[[str], BitMap] = cache(partial(_classed, searcher))
        yield FilterField(FILTER, find, '"Price caps"', sways=True)


def ranking(searcher: Searcher, argument: str) -> np.ndarray:
    base = _named(searcher.matter, argument, by_name=False)
    application = Application(searcher, base)
    application.apply_first(len(base.rules))
    return application.tally.scores()


def ranking_choices(matter: Matter) -> list[tuple[str, str]]:
    return [(str(pk), name) for pk, name in matter.rule_bases.values_list("pk", "name")]


def _classed(searcher: Searcher, typed: str) -> BitMap:
    found = re.fullmatch(r"([0-9]+)\.([0-9]{1,9}|none|not-relevant)", typed.lower())
    which, part = found.groups() if found else (typed, "")
    try:
        base = _named(searcher.matter, which)
        application = Application(searcher, base)
        if part.isdecimal():
            if not 0 < int(part) <= len(base.rules):
                raise ValueError(f"{base} has no rule {part}.")
            return application.apply_first(int(part))
        application.apply_first(len(base.rules))
    except Refusal as refusal:
        raise ValueError(str(refusal)) from refusal
    if part == "none":
        return application.tally.untouched
    return application.scope - application.tally.relevant() if part else application.tally.relevant()


def _named(matter: Matter, typed: str, *, by_name: bool = True) -> RuleBase:
    known = ranking_choices(matter)
    meant = [pk for pk, _ in known if pk == typed]
    meant += [pk for pk, name in known if by_name and name.casefold() == typed.casefold()]
    if not meant:
        listed = ", ".join(f"{pk} ({name})" for pk, name in known) or "none yet"
        raise Refusal(f"Give the number{' or the name' * by_name} of a rule base. There are: {listed}.")
    return matter.rule_bases.defer("assessment").get(pk=meant[0])
