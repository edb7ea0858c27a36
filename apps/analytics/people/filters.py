from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from pyroaring import BitMap

from apps.analytics.core.identities import handle_of
from apps.analytics.core.parties import parties_of
from apps.analytics.lagging import lag_of
from apps.analytics.people.building import NAME, messages_of
from apps.analytics.people.directory import Directory, required_directory
from apps.analytics.unanalysed import unanalysed
from apps.documents.core.bitmaps import bitmap_of
from apps.matters.errors import Refusal
from apps.search.fields import FilterField
from apps.search.searching import Searcher


def filters(searcher: Searcher) -> Iterator[FilterField]:
    directory = cache(partial(required_directory, searcher.matter))
    lately = cache(lambda: _read_lately(searcher, directory()))

    def find(sides: tuple[bool, ...], typed: str) -> BitMap:
        try:
            place = directory().meant(typed).place
        except Refusal as refusal:
            if searcher.confined:  # The reason would name people from the whole matter.
                return BitMap()
            raise ValueError(str(refusal)) from refusal
        edition, (changed, newer) = directory().edition, lately()
        mentions = np.flatnonzero((directory().people[edition["handles"]] == place).take(edition["parties"]))
        found = bitmap_of(edition["numbers"][mentions[np.isin(edition["sent"][mentions], sides)]]) - changed
        return found.union(*(newer.get((place, sent), BitMap()) for sent in sides))

    following = partial(FilterField, follows_loads=True, caveats=lag_of(searcher.matter, NAME))
    yield following("correspondent", partial(find, (True, False)), "ann@example.com")
    yield following("sentby", partial(find, (True,)), "ann@example.com")
    yield following("sentto", partial(find, (False,)), "ann@example.com")


def _read_lately(searcher: Searcher, directory: Directory) -> tuple[BitMap, dict[tuple[int, bool], BitMap]]:
    """The documents changed since the analysis; and of those and the new ones, each known person's by side."""
    work, found = unanalysed(searcher.matter, directory.edition, "correspondents"), dict[tuple[int, bool], BitMap]()
    for number, headers, originals in messages_of(work):
        for side, header in enumerate(headers):
            for party in parties_of(header, originals[side]):
                if (handle := directory.places.get(handle_of(party))) is not None:
                    found.setdefault((int(directory.people[handle]), not side), BitMap()).add(number)
    return BitMap(work.changed), found
