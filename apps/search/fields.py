"""The registry of filters: the fields of a query that are compared, not searched word by word."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.module_loading import import_string
from pyroaring import AbstractBitMap

if TYPE_CHECKING:
    import numpy as np

    from apps.search.searching import Searcher


@dataclass(frozen=True)
class FilterField:
    name: str
    # Given the value as typed. It raises ValueError, with what to tell the person, if it cannot use that.
    find: Callable[[str], AbstractBitMap]
    example: str
    aliases: tuple[str, ...] = ()
    sways: bool = False  # It tells of decisions or scores, so it never finds what the reader has to code blind.
    follows_loads: bool = False  # It goes by content alone, so a scope runs it on later documents too.
    likeness: "Callable[[str], np.ndarray] | None" = (
        None  # Scores by number, if its results have an order of their own.
    )
    caveats: Callable[[], list[str]] = list  # Why it may miss documents just now.
    # Given a value that it accepts, the one to save: refused, and not read anew, once the same words mean other things.
    pinned: Callable[[str], str] = str


_providers: list[str] = []
_bates_finders: list[str] = []


def register_filters(provider: str, *, first: bool = False) -> None:
    """The dotted path of `function(searcher)`, which yields the FilterFields that this person may use.

    With `first`, they keep their names even from a coding field.
    """
    _providers.insert(0 if first else len(_providers), provider)


def register_bates(finder: str) -> None:
    """The dotted path of `function(searcher, typed)`, which returns further documents for the filter `bates`."""
    _bates_finders.append(finder)


def further_bates(searcher: "Searcher", typed: str) -> Iterable[AbstractBitMap]:
    return (import_string(finder)(searcher, typed) for finder in _bates_finders)


def filters_for(searcher: "Searcher") -> Iterable[FilterField]:
    return (field for provider in _providers for field in import_string(provider)(searcher))
