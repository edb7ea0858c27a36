"""Making, changing and deleting saved searches."""

from django.db.models import F
from django.http import Http404
from django.utils import timezone

from apps.matters.access import Access
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter
from apps.matters.writes import writing
from apps.modeling.models import Scope
from apps.search.core.nodes import Filter, quoted
from apps.search.models import SavedSearch
from apps.search.saved.catalogue import Catalogue, catalogue_of, contained, key_of
from apps.search.saved.filters import SAVED, filters_in
from apps.search.searching import Searcher

MAX_QUERY = 100_000
MAX_SEARCHES = 2000


def access_search(access: Access, pk: int, *, to_change: bool = False) -> SavedSearch:
    for search in catalogue_of(access.matter, supervises=access.supervises).values():
        if search.pk == pk:
            if to_change and not may_change(access, search):
                raise Refusal("Only a supervisor, or whoever saved this search, can change it.")
            return search
    raise Http404


def may_change(access: Access, search: SavedSearch) -> bool:
    return access.supervises or search.created_by_id == access.user.pk


def save_search(
    access: Access, search: SavedSearch | None = None, *, name: str, query: str, families: bool = False
) -> SavedSearch:
    """A new one, or a change to `search`. No review's scope moves."""
    matter, key = access.matter, key_of(name)
    if not key:
        raise Refusal("A saved search needs a name.")
    searcher = Searcher.of(access, [search.pk] if search else [])
    used = list(filters_in(searcher.read(query)))
    searcher.try_filters(query, used)
    query = with_pins(searcher, query, used)
    for_reviewers = Searcher(matter, supervises=False).filters
    columns = {
        "name": " ".join(name.split()),
        "query": query,
        "families": families,
        "contains": sorted({key_of(each.value) for each in used if each.field == SAVED}),
        "restricted": any(each.field not in for_reviewers for each in used),
    }
    with writing(matter, access.user) as write:
        catalogue = catalogue_of(matter)
        if search:
            if not (current := next((each for each in catalogue.values() if each.pk == search.pk), None)):
                raise Conflict("That saved search has been deleted.")
            search = current
        elif len(catalogue) >= MAX_SEARCHES:
            raise Refusal(f"A matter can have {MAX_SEARCHES:,} saved searches. Delete some first.")
        if catalogue.get(key, search) != search:
            raise Conflict(f"There is a saved search named {columns['name']!r} already.")
        if search and key != search.key:
            _refuse_if_contained(access, search, catalogue, "renamed")
        search = search or SavedSearch(matter=matter, created_by=access.user)
        before = {"name": search.name, "query": search.query, "families": search.families} if search.pk else None
        for column, value in (columns | {"key": key, "changed_at": timezone.now()}).items():
            setattr(search, column, value)
        # Its filters were run before the lock was taken.
        if not catalogue.keys() >= set(search.contains) or key in contained(search.contains, catalogue):
            raise Conflict("A saved search that this one contains has just been changed. Try again.")
        search.save()
        write.audit("search.saved", search=search.pk, name=search.name, query=query, families=families, before=before)
    return search


def delete_search(access: Access, search: SavedSearch) -> None:
    with writing(access.matter, access.user) as write:
        _refuse_if_contained(access, search, catalogue_of(access.matter), "deleted")
        if scope := scopes_in_force(access.matter).get(search.pk):
            review = scope[0].review
            which = f"the review {review.name!r}" if access.supervises or not review.assigned_only else "a review"
            raise Conflict(f"{search.name!r} cannot be deleted: it is the scope of {which}.")
        write.audit("search.deleted", search=search.pk, name=search.name, query=search.query)
        search.delete()


def scopes_in_force(matter: Matter) -> dict[int, list[Scope]]:
    """By the saved search that they were taken from."""
    found: dict[int, list[Scope]] = {}
    for scope in Scope.objects.filter(review__matter=matter, version=F("review__scope_version")).select_related():
        if scope.search is not None:
            found.setdefault(scope.search, []).append(scope)
    return found


def with_pins(searcher: Searcher, query: str, used: list[Filter]) -> str:
    """As typed, but a number that an analysis gave out, such as a cluster's, says which numbering it is from."""
    for each in sorted(used, key=lambda each: -each.start):
        if (value := searcher.filters[each.field].pinned(each.value)) != each.value:
            query = query[: each.start] + quoted(value) + query[each.end :]
    return query


def _refuse_if_contained(access: Access, search: SavedSearch, catalogue: Catalogue, what: str) -> None:
    if others := [each for each in catalogue.values() if search.key in each.contains]:
        other = f"the saved search {others[0].name!r}" if access.supervises else "another saved search"
        raise Conflict(f"{search.name!r} cannot be {what}: {other} contains it.")
