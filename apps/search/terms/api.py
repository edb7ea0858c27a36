from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.coding.models import Field
from apps.matters.api import JobData
from apps.matters.endpoints import FILE, MatterEndpoint
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.parsing import StorableJSONParser
from apps.search.core.term_lists import MOST_BYTES, MOST_TERMS, TermList
from apps.search.models import TermReport
from apps.search.terms import searches
from apps.search.terms.coded import yes_no_fields
from apps.search.terms.exporting import export_report
from apps.search.terms.reports import access_report, list_given, run_again, start_report


@extend_schema_field(OpenApiTypes.INT)
class YesNoField(serializers.PrimaryKeyRelatedField[Field]):
    def get_queryset(self) -> QuerySet[Field]:
        matter = self.context.get("matter")
        return yes_no_fields(matter) if matter else Field.objects.none()


class NewTermReport(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200, default="", allow_blank=True)
    terms = serializers.ListField(
        child=serializers.CharField(), required=False, max_length=MOST_TERMS, help_text="Taken as they stand."
    )
    text = serializers.CharField(default="", allow_blank=True, max_length=MOST_BYTES, help_text="Or a pasted list.")
    file = serializers.FileField(required=False, help_text="Or a text, CSV or Excel file.")
    scope = serializers.CharField(default="", allow_blank=True, help_text="A query.")
    field = YesNoField(default=None, allow_null=True, help_text="A yes/no field to compare the hits with.")


class TermsToAdd(serializers.Serializer[Any]):
    add = serializers.ListField(child=serializers.CharField(), default=list, max_length=MOST_TERMS)


class TermExport(serializers.Serializer[Any]):
    work_product = serializers.BooleanField(default=False, help_text="Add estimates, coding, misses, suggestions.")


class TermReportSummary(serializers.ModelSerializer[TermReport]):
    job = JobData()
    totals = serializers.SerializerMethodField(help_text="Null until it is counted.")

    class Meta:
        model = TermReport
        fields = ["id", "name", "scope", "field", "earlier", "job", "counted_at", "totals"]

    def get_totals(self, report: TermReport) -> dict[str, Any] | None:
        return searches.totals_of(report)


class TermReportData(TermReportSummary):
    rows = serializers.SerializerMethodField(help_text="A term's counts and the `searches` for them, or its `mistake`.")
    suggestions = serializers.SerializerMethodField()

    class Meta(TermReportSummary.Meta):
        fields = [*TermReportSummary.Meta.fields, "terms", "notes", "rows", "suggestions"]

    def get_rows(self, report: TermReport) -> list[dict[str, Any]]:
        return searches.rows_of(report)

    def get_suggestions(self, report: TermReport) -> list[dict[str, Any]]:
        return searches.suggestions_of(report)


class TermReports(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class = TermReportSummary
    parser_classes = [StorableJSONParser, MultiPartParser]

    @extend_schema(responses=TermReportSummary(many=True))
    def get(self, request: Request) -> Response:
        """Search-term reports, newest first."""
        return self.page_of(self.access.matter.term_reports.select_related("job").defer("terms", "rows", "suggestions"))

    @extend_schema(request=NewTermReport, responses={202: TermReportData})
    def post(self, request: Request) -> Response:
        """Start a report. It has its counts when its job is done."""
        body = self.valid(NewTermReport)
        terms, text, file = body.pop("terms", None), body.pop("text"), body.pop("file", None)
        if terms and (text or file):
            raise Refusal("Give only one of terms, text and file.")
        listed = TermList(terms) if terms else list_given(text, file)
        report = start_report(self.access.matter, listed, **body, actor=self.access.user)
        return Response(TermReportData(report).data, 202)


class OneTermReport(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class = TermReportData

    def get(self, request: Request, pk: int) -> Response:
        """A report as it stood. `precision` and `recall` come of random samples; counts of coding are not estimates."""
        return Response(TermReportData(access_report(self.access.matter, pk)).data)


class TermReportAgain(MatterEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(request=TermsToAdd, responses={202: TermReportData})
    def post(self, request: Request, pk: int) -> Response:
        """Start a new report of the same list, with any terms added."""
        adding = self.valid(TermsToAdd)["add"]
        report = run_again(access_report(self.access.matter, pk), adding=adding, actor=self.access.user)
        return Response(TermReportData(report).data, 202)


class TermReportExport(MatterEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(parameters=[TermExport], responses=FILE)
    def get(self, request: Request, pk: int, ending: str) -> HttpResponseBase:
        """The report as `csv` or `xlsx`."""
        asked = self.asked(TermExport)
        report = access_report(self.access.matter, pk)
        return export_report(report, ending, **asked, actor=self.access.user)
