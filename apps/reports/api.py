from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.reviews import access_review
from apps.reports.dashboard import dashboard_of


class BatchData(serializers.Serializer[Any]):
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    relevant = serializers.IntegerField()
    precision = serializers.FloatField()


class PaceData(serializers.Serializer[Any]):
    reviewer = serializers.CharField()
    decisions = serializers.IntegerField()
    per_hour = serializers.FloatField(allow_null=True, help_text="Recent, leaving out breaks of ten minutes or more.")
    last_decision = serializers.DateTimeField()


class DashboardData(serializers.Serializer[Any]):
    read = serializers.IntegerField(help_text="Documents that a person has read and coded here.")
    found = serializers.IntegerField(help_text="Those of them that stand as relevant.")
    gain = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()), help_text="[read, found]"
    )
    batches = BatchData(many=True)
    reviewers = PaceData(many=True)
    trained_at = serializers.DateTimeField(allow_null=True)
    model_age_seconds = serializers.FloatField(allow_null=True)
    untrained = serializers.IntegerField(help_text="Documents whose latest decision the model has not seen.")
    worker_alive = serializers.BooleanField()


class ReviewDashboard(MatterEndpoint):
    serializer_class = DashboardData
    read_role = Role.SUPERVISOR

    def get(self, request: Request, pk: int) -> Response:
        """The gain curve, recent precision, pace and the model's age. Supervisors only."""
        return Response(DashboardData(dashboard_of(access_review(self.access.matter, pk))).data)
