"""Sending clusters' documents to a review."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from apps.analytics.clusters.figures import Figures
from apps.analytics.clusters.reading import Cluster, Clusters
from apps.documents.models import Document
from apps.matters.errors import Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.queues.models import SideQueue
from apps.queues.reviewing import decide
from apps.queues.seeds.queueing import MAX_QUEUED, seed_documents

CENTRAL, MOST_CENTRAL = 10, 100
MOST_REPRESENTATIVES = 10


@dataclass(frozen=True)
class Seeded:
    queue: SideQueue
    labelled: int
    refused: list[str]  # Why a label was not saved. Its document waits in the queue.

    @property
    def waiting(self) -> int:
        return len(self.queue.drawn) - self.labelled


def documents_in(
    clusters: Clusters, cluster: Cluster, labels: Mapping[str, bool | None]
) -> dict[Document, bool | None]:
    """The labels by document, where they were by id."""
    if not 1 <= len(labels) <= MOST_CENTRAL:
        raise Refusal(f"Choose from 1 to {MOST_CENTRAL} of the cluster's documents.")
    named = Document.objects.filter(matter=clusters.matter, identifier__in=labels, number__lt=clusters.edition.count)
    leaves = {leaf.node for leaf in cluster.leaves}
    found = {each.identifier: each for each in named if clusters.edition["leaves"][each.number] in leaves}
    if absent := [name for name in labels if name not in found]:
        raise Refusal(f"Cluster {cluster.key} has no document with the id {absent[0]!r}.")
    return {found[name]: label for name, label in labels.items()}


def seed_from_cluster(
    review: Review, clusters: Clusters, cluster: Cluster, labels: Mapping[Document, bool | None], *, actor: User
) -> Seeded:
    """The documents become a seed set. A label is the actor's decision there; with None it waits to be read."""
    title, origin = f"Cluster {cluster.key}: {cluster.label}", f"Central documents of {clusters.query(cluster.key)}"
    queue = _queued(review, [document.number for document in labels], title, origin, actor)
    labelled, refused = 0, []
    for document, relevant in labels.items():
        if document.number not in queue.drawn:
            refused.append(f"{document} was left out: it is coded, in a sample or out of scope.")
        elif relevant is not None:
            try:
                decide(review, document, actor, relevant=relevant, key=f"centre-{document.number}", side=queue)
                labelled += 1
            except Refusal as refusal:  # Another field may have to be coded with it.
                refused.append(f"{document} waits in the queue, unlabelled: {refusal}")
    return Seeded(queue, labelled, refused)


def queue_representatives(
    review: Review, clusters: Clusters, *, each: int = 1, only: Collection[str] | None = None, actor: User
) -> Seeded:
    """The most central documents of the clusters in which nothing is read or queued, largest cluster first."""
    figures = Figures(clusters, review, actor)
    if unknown := [key for key in only or () if not key or key not in clusters.by_key]:
        raise Refusal(f"There is no cluster {unknown[0]!r}.")
    wanted = {leaf for key in ([""] if only is None else only) for leaf in clusters.named(key).leaves}
    unread = [gap.row.cluster for gap in figures.gaps if not gap.queued and gap.row.cluster in wanted]
    picked = [numbers for cluster in unread if (numbers := figures.central(cluster, each))]
    if not picked:
        raise Refusal("No cluster is left to send: each has a document that is read or queued, or none to offer.")
    if sum(map(len, picked)) > MAX_QUEUED:
        raise Refusal(f"A seed set takes up to {MAX_QUEUED:,} documents. Send fewer from each cluster.")
    in_turn = [numbers[turn] for turn in range(each) for numbers in picked if turn < len(numbers)]
    origin = f"Up to {each} from each of {len(picked):,} in {clusters.clustering or 'the default clustering'}"
    return Seeded(_queued(review, in_turn, "Representatives of unread clusters", origin, actor), 0, [])


def _queued(review: Review, numbers: list[int], title: str, origin: str, actor: User) -> SideQueue:
    with writing(review.matter, actor) as write:
        seed = seed_documents(write, review, numbers, title=title, origin=origin)
    return review.side_queues.get(pk=seed.queue or 0)
