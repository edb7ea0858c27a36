from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analytics.clusters import seeding
from apps.analytics.clusters.clusterings import MAX_K, create_clustering, remove_clustering
from apps.analytics.clusters.figures import Figures
from apps.analytics.clusters.reading import access_clustering, access_clusters
from apps.analytics.models import Clustering
from apps.documents.numbers import documents_numbered
from apps.matters.endpoints import MatterEndpoint
from apps.matters.errors import Refusal
from apps.matters.keys import HIGHEST
from apps.matters.models import Role
from apps.modeling.reviews import access_review
from apps.queues.api import Verdict


class NewClustering(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    k = serializers.IntegerField(min_value=2, max_value=MAX_K, required=False)
    distance = serializers.ChoiceField(Clustering.Distance.choices, required=False)
    centres = serializers.ListField(
        child=serializers.CharField(), required=False, max_length=MAX_K, help_text="Documents' ids, instead of `k`."
    )


class ClusteringData(serializers.ModelSerializer[Clustering]):
    state = serializers.CharField(source="job.state", help_text="Its job's.")
    error = serializers.CharField(source="job.error")

    class Meta:
        model = Clustering
        fields = ["id", "name", "k", "distance", "seed", "job", "state", "error", "created_at"]


class ClusterData(serializers.Serializer[Any]):
    key = serializers.CharField(source="cluster.key", help_text="Such as 3, or 3.2 for a sub-cluster.")
    terms = serializers.ListField(source="cluster.terms", child=serializers.CharField())
    query = serializers.CharField(help_text="The search that finds its documents.")
    documents = serializers.IntegerField()
    in_scope = serializers.IntegerField(help_text="Of the review, as are the rest.")
    read = serializers.IntegerField()
    relevant = serializers.IntegerField(help_text="Of those read.")
    score = serializers.FloatField(allow_null=True, help_text="The mean.")


class ClusterListData(serializers.Serializer[Any]):
    clusters = ClusterData(many=True)
    unclustered = serializers.IntegerField(help_text="Documents in scope that are in no cluster, or in none yet.")


class OneClusterData(serializers.Serializer[Any]):
    cluster = ClusterData()
    clusters = ClusterData(many=True, help_text="Its sub-clusters.")
    central = serializers.ListField(
        child=serializers.CharField(), help_text="Documents' ids. With a review, those not yet read or queued."
    )


class ClusterGapData(serializers.Serializer[Any]):
    cluster = ClusterData(source="row")
    queued = serializers.IntegerField(help_text="Of its documents, those that wait in a seed set.")


class ClusterView(serializers.Serializer[Any]):
    review = serializers.IntegerField(min_value=1, max_value=HIGHEST, required=False)
    central = serializers.IntegerField(min_value=1, max_value=seeding.MOST_CENTRAL, default=seeding.CENTRAL)


class ClusterSeeds(serializers.Serializer[Any]):
    review = serializers.IntegerField(min_value=1, max_value=HIGHEST)
    labels = serializers.DictField(
        child=Verdict(allow_null=True), help_text="By document id: whether it is relevant, or null to queue it."
    )


class ClusterRepresentatives(serializers.Serializer[Any]):
    review = serializers.IntegerField(min_value=1, max_value=HIGHEST)
    each = serializers.IntegerField(min_value=1, max_value=seeding.MOST_REPRESENTATIVES, default=1)
    only = serializers.ListField(child=serializers.CharField(), required=False, help_text="Clusters' keys.")


class ClusterSeededData(serializers.Serializer[Any]):
    queue = serializers.CharField(source="queue.key", help_text="What `next` takes as `queue`.")
    labelled = serializers.IntegerField()
    waiting = serializers.IntegerField()
    refused = serializers.ListField(child=serializers.CharField())


REVIEW = OpenApiParameter("review", int, description="The review whose scope, coding and scores are counted.")


class ClusterEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class = ClusteringData
    pagination_class = None

    def figures(self, pk: int) -> Figures:
        matter, review = self.access.matter, self.asked(ClusterView).get("review")
        return Figures(
            access_clusters(matter, pk), access_review(self.access, review) if review else None, self.access.user
        )


class Clusterings(ClusterEndpoint):
    @extend_schema(responses=ClusteringData(many=True))
    def get(self, request: Request) -> Response:
        """The further clusterings. The default one has the id 0, and is not listed. Supervisors only."""
        return Response(ClusteringData(self.access.matter.clusterings.select_related("job"), many=True).data)

    @extend_schema(request=NewClustering, responses={202: ClusteringData})
    def post(self, request: Request) -> Response:
        """Start a job that makes a further clustering. Supervisors only."""
        made = create_clustering(self.access.matter, **self.valid(NewClustering), actor=self.access.user)
        return Response(ClusteringData(made).data, 202)


class OneClustering(ClusterEndpoint):
    @extend_schema(parameters=[REVIEW], responses=ClusterListData)
    def get(self, request: Request, pk: int) -> Response:
        """A clustering's clusters, or 409 until they are made. Supervisors only."""
        figures = self.figures(pk)
        rows = [figures.row(cluster) for cluster in figures.clusters.named("").children]
        return Response(ClusterListData({"clusters": rows, "unclustered": figures.unclustered}).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Remove a further clustering. Supervisors only."""
        if not (clustering := access_clustering(self.access.matter, pk)):
            raise Refusal("The default clustering cannot be removed.")
        remove_clustering(clustering, actor=self.access.user)
        return Response(status=204)


class OneCluster(ClusterEndpoint):
    @extend_schema(parameters=[ClusterView], responses=OneClusterData)
    def get(self, request: Request, pk: int, key: str) -> Response:
        """A cluster with its sub-clusters and central documents. Supervisors only."""
        figures = self.figures(pk)
        cluster = figures.clusters.named(key)
        central = documents_numbered(self.access.matter, figures.central(cluster, self.asked(ClusterView)["central"]))
        rows = [figures.row(child) for child in cluster.children]
        ids = [document.identifier for document in central]
        return Response(OneClusterData({"cluster": figures.row(cluster), "clusters": rows, "central": ids}).data)


class SeedsFromCluster(ClusterEndpoint):
    @extend_schema(request=ClusterSeeds, responses={201: ClusterSeededData})
    def post(self, request: Request, pk: int, key: str) -> Response:
        """Seed a review with documents of a cluster, labelled or to be read. Supervisors only."""
        clusters, body = access_clusters(self.access.matter, pk), self.valid(ClusterSeeds)
        review, cluster = access_review(self.access, body["review"]), clusters.named(key)
        labels = seeding.documents_in(clusters, cluster, body["labels"])
        seeded = seeding.seed_from_cluster(review, clusters, cluster, labels, actor=self.access.user)
        return Response(ClusterSeededData(seeded).data, 201)


class ClusterCoverage(ClusterEndpoint):
    @extend_schema(parameters=[REVIEW], responses=ClusterGapData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The clusters in which nobody has read anything for a review, largest first. Supervisors only."""
        if not (figures := self.figures(pk)).review:
            raise Refusal("Coverage is of a review: give its id as `review`.")
        return Response(ClusterGapData(figures.gaps, many=True).data)

    @extend_schema(request=ClusterRepresentatives, responses={201: ClusterSeededData})
    def post(self, request: Request, pk: int) -> Response:
        """Queue representatives of the clusters in which nothing is read or queued. Supervisors only."""
        clusters, body = access_clusters(self.access.matter, pk), self.valid(ClusterRepresentatives)
        review = access_review(self.access, body.pop("review"))
        seeded = seeding.queue_representatives(review, clusters, **body, actor=self.access.user)
        return Response(ClusterSeededData(seeded).data, 201)
