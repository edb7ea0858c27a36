from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analytics.scheduling import start_analysis
from apps.analytics.status.states import STATES, status_of
from apps.matters.api import JobData
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role


class AnalysisStateData(serializers.Serializer[Any]):
    name = serializers.CharField()
    state = serializers.CharField(help_text=f"One of {', '.join(STATES)}.")
    summary = serializers.CharField()
    covered = serializers.IntegerField(help_text="How many of `documents` its results cover.")
    documents = serializers.IntegerField()
    changed = serializers.IntegerField(help_text="Of those covered, how many have been revised since.")
    made = serializers.DateTimeField(allow_null=True)
    seconds = serializers.FloatField(allow_null=True, help_text="How long its last run took.")
    failure = serializers.CharField()


class AnalysesData(serializers.Serializer[Any]):
    analyses = AnalysisStateData(many=True)
    job = JobData(allow_null=True, help_text="The job that is running them, if one is.")
    is_due = serializers.BooleanField(help_text="A worker will start a job once no load is running.")


class AnalysisOrder(serializers.Serializer[Any]):
    afresh = serializers.CharField(default="", allow_blank=True, help_text="An analysis to make again from nothing.")


class Analyses(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class = AnalysesData

    def get(self, request: Request) -> Response:
        """How far each analysis of the collection has got."""
        return Response(AnalysesData(status_of(self.access.matter)).data)

    @extend_schema(request=AnalysisOrder, responses={202: JobData})
    def post(self, request: Request) -> Response:
        """Bring the analyses up to date. It answers 409 while they are running."""
        job = start_analysis(self.access.matter, **self.valid(AnalysisOrder), actor=self.access.user)
        return Response(JobData(job).data, status=202)
