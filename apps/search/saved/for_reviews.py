"""What search provides to reviews: scopes and orders, and keeping both in step with loads."""

from dataclasses import replace

import numpy as np
from django.utils.module_loading import import_string

from apps.documents.core.bitmaps import numbers_in
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.modeling.orders import refresh_orders
from apps.modeling.scopes import defined_by, scope_of, scoping, widen_scope
from apps.modeling.searches import Selection
from apps.search.core.evaluation import sought
from apps.search.core.segments import NO_VALUE
from apps.search.rankings import RANKINGS
from apps.search.saved.freezing import followed, freeze
from apps.search.saved.thinning import thinned
from apps.search.searching import BadQuery, Searcher


def saved_choices(matter: Matter) -> list[tuple[int, str]]:
    return list(matter.saved_searches.values_list("pk", "name"))


def select(matter: Matter, search: int) -> Selection:
    return freeze(matter, search)


def order_choices(matter: Matter) -> list[tuple[str, str]]:
    choices = []
    for kind, ranking in RANKINGS.items():
        if ranking.choices:
            offered = import_string(ranking.choices)(matter)
            choices += [(f"{kind}:{argument}", f"{ranking.label}: {name}") for argument, name in offered]
        else:
            choices.append((kind, ranking.label))
    return choices


def rank(matter: Matter, kind: str, argument: str) -> np.ndarray:
    if kind not in RANKINGS:
        raise Refusal(f"There is no order named {kind!r}. There are: model, {', '.join(RANKINGS)}.")
    return import_string(RANKINGS[kind].function)(Searcher(matter, supervises=True), argument)


def plain_order(searcher: Searcher, argument: str) -> np.ndarray:
    """As loaded, each family together and its head first."""
    if argument:
        raise Refusal("Plain order takes no query. To review only what a search finds, make that the scope.")
    families = searcher.index.figure("family")
    numbers = np.flatnonzero(families != NO_VALUE)
    scores = np.full(len(families), -np.inf, np.float32)
    scores[numbers[np.lexsort((families[numbers] != numbers, families[numbers]))]] = -np.arange(len(numbers))
    return scores


def bm25_order(searcher: Searcher, argument: str) -> np.ndarray:
    """The query's hits, best first, and then the other documents as loaded: an order does not cull."""
    try:
        found = searcher.search(argument)
    except BadQuery as error:
        raise Refusal(f"The keywords have a mistake. {error}") from error
    if found.query is None or not any(sought(found.query)):
        raise Refusal("An order by keywords needs a query with words to look for.")
    scores, hits = np.full(searcher.index.size, -np.inf, np.float32), numbers_in(found.documents)
    scores[numbers_in(searcher.index.documents)] = -1
    scores[hits] = searcher.evaluation.bm25(found.query)[hits]
    return scores


def follow_loads(matter: Matter, progress: Progress) -> None:
    """A scope that can no longer be run must not fail the load. It stays as it is, and its review says why."""
    with scoping(matter):
        for review in matter.reviews.exclude(scope_set=None):
            scope = review.scopes.get(version=review.scope_version)
            try:
                documents, caveats = followed(matter, scope)
                widen_scope(review, thinned(matter, replace(defined_by(scope), documents=documents), scope_of(review)))
                trouble = " ".join(caveats)
            except Refusal as refusal:
                trouble = getattr(refusal, "reason", str(refusal))
            matter.reviews.filter(pk=review.pk).exclude(scope_trouble=trouble).update(scope_trouble=trouble)
        refresh_orders(matter)
