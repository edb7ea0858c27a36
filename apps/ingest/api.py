from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.ingest import forms
from apps.ingest.downloads import download_report
from apps.ingest.loads import ordering, start_load
from apps.ingest.models import Load, Problem, Withdrawal
from apps.ingest.server_folders import Entry, Listing, list_folder
from apps.ingest.tallies import COUNTS, Line, lines_of, total_of
from apps.ingest.transfers import upload_named
from apps.ingest.withdrawing import withdraw_load
from apps.matters.api import JobData
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.matters.parsing import StorableJSONParser


class OrderData(serializers.Serializer[Load]):
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), required=False, help_text="Sent as multipart, up to 100."
    )
    upload = serializers.CharField(required=False, help_text="Or the id of an upload whose files have all come.")
    paths = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        required=False,
        max_length=1000,
        help_text="Or files and folders under the server's load folder.",
    )
    custodian = serializers.CharField(max_length=255, default="", allow_blank=True, help_text=forms.CUSTODIAN_HELP)
    dates = serializers.ChoiceField(forms.DATE_ORDERS[1:], default="", allow_blank=True, help_text=forms.DATES_HELP)
    keep_duplicates = serializers.BooleanField(default=False, help_text=forms.KEEP_HELP)
    within_custodian = serializers.BooleanField(default=False, help_text=forms.WITHIN_HELP)


class WithdrawalData(serializers.ModelSerializer[Withdrawal]):
    job = JobData()

    class Meta:
        model = Withdrawal
        fields = ["job", "documents", "kept"]


class LoadData(serializers.ModelSerializer[Load]):
    job = JobData()
    withdrawal = WithdrawalData(allow_null=True)

    class Meta:
        model = Load
        fields = ["id", "job", *COUNTS, "withdrawal"]


class LineData(serializers.Serializer[Line]):
    name = serializers.CharField()
    counts = serializers.SerializerMethodField()
    documents_out = serializers.IntegerField()

    def get_counts(self, line: Line) -> dict[str, int]:
        return {name: line.counts[name] for name in COUNTS}


class ReportData(serializers.Serializer[Any]):
    by_custodian = LineData(many=True)
    by_type = LineData(many=True)
    total = LineData()


class EntryData(serializers.Serializer[Entry]):
    name = serializers.CharField()
    path = serializers.CharField()
    folder = serializers.BooleanField()
    size = serializers.IntegerField(allow_null=True)


class ListingData(serializers.Serializer[Listing]):
    path = serializers.CharField()
    entries = EntryData(many=True)
    more = serializers.IntegerField(help_text="How many further entries are not listed.")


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
        return self.access.matter.loads.select_related("job", "withdrawal__job")


class Loads(LoadEndpoint):
    parser_classes = [MultiPartParser, StorableJSONParser]

    @extend_schema(responses=LoadData(many=True))
    def get(self, request: Request) -> Response:
        """The matter's loads, newest first. Supervisors only."""
        return self.page_of(self.loads())

    @extend_schema(request=OrderData, responses={202: LoadData})
    def post(self, request: Request) -> Response:
        """Have a worker load the files sent, a finished upload, or paths on the server. Admins only."""
        asked, matter = self.valid(OrderData), self.access.matter
        asked["upload"] = upload_named(self.access, asked.get("upload", ""))
        with ordering(matter, **asked) as order:
            return Response(LoadData(start_load(matter, order, actor=self.access.user)).data, 202)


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


class Report(LoadEndpoint):
    serializer_class = ReportData

    def get(self, request: Request, pk: int) -> Response:
        """A load's counts by custodian and by type."""
        load = get_object_or_404(self.loads(), pk=pk)
        lines = {"by_custodian": lines_of(load, "custodian"), "by_type": lines_of(load, "kind")}
        return Response(ReportData({**lines, "total": total_of(load)}).data)


class ReportFile(LoadEndpoint):
    @extend_schema(responses={(200, "text/csv"): str})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The same counts as CSV."""
        return download_report(self.access, get_object_or_404(self.loads(), pk=pk))


class Withdraw(LoadEndpoint):
    @extend_schema(request=None, responses={202: WithdrawalData})
    def post(self, request: Request, pk: int) -> Response:
        """Withdraw a load, for good. Refused while a document that would go is coded. Admins only."""
        withdrawal = withdraw_load(get_object_or_404(self.loads(), pk=pk), actor=self.access.user)
        return Response(WithdrawalData(withdrawal).data, 202)


class ServerFolder(MatterEndpoint):
    serializer_class = ListingData
    read_role = write_role = Role.ADMIN

    @extend_schema(parameters=[OpenApiParameter("path", str)])
    def get(self, request: Request) -> Response:
        """What lies at `path` under the server's load folder. Admins only."""
        return Response(ListingData(list_folder(request.query_params.get("path", ""))).data)
