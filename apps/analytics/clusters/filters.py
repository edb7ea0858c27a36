"""Searching by cluster: cluster:3, cluster:3.2, cluster:none, and cluster:7/3.2 for the further clustering 7.

With @ and the name of a numbering, as in cluster:3@5c1e0a, it is refused once the clusters have other numbers.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from pyroaring import AbstractBitMap

from apps.analytics.lagging import lag_of
from apps.documents.core.bitmaps import bitmap_of
from apps.documents.numbers import numbers_issued
from apps.matters.models import Matter
from apps.search.fields import FilterField
from apps.search.searching import Searcher

if TYPE_CHECKING:
    import numpy as np

    from apps.analytics.clusters.reading import Clusters

VALUE = re.compile(r"(?:([1-9][0-9]{0,14})/)?(none|[0-9]+(?:\.[0-9]+)?)(?:@(\w+))?")


def filters(searcher: Searcher) -> Iterator[FilterField]:
    find, pinned = partial(_in_cluster, searcher), partial(_pinned, searcher.matter)
    lag = lag_of(searcher.matter, "clusters")
    yield FilterField("cluster", find, "3.2", follows_loads=True, caveats=lag, pinned=pinned)


def _pinned(matter: Matter, typed: str) -> str:
    clusters, key = _named(matter, typed)
    return clusters.value(key)


def _in_cluster(searcher: Searcher, typed: str) -> AbstractBitMap:
    # Every search loads this module, and few need these.
    import numpy as np

    from apps.analytics.core.cluster_tree import NONE

    clusters, key = _named(searcher.matter, typed)
    wanted = [NONE] if key == "none" else [leaf.node for leaf in clusters.by_key[key].leaves]
    return bitmap_of(np.flatnonzero(np.isin(_leaves(clusters), wanted))) & searcher.index.documents


def _named(matter: Matter, typed: str) -> tuple["Clusters", str]:
    from apps.analytics.clusters.reading import clusters_of

    if not (match := VALUE.fullmatch(typed.strip().casefold())):
        raise ValueError("A cluster is a number from the Clusters page, such as 3, 3.2 or 7/3.2, or none.")
    pk, key, numbering = match.groups()
    clustering = matter.clusterings.filter(pk=pk).first() if pk else None
    if pk and not clustering:
        raise ValueError(f"This matter has no clustering number {pk}.")
    if not (clusters := clusters_of(matter, clustering)):
        raise ValueError("The clusters are not made yet. Try again when the analysis has run.")
    if numbering not in (None, clusters.numbering):
        raise ValueError("The clusters have been made again, and have other numbers now. Choose the cluster anew.")
    if key != "none" and key not in clusters.by_key:
        raise ValueError(f"There is no cluster {key}.")
    return clusters, key


def _leaves(clusters: "Clusters") -> "np.ndarray":
    """Documents that came after the clusters are placed here, so that none is missed."""
    import numpy as np

    from apps.analytics.clusters.building import tree_of
    from apps.analytics.concepts.space import space_of
    from apps.analytics.core.cluster_tree import Plan

    edition, count = clusters.edition, numbers_issued(clusters.matter)
    if count <= edition.count:
        return edition["leaves"]
    space = space_of(clusters.matter)
    if space is None or space.fit != edition.facts["fit"]:
        raise ValueError("The newest documents are not in clusters yet. Try again when the analysis has run.")
    tree = tree_of(edition, space.vectors, count, Plan(distance=edition.facts["distance"]))
    tree.place(np.arange(edition.count, count), grow=False)
    return tree.leaves
