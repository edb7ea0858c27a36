from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.spreadsheets import FORMATS
from apps.matters.endpoints import FILE, MatterEndpoint
from apps.matters.models import Role
from apps.matters.readings import record_search
from apps.search.overview.downloads import download_tables
from apps.search.overview.volumes import Overview


class OverviewQuery(serializers.Serializer[Any]):
    q = serializers.CharField(default="", allow_blank=True, help_text="A query. With none, the whole matter.")


class OverviewTable(OverviewQuery):
    table = serializers.CharField(
        default="", allow_blank=True, help_text="custodians, types, months, domains, grid or gaps. With none, all."
    )

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "as": serializers.CharField(default="xlsx", help_text=" or ".join(FORMATS))}


class VolumeData(serializers.Serializer[Any]):
    name = serializers.CharField()
    documents = serializers.IntegerField()
    query = serializers.CharField(help_text="It finds exactly these documents.")


class CustodianVolume(VolumeData):
    by_month = serializers.ListField(help_text="Counts, in the order of `months`.")
    implausible = serializers.IntegerField()
    undated = serializers.IntegerField()


class GapData(serializers.Serializer[Any]):
    custodian = serializers.CharField(allow_null=True, help_text="Null if nobody has a document then.")
    first = serializers.DateField(help_text="The first day of the first empty month.")
    last = serializers.DateField(help_text="The first day of the last.")
    months = serializers.IntegerField()
    words = serializers.CharField()


class OverviewData(serializers.Serializer[Any]):
    documents = serializers.IntegerField()
    size = serializers.IntegerField(help_text="In bytes, of those that have an original file.")
    reading = serializers.CharField(help_text="How the query was read.")
    time_zone = serializers.CharField()
    months = VolumeData(many=True)
    implausible = VolumeData()
    undated = VolumeData()
    custodians = CustodianVolume(many=True)
    gaps = GapData(many=True)
    types = VolumeData(many=True)
    domains = VolumeData(many=True, source="largest_domains", help_text="The largest; the download has all.")


class OverviewEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR


class CollectionOverview(OverviewEndpoint):
    @extend_schema(parameters=[OverviewQuery], responses=OverviewData)
    def get(self, request: Request) -> Response:
        """Volume by custodian, type, month and domain, and the gaps in time. Supervisors only."""
        overview = Overview(self.access.matter, self.asked(OverviewQuery)["q"])
        record_search(self.access, overview.query, where="overview")
        return Response(OverviewData(overview).data)


class OverviewDownload(OverviewEndpoint):
    @extend_schema(parameters=[OverviewTable], responses=FILE)
    def get(self, request: Request) -> HttpResponseBase:
        """The overview's tables as a spreadsheet. Supervisors only."""
        asked = self.asked(OverviewTable)
        return download_tables(self.access, asked["q"], asked["table"], asked["as"])
