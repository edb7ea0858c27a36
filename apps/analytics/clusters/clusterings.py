"""Asking for a further clustering, and removing one."""

import secrets
from collections.abc import Sequence

import numpy as np

from apps.analytics.clusters.building import discard
from apps.analytics.concepts.space import space_of
from apps.analytics.core.kmeans import SAME
from apps.analytics.models import Clustering
from apps.documents.models import Document
from apps.documents.numbers import document_count
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Matter, User
from apps.matters.writes import writing

KIND = "cluster"
MAX_K = 100
MAX_CLUSTERINGS = 10  # Each is brought up to date after every load.


def create_clustering(
    matter: Matter,
    *,
    name: str = "",
    k: int | None = None,
    distance: str = Clustering.Distance.COSINE,
    centres: Sequence[str] = (),
    actor: User | None,
) -> Clustering:
    """`centres` are documents' ids. Cluster 1 starts from the first, and so on."""
    centres = list(dict.fromkeys(centres))
    if centres and k not in (None, len(centres)):
        raise Refusal(f"{len(centres)} centres make {len(centres)} clusters, not {k}. Leave the number out.")
    if not 2 <= (k := len(centres) or k or 0) <= MAX_K:
        raise Refusal(f"Give a number of clusters, or documents as centres: from 2 to {MAX_K}.")
    if k > (documents := document_count(matter)):
        raise Refusal(f"{k} clusters need more documents than this matter's {documents:,}.")
    starts = _numbers(matter, centres) if centres else []
    name = name or (f"From {k} picked documents" if starts else f"{k} clusters, {Clustering.Distance(distance).label}")
    settings = {"name": name, "k": k, "distance": distance, "seed": secrets.randbits(31)}
    with writing(matter, actor) as write:
        if matter.clusterings.count() >= MAX_CLUSTERINGS:
            raise Refusal(f"A matter keeps up to {MAX_CLUSTERINGS} further clusterings. Remove one first.")
        job = create_job(write, KIND, title=f"Clustering: {name}", arguments={})
        clustering = matter.clusterings.create(job=job, starts=starts, created_by=actor, **settings)
        write.audit("clustering.created", clustering=clustering.pk, centres=centres, **settings)
    return clustering


def remove_clustering(clustering: Clustering, *, actor: User | None) -> None:
    with writing(clustering.matter, actor) as write:
        clustering.job.refresh_from_db()
        if clustering.job.is_active:
            raise Conflict("It is still being made. Remove it when that has ended.")
        if Clustering.objects.filter(pk=clustering.pk).delete()[0]:
            write.audit("clustering.removed", clustering=clustering.pk, name=clustering.name)
    discard(clustering)


def _numbers(matter: Matter, centres: list[str]) -> list[int]:
    named = Document.objects.filter(matter=matter, identifier__in=centres, state=Document.State.LIVE)
    found = dict(named.values_list("identifier", "number"))
    if absent := [name for name in centres if name not in found]:
        raise Refusal(f"No document in review has the id {absent[0]!r}.")
    if (space := space_of(matter)) is None:
        raise Conflict("The concepts are not analysed yet. Pick centres when the analysis has run.")
    numbers = [found[name] for name in centres]
    vectors = space.vectors(np.array(numbers))
    if wordless := [name for name, vector in zip(centres, vectors, strict=True) if not vector.any()]:
        raise Refusal(f"{wordless[0]} has no words in common with other documents, so it cannot be a centre.")
    for first, second in np.argwhere(np.triu(vectors @ vectors.T, 1) > 1 - SAME)[:1]:
        raise Refusal(f"{centres[first]} and {centres[second]} say the same. Leave one of them out.")
    return numbers
