"""A query that names a saved search is ranked, marked and expanded by that search's words too."""

from collections.abc import Iterator
from dataclasses import replace

from apps.search.core.nodes import And, Filter, Not, Or, Query
from apps.search.saved.catalogue import catalogue_of, key_of
from apps.search.saved.filters import SAVED
from apps.search.searching import Found, Searcher


def words_of(searcher: Searcher, text: str) -> Query | None:
    """For its words alone: it is not to be run."""
    return _with_saved(searcher, searcher.read(text))


def worded(searcher: Searcher, found: Found) -> Found:
    return replace(found, query=_with_saved(searcher, found.query))


def _with_saved(searcher: Searcher, query: Query | None) -> Query | None:
    if query is None or not any(_saved_in(query)):
        return query
    unread, parts = dict(catalogue_of(searcher.matter, supervises=searcher.supervises)), [query]
    for part in parts:
        for key in _saved_in(part):
            if key in unread and (inner := searcher.read(unread.pop(key).query)):
                parts.append(inner)
    return Or(tuple(parts))


def _saved_in(query: Query, wanted: bool = True) -> Iterator[str]:
    match query:
        case Filter(field, value) if wanted and field == SAVED:
            yield key_of(value)
        case And(parts) | Or(parts):
            yield from (key for part in parts for key in _saved_in(part, wanted))
        case Not(part):
            yield from _saved_in(part, not wanted)
