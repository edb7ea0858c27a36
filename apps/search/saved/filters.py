"""The filters `saved:`, for what a saved search finds, and `scope:`, for the documents of a review."""

import re
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache, partial

from pyroaring import AbstractBitMap

from apps.documents.sets import stored_set
from apps.search.core.nodes import And, Filter, Not, Or, Query
from apps.search.fields import FilterField
from apps.search.models import SavedSearch
from apps.search.saved.catalogue import catalogue_of, key_of
from apps.search.searching import BadQuery, Searcher

SAVED = "saved"
DEEPEST = 8


def filters(searcher: Searcher) -> Iterator[FilterField]:
    yield saved_filter(searcher, lambda: catalogue_of(searcher.matter, supervises=searcher.supervises))
    if searcher.supervises:  # A scope may have been drawn by score.
        yield FilterField("scope", partial(_in_scope, searcher), '"First review"')


def saved_filter(searcher: Searcher, catalogue: Callable[[], Mapping[str, SavedSearch]]) -> FilterField:
    known = cache(catalogue)

    @cache
    def run(key: str) -> AbstractBitMap:
        search = known()[key]
        if search.pk in searcher.inside:
            raise ValueError("A saved search cannot contain itself.")
        if len(searcher.inside) >= DEEPEST:
            raise ValueError(f"Saved searches go at most {DEEPEST} deep.")
        searcher.inside.append(search.pk)
        try:
            return searcher.search(search.query, families=search.families).documents
        except BadQuery as error:
            raise ValueError(f"In the saved search {search.name!r}: {error.reason}") from error
        finally:
            searcher.inside.pop()

    def find(typed: str) -> AbstractBitMap:
        if key_of(typed) not in known():
            close = get_close_matches(key_of(typed), known(), 1)
            advice = f"Did you mean {known()[close[0]].name!r}?" if close else "Put a name with spaces in quotes."
            raise ValueError(f"There is no saved search named {typed!r}. {advice}")
        return run(key_of(typed))

    return FilterField(SAVED, find, '"Key custodians"')


def filters_in(query: Query | None) -> Iterator[Filter]:
    match query:
        case Filter():
            yield query
        case And(parts) | Or(parts):
            yield from (each for part in parts for each in filters_in(part))
        case Not(part):
            yield from filters_in(part)


def _in_scope(searcher: Searcher, typed: str) -> AbstractBitMap:
    """A review's number or name, then for an earlier version of its scope, @ and that version."""
    which, version = match.groups() if (match := re.fullmatch(r"(.+)@([0-9]{1,9})", typed)) else (typed, None)
    reviews = list(searcher.matter.reviews.all())
    meant = [each for each in reviews if str(each.pk) == which]
    meant = meant or [each for each in reviews if key_of(each.name) == key_of(which)]
    if len(meant) != 1:
        known = ", ".join(f"{review.pk} ({review})" for review in reviews) or "none yet"
        raise ValueError(f"Give the number or the name of one review. There are: {known}.")
    digest = meant[0].scope_set_id
    if version is not None:
        if not (scope := meant[0].scopes.filter(version=version).first()):
            raise ValueError(f"The scope of {meant[0]} has no version {version}.")
        digest = scope.documents_id
        if digest is None:
            raise ValueError(f"Version {version} of that scope is every document.")
    return stored_set(digest) if digest else searcher.index.documents
