"""A clustering as people see it: clusters numbered 3 and 3.2, their labels and their documents."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, zip_longest

import numpy as np
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse

from apps.analytics.analyses import edition_of
from apps.analytics.clusters.building import NAME, folder_of
from apps.analytics.core.cluster_tree import NONE
from apps.analytics.core.editions import Edition, current_edition
from apps.analytics.models import Clustering
from apps.matters.errors import Conflict
from apps.matters.models import Matter

DEFAULT = 0  # The id of the clustering that every matter has.
TERMS_IN_LABEL = 4
COPIES = 1e-6  # Documents whose gaps differ by less are taken to have the same words.


@dataclass(eq=False)
class Cluster:
    node: int
    key: str  # Empty for the whole collection.
    terms: list[str]
    parent: "Cluster | None" = None
    children: list["Cluster"] = field(default_factory=list)

    @property
    def label(self) -> str:
        return ", ".join(self.terms[:TERMS_IN_LABEL]) or "(no distinctive words)"

    @property
    def leaves(self) -> list["Cluster"]:
        if self.children or self.node == NONE:
            return [leaf for child in self.children for leaf in child.leaves]
        return [self]


@dataclass(frozen=True, eq=False)
class Clusters:
    matter: Matter
    clustering: Clustering | None  # None for the default.
    edition: Edition

    @property
    def id(self) -> int:
        return self.clustering.pk if self.clustering else DEFAULT

    @cached_property
    def by_key(self) -> dict[str, Cluster]:
        return _by_key(self.edition)

    def named(self, key: str) -> Cluster:
        if key not in self.by_key:
            raise Http404
        return self.by_key[key]

    @property
    def numbering(self) -> str:
        """A cluster's number means the same only under one such name."""
        return self.edition.facts["numbering"]

    def value(self, key: str) -> str:
        return f"{self.id}/" * bool(self.clustering) + (key if key == "none" else f"{key}@{self.numbering}")

    def query(self, key: str) -> str:
        return f"cluster:{self.value(key)}"

    def url(self, key: str = "") -> str:
        return reverse("cluster" if key else "clustering", args=[self.matter.slug, self.id, *[key] * bool(key)])

    def members(self, leaf: Cluster) -> np.ndarray:
        """The most central first."""
        start, stop = self.edition["ends"][leaf.node : leaf.node + 2]
        return self.edition["order"][start:stop]

    def central(self, cluster: Cluster, allowed: np.ndarray, count: int) -> list[int]:
        """From each of its leaves in turn, largest first, so that they differ. `allowed` is a mask by number."""
        leaves = sorted(map(self.members, cluster.leaves), key=len, reverse=True)
        turns = zip_longest(*(self._copies_last(numbers[allowed[numbers]])[:count].tolist() for numbers in leaves))
        return [number for number in chain.from_iterable(turns) if number is not None][:count]

    def _copies_last(self, numbers: np.ndarray) -> np.ndarray:
        differs = np.diff(self.edition["gaps"][numbers], prepend=-1) > COPIES
        return np.r_[numbers[differs], numbers[~differs]]


def access_clustering(matter: Matter, pk: int) -> Clustering | None:
    """None is the default."""
    return get_object_or_404(matter.clusterings.select_related("job"), pk=pk) if pk != DEFAULT else None


def clusters_of(matter: Matter, clustering: Clustering | None = None) -> Clusters | None:
    """None until they are made."""
    edition = current_edition(folder_of(clustering)) if clustering else edition_of(matter, NAME)
    if edition is None or (clustering and edition.facts["made"] != clustering.created_at.isoformat()):
        return None
    return Clusters(matter, clustering, edition)


def access_clusters(matter: Matter, pk: int) -> Clusters:
    if not (clusters := clusters_of(matter, access_clustering(matter, pk))):
        raise Conflict("These clusters are not made yet.")
    return clusters


@lru_cache(maxsize=16)
def _by_key(edition: Edition) -> dict[str, Cluster]:
    """A cluster is numbered by its place among its parent's, and later ones come after it."""
    made = {NONE: Cluster(NONE, "", [])}
    for node, above in enumerate(edition["parents"].tolist()):
        parent = made[above]
        key = f"{parent.key}.{len(parent.children) + 1}".lstrip(".")
        made[node] = Cluster(node, key, edition.facts["labels"][node], parent)
        parent.children.append(made[node])
    return {cluster.key: cluster for cluster in made.values()}
