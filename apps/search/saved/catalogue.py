"""A matter's saved searches: which contain which, and who may see them."""

from collections.abc import Iterable

from apps.matters.models import Matter
from apps.search.models import SavedSearch

Catalogue = dict[str, SavedSearch]  # By key.


def key_of(name: str) -> str:
    return " ".join(name.casefold().split())


def catalogue_of(matter: Matter, *, supervises: bool = True) -> Catalogue:
    every = {search.key: search for search in matter.saved_searches.select_related("created_by")}
    return every if supervises else {key: each for key, each in every.items() if not is_restricted(each, every)}


def contained(keys: Iterable[str], catalogue: Catalogue) -> Catalogue:
    """Those searches, and all that they contain at any depth."""
    found: Catalogue = {}
    waiting = list(keys)
    while waiting:
        if (key := waiting.pop()) in catalogue and key not in found:
            found[key] = catalogue[key]
            waiting += catalogue[key].contains
    return found


def is_restricted(search: SavedSearch, catalogue: Catalogue) -> bool:
    """It would show a reviewer what the model thinks."""
    return any(each.restricted for each in contained([search.key], catalogue).values())
