from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, FloatField, IntegerField

from apps.analytics.topics.report import topic_check
from apps.analytics.topics.serializers import TopicCheckData
from apps.matters.endpoints import FILE, MatterEndpoint
from apps.matters.models import Role
from apps.modeling.models import Review
from apps.modeling.reviews import access_review
from apps.reports import missed
from apps.reports.dashboard import dashboard_of
from apps.reports.downloads import download_dashboard, download_missed, download_topic_check
from apps.reports.serializers import DashboardData


class MissedQuery(serializers.Serializer[Any]):
    found = IntegerField(required=False, min_value=1, max_value=missed.MOST_FOUND)
    recall = FloatField(required=False, min_value=missed.LEAST_RECALL, max_value=1)
    confidence = FloatField(required=False, min_value=missed.LEAST_CONFIDENCE, max_value=missed.MOST_CONFIDENCE)
    topics = IntegerField(required=False, min_value=1, max_value=missed.MOST_TOPICS)


class MissedRow(serializers.Serializer[Any]):
    recall = FloatField()
    prevalence = FloatField(help_text="The greatest share of relevant documents that an unseen topic can have.")
    missed = FloatField(help_text="Relevant documents not found.")
    among_missed = FloatField(help_text="The chance that a topic so common is in one of them.")
    unseen_and_among_missed = FloatField()


class MissedData(serializers.Serializer[Any]):
    sentence = CharField()
    caveat = CharField()
    found = IntegerField()
    recall = FloatField()
    basis = CharField(help_text=f"Where the recall comes from. One of: {', '.join(missed.Basis)}.")
    confidence = FloatField()
    topics = IntegerField()
    result = MissedRow()
    by_recall = MissedRow(many=True)
    to_see_even_topics = FloatField(
        help_text="Relevant documents, on average, to see every topic if all are as common."
    )
    to_see_uneven_topics = FloatField(help_text="The same, if the k-th commonest is 1/k as common as the first.")
    topic_check = TopicCheckData(allow_null=True, help_text="Null until the topics have been analysed.")


class ReviewDashboard(MatterEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(responses=DashboardData)
    def get(self, request: Request, pk: int) -> Response:
        """Recall, what is left, the forecast, and the numbers of every chart. Supervisors only."""
        return Response(dashboard_of(access_review(self.access, pk)))


class DashboardDownload(MatterEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(responses=FILE, operation_id="dashboard_download")
    def get(self, request: Request, pk: int, table: str, ending: str) -> HttpResponseBase:
        """One of summary, recall, forecast, points, precision, scores, gain and pace, or all; as csv or xlsx."""
        return download_dashboard(access_review(self.access, pk), table, ending, self.access.user)


class Calculator(MatterEndpoint):
    read_role = Role.SUPERVISOR

    def calculated(self, review: Review) -> missed.Calculation:
        return missed.calculate(missed.own_inputs(review), **self.asked(MissedQuery))


class MissedDocuments(Calculator):
    @extend_schema(parameters=[MissedQuery], responses=MissedData)
    def get(self, request: Request, pk: int) -> Response:
        """What the missed documents might add. What is not given is the review's own. Supervisors only."""
        review = access_review(self.access, pk)
        data = vars(self.calculated(review)) | {"topic_check": topic_check(review, self.access.user)}
        return Response(MissedData(data).data)


class MissedDownload(Calculator):
    @extend_schema(parameters=[MissedQuery], responses=FILE, operation_id="missed_download")
    def get(self, request: Request, pk: int, ending: str) -> HttpResponseBase:
        """The same by recall, as csv or xlsx. The workbook has the check by topics too."""
        review = access_review(self.access, pk)
        return download_missed(review, self.calculated(review), ending, self.access.user)


class TopicCheckDownload(MatterEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(responses=FILE, operation_id="topic_check_download")
    def get(self, request: Request, pk: int, ending: str) -> HttpResponseBase:
        """The curve of topics and the topics that the documents found lack, as csv or xlsx."""
        return download_topic_check(access_review(self.access, pk), ending, self.access.user)
