"""Running a saved search so that it can be run again, with the same meaning, on documents that are loaded later.

A definition holds a copy of the search and of each that it contains. It also holds what each filter on the work done
(coding, scores, other scopes) found at the time: those change with every decision, and a scope must not.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from pyroaring import AbstractBitMap

from apps.documents.sets import store_set, stored_set
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.modeling.models import Scope
from apps.modeling.searches import Selection
from apps.search import document_filters
from apps.search.fields import FilterField
from apps.search.models import SavedSearch
from apps.search.saved.catalogue import Catalogue, catalogue_of, contained
from apps.search.saved.filters import SAVED, saved_filter
from apps.search.searching import BadQuery, Found, Searcher

Definition = dict[str, Any]
Overrides = dict[tuple[str, str], AbstractBitMap]  # By filter and value: what to take in place of what it found.


@dataclass
class _Recorder(Searcher):
    catalogue: Catalogue = field(default_factory=dict)
    readings: dict[str, str] = field(default_factory=dict)
    held: dict[str, dict[str, AbstractBitMap]] = field(default_factory=lambda: defaultdict(dict))

    @cached_property
    def filters(self) -> dict[str, FilterField]:
        live = _of_documents(self) | {SAVED: saved_filter(self, lambda: self.catalogue)}
        offered = super().filters
        live |= {name: each for name, each in offered.items() if each.follows_loads}
        return {
            name: live.get(name) or replace(each, find=partial(self._record, name, each.find))
            for name, each in offered.items()
        }

    def search(self, text: str, *, families: bool = False) -> Found:
        found = super().search(text, families=families)
        self.readings[text] = found.reading
        return found

    def _record(self, name: str, find: Callable[[str], AbstractBitMap], typed: str) -> AbstractBitMap:
        if typed not in self.held[name]:
            self.held[name][typed] = find(typed)
        return self.held[name][typed]


@dataclass
class _Replayer(Searcher):
    definition: Definition = field(default_factory=dict)
    instead: Overrides = field(default_factory=dict)

    @cached_property
    def filters(self) -> dict[str, FilterField]:
        copies = {
            key: SavedSearch(pk=place, name=copy["name"], query=copy["reading"], families=copy["families"])
            for place, (key, copy) in enumerate(self.definition["searches"].items())
        }
        held = {name: FilterField(name, partial(self._held, name), "") for name in self.definition["held"]}
        following = {name: each for name, each in super().filters.items() if each.follows_loads}
        return _of_documents(self) | following | {SAVED: saved_filter(self, lambda: copies)} | held

    def _held(self, name: str, typed: str) -> AbstractBitMap:
        if (name, typed) in self.instead:
            return self.instead[name, typed]
        if typed not in (sets := self.definition["held"][name]):
            raise ValueError(f"What {typed!r} found was not kept.")
        return stored_set(sets[typed])


def freeze(matter: Matter, pk: int, *, keep: bool = True) -> Selection:
    """Without `keep` nothing is stored, and the definition cannot be run again."""
    catalogue = catalogue_of(matter)
    if not (search := next((each for each in catalogue.values() if each.pk == pk), None)):
        raise Refusal(f"This matter has no saved search number {pk}.")
    recorder = _Recorder(matter, True, [search.pk], catalogue)
    try:
        found = recorder.search(search.query, families=search.families)
    except BadQuery as error:
        raise Refusal(f"The saved search {search.name!r} cannot be run. {error}") from error
    definition = {
        "searches": {
            key: {**_copy(each), "reading": recorder.readings.get(each.query, each.query)}
            for key, each in contained(search.contains, catalogue).items()
        },
        "held": {
            name: {typed: store_set(matter, numbers) if keep else "" for typed, numbers in sets.items()}
            for name, sets in recorder.held.items()
        },
    }
    return Selection(found.documents, pk, search.name, search.query, found.reading, search.families, definition)


def matching(matter: Matter, scope: Selection, instead: Overrides) -> AbstractBitMap:
    """What its definition finds among the documents that there are now, with some of its filters overridden."""
    replayer = _Replayer(matter, True, [], scope.definition, instead)
    return replayer.search(scope.reading, families=scope.families).documents


def followed(matter: Matter, scope: Scope) -> tuple[AbstractBitMap, list[str]]:
    """What its definition finds now, and why that may lack some documents."""
    replayer = _Replayer(matter, True, [], scope.definition)
    return replayer.search(scope.reading, families=scope.families).documents, replayer.caveats()


def is_edited(scope: Scope, catalogue: Catalogue) -> bool:
    """Its saved search, or one that this contains, no longer says what it said when the scope was chosen."""
    if not (search := next((each for each in catalogue.values() if each.pk == scope.search), None)):
        return False
    then = {key: (copy["query"], copy["families"]) for key, copy in scope.definition["searches"].items()}
    now = {key: (each.query, each.families) for key, each in contained(search.contains, catalogue).items()}
    return (search.query, search.families, now) != (scope.query, scope.families, then)


def _copy(search: SavedSearch) -> dict[str, Any]:
    return {"name": search.name, "query": search.query, "families": search.families}


def _of_documents(searcher: Searcher) -> dict[str, FilterField]:
    return {each.name: each for each in document_filters.filters(searcher)}
