from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.ingest import forms
from apps.ingest.loads import load_uploads
from apps.ingest.models import Load, Problem
from apps.matters.api import JobData
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role


class UploadData(serializers.Serializer[Load]):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)
    custodian = serializers.CharField(max_length=255, default="", allow_blank=True, help_text=forms.CUSTODIAN_HELP)
    dates = serializers.ChoiceField(forms.DATE_ORDERS[1:], default="", allow_blank=True, help_text=forms.DATES_HELP)
    keep_duplicates = serializers.BooleanField(default=False, help_text=forms.KEEP_HELP)


class LoadData(serializers.ModelSerializer[Load]):
    job = JobData()

    class Meta:
        model = Load
        fields = ["id", "job", "files", *Load.OUTCOMES, "attachments", "attachment_exceptions"]


class ProblemData(serializers.ModelSerializer[Problem]):
    document = serializers.CharField(source="document.identifier", allow_null=True)

    class Meta:
        model = Problem
        fields = ["kind", "source", "reason", "document"]


class LoadEndpoint(MatterEndpoint):
    serializer_class: type[serializers.BaseSerializer] = LoadData
    read_role = Role.SUPERVISOR
    write_role = Role.ADMIN

    def loads(self) -> QuerySet[Load]:
        return self.access.matter.loads.select_related("job")


class Loads(LoadEndpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=LoadData(many=True))
    def get(self, request: Request) -> Response:
        """The matter's loads, newest first. Supervisors only."""
        return self.page_of(self.loads())

    @extend_schema(request=UploadData, responses={202: LoadData})
    def post(self, request: Request) -> Response:
        """Upload files for a worker to load. Admins only."""
        load = load_uploads(self.access.matter, actor=self.access.user, **self.valid(UploadData))
        return Response(LoadData(load).data, 202)


class OneLoad(LoadEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        """A load's progress and counts: files = documents + duplicates + exceptions + already_loaded + rejected."""
        return Response(LoadData(get_object_or_404(self.loads(), pk=pk)).data)


class Problems(LoadEndpoint):
    serializer_class = ProblemData

    @extend_schema(responses=ProblemData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A load's unreadable files, rejected rows and warnings, with the reason for each."""
        return self.page_of(get_object_or_404(self.loads(), pk=pk).problems.select_related("document"))
