"""Making a clustering's files, and bringing them up to date after a load."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from django.db.models.functions import Substr
from filelock import FileLock

from apps.analytics.analyses import Result, Work, analytics_folder, analyze, changed_since, last_revision
from apps.analytics.concepts import space as concepts
from apps.analytics.core.cluster_labels import OPENING, Sampled, labels_of
from apps.analytics.core.cluster_tree import NONE, Plan, Tree, Vectors
from apps.analytics.core.editions import Edition, current_edition, publish
from apps.analytics.models import Clustering
from apps.documents.models import Document
from apps.documents.numbers import numbers_issued
from apps.matters.core.rounding import counted
from apps.matters.errors import Refusal
from apps.matters.models import Job, Matter
from apps.matters.progress import Progress

NAME = "clusters"
LARGE_LOAD = 0.25  # A load of this share of what is clustered may form further clusters.
READ_A_LEAF = 24  # Labels come from so many documents of each sub-cluster.
READ_AT_ONCE = 500


def build(work: Work) -> Result:
    """The default clustering. The further ones catch up with it."""
    result = clustered(work, Plan())
    for clustering in Clustering.objects.filter(matter=work.matter, job__state=Job.State.DONE):
        _update(clustering, work.progress)
    return result


def run_clustering(job: Job, progress: Progress) -> dict[str, Any]:
    return {"summary": _update(Clustering.objects.get(job=job), progress)}


def folder_of(clustering: Clustering) -> Path:
    return analytics_folder(clustering.matter) / "clusterings" / str(clustering.pk)


def discard(clustering: Clustering) -> None:
    with _lock(clustering):
        shutil.rmtree(folder_of(clustering), ignore_errors=True)


def forget_labels(matter: Matter) -> None:
    """The further clusterings outlast a withdrawal with their numbers, but with no word until they are named again."""
    for clustering in Clustering.objects.filter(matter=matter):
        with _lock(clustering):
            if edition := current_edition(folder_of(clustering)):
                facts: dict[str, Any] = edition.facts | {"labels": [[] for _ in edition.facts["labels"]]}
                publish(folder_of(clustering), edition.arrays, facts, count=edition.count, revised=edition.revised)


def tree_of(edition: Edition, vectors: Vectors, count: int, plan: Plan) -> Tree:
    """A copy that may be changed, with room for `count` documents."""
    tree = Tree.empty(plan, vectors, count)
    tree.leaves[: edition.count], tree.gaps[: edition.count] = edition["leaves"], edition["gaps"]
    return replace(tree, parents=edition["parents"].tolist(), centres=edition["centres"])


def clustered(work: Work, plan: Plan) -> Result:
    before = work.before
    if (space := _space(work)) is None:
        tree, fit = Tree.empty(plan, lambda numbers: np.zeros((len(numbers), 1), np.float32), work.count), ""
    else:
        tree = (
            tree_of(before, space.vectors, work.count, plan) if before else Tree.empty(plan, space.vectors, work.count)
        )
        fit = space.fit
    work.progress("Finding clusters", 0, None)
    numbers = np.r_[np.array(work.changed, int), work.first : work.count]
    if before and before.facts["fit"] != fit:
        tree.recentre()
        numbers = np.union1d(numbers, np.flatnonzero(tree.leaves == NONE))  # Their words may be known now.
    grow = not before or work.count - work.first + len(work.changed) >= LARGE_LOAD * len(before["order"])
    tree.place(numbers, grow=grow)
    # Each leaf's documents lie together, the most central first.
    order = np.lexsort((tree.gaps, tree.leaves))[np.count_nonzero(tree.leaves == NONE) :].astype(np.uint32)
    ends = np.r_[0, np.bincount(tree.leaves[order], minlength=len(tree.parents)).cumsum()]
    # No word may stay in a label once the documents that it came from are withdrawn.
    if before and not grow and any(before.facts["labels"]) and (tree.leaves[before["read"]] != NONE).all():
        read, labels = before["read"], before.facts["labels"]
    else:
        read = _to_read(order, ends)
        labels = labels_of(tree.parents, np.diff(ends).tolist(), list(_sampled(work, tree, read)))
    arrays = {"leaves": tree.leaves, "gaps": tree.gaps, "order": order, "ends": ends, "read": read}
    arrays |= {"parents": np.array(tree.parents, np.int16), "centres": tree.centres}
    tops = tree.parents.count(NONE)
    summary = f"{counted(tops, 'cluster')}, with {len(tree.parents) - tops:,} sub-clusters"
    # The same clusters have the same name, so a search that names them outlasts a rebuild that changes nothing.
    numbering = before.facts["numbering"] if before else sha256(np.r_[tree.parents, tree.leaves]).hexdigest()[:6]
    return Result(arrays, summary, {"fit": fit, "labels": labels, "distance": plan.distance, "numbering": numbering})


def _space(work: Work) -> concepts.Space | None:
    """None for a matter without documents."""
    analyze(work.matter, work.progress, only=[concepts.NAME])
    space = concepts.space_of(work.matter)
    if work.count and (space is None or space.count < work.count):
        raise Refusal("The documents changed while they were being clustered. Try again.")
    return space


def _update(clustering: Clustering, progress: Progress) -> str:
    matter, folder = clustering.matter, folder_of(clustering)
    with _lock(clustering):
        before, count = current_edition(folder), numbers_issued(matter)
        # Files that are ahead of the database, or of another job, are from another history, as after a restore.
        if before and (before.count > count or before.facts["made"] != clustering.created_at.isoformat()):
            before = None
        revised, changed = last_revision(matter, before), changed_since(matter, before)
        plan = Plan(clustering.k, clustering.distance, clustering.starts, clustering.seed)
        result = clustered(Work(matter, before, count, changed, progress), plan)
        facts = result.facts | {"summary": result.summary, "made": clustering.created_at.isoformat()}
        if Clustering.objects.filter(pk=clustering.pk).exists():
            publish(folder, result.arrays, facts, count=count, revised=revised)
    return result.summary


def _to_read(order: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Evenly from each leaf's centre outwards. Its fringe is left out: those documents fit nowhere."""
    steps = np.linspace(0, 0.8, READ_A_LEAF)
    places = [start + (steps * size).astype(int) for start, size in zip(ends, np.diff(ends), strict=False) if size]
    return np.unique(order[np.concatenate([np.empty(0, int), *places])])


def _sampled(work: Work, tree: Tree, numbers: np.ndarray) -> Iterator[Sampled]:
    for start in range(0, len(numbers), READ_AT_ONCE):
        work.progress("Naming clusters", start, len(numbers))
        documents = Document.objects.numbered(work.matter, numbers[start : start + READ_AT_ONCE].tolist())
        columns = "number", "subject", "sender", Substr("to", 1, 300), Substr("text__content", 1, OPENING)
        for number, subject, sender, to, text in documents.order_by("pk").values_list(*columns):
            yield Sampled(int(tree.leaves[number]), subject[:300], f"{sender[:300]} {to}", text or "")


def _lock(clustering: Clustering) -> FileLock:
    return FileLock(folder_of(clustering).with_suffix(".lock"))
