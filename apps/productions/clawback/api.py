"""Routes for our own clawbacks."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.spreadsheets import FORMATS
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.productions.checks.keeping import obstacles_in
from apps.productions.clawback import listing, recalling
from apps.productions.clawback.downloads import download_correction
from apps.productions.clawback.notices import download_notice
from apps.productions.clawback.replacing import make_replacements
from apps.productions.guests.api import ReleaseObstacleData
from apps.productions.models import Clawback

TREATMENTS = "withhold, redact or leave."


class NewClawbackData(serializers.Serializer[Any]):
    documents = serializers.ListField(child=serializers.CharField(), help_text="Bates numbers, ranges or ids.")
    reason = serializers.CharField(max_length=4000)


class ClawedAppearanceData(serializers.Serializer[Any]):
    recipient = serializers.CharField()
    volume = serializers.CharField(help_text="Or a release.")
    begin = serializers.CharField()
    end = serializers.CharField()
    date = serializers.DateField(allow_null=True)
    form = serializers.CharField()


class OfferedData(serializers.Serializer[Any]):
    document = serializers.CharField()
    relation = serializers.CharField(help_text="named, duplicate, passage, quotation, attachment or parent.")
    related_to = serializers.CharField(source="source")


class ClawedData(OfferedData):
    treatment = serializers.CharField(help_text="Empty until confirmed. A parent that is made again has `image`.")
    unredacted = serializers.BooleanField()
    appearances = ClawedAppearanceData(many=True)


class CorrectionData(serializers.Serializer[Any]):
    volume = serializers.CharField(source="correction.volume.name")
    trouble = serializers.CharField(help_text="Why its replacements cannot be downloaded now; empty if they can.")
    whole_trouble = serializers.CharField(help_text="The same, of the corrected volume.")


class ClawbackData(serializers.Serializer[Clawback]):
    number = serializers.IntegerField()
    reason = serializers.CharField()
    job = serializers.IntegerField(source="job_id")
    confirmed_at = serializers.DateTimeField(allow_null=True)
    cancelled_at = serializers.DateTimeField(allow_null=True)


class WholeClawbackData(ClawbackData):
    documents = serializers.SerializerMethodField()
    volumes = serializers.SerializerMethodField()
    findings = serializers.SerializerMethodField()

    @extend_schema_field(ClawedData(many=True))
    def get_documents(self, clawback: Clawback) -> Any:
        return ClawedData(listing.clawback_lines(clawback), many=True).data

    @extend_schema_field(CorrectionData(many=True))
    def get_volumes(self, clawback: Clawback) -> Any:
        return CorrectionData(listing.deliveries_of(clawback), many=True).data

    @extend_schema_field(ReleaseObstacleData(many=True))
    def get_findings(self, clawback: Clawback) -> Any:
        return ReleaseObstacleData(obstacles_in(clawback.findings), many=True).data


class ClawbackConfirmationData(serializers.Serializer[Any]):
    treatments = serializers.DictField(child=serializers.CharField(), default=dict, help_text=f"By id: {TREATMENTS}")
    others = serializers.CharField(default="", help_text=f"For the rest: {TREATMENTS}")
    basis = serializers.ListField(child=serializers.CharField(), default=list, help_text="Choices of the field Basis.")


class ReplacementOrderData(serializers.Serializer[Any]):
    override = serializers.CharField(default="", help_text="A reason to excuse what the check last found.")


class ClawbackEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class: Any = WholeClawbackData

    def numbered(self, number: int) -> Clawback:
        return recalling.access_clawback(self.access.matter, number)


class Clawbacks(ClawbackEndpoint):
    serializer_class = ClawbackData

    @extend_schema(responses=ClawbackData(many=True))
    def get(self, request: Request) -> Response:
        """Our own clawbacks. Supervisors only."""
        return self.page_of(self.access.matter.clawbacks.all())

    @extend_schema(request=NewClawbackData, responses={202: ClawbackData})
    def post(self, request: Request) -> Response:
        """Begin one. Its job searches every volume and release for duplicates and quotations."""
        given = self.valid(NewClawbackData)
        given["documents"] = "\n".join(given["documents"])
        return Response(
            ClawbackData(recalling.begin_clawback(self.access.matter, **given, actor=self.access.user)).data, 202
        )


class OneClawback(ClawbackEndpoint):
    def get(self, request: Request, clawback: int) -> Response:
        """A clawback, with its documents and where each went."""
        return Response(WholeClawbackData(self.numbered(clawback)).data)

    def delete(self, request: Request, clawback: int) -> Response:
        """Cancel one that is not confirmed."""
        recalling.cancel_clawback(self.numbered(clawback), actor=self.access.user)
        return Response(status=204)


class ConfirmClawback(ClawbackEndpoint):
    @extend_schema(request=ClawbackConfirmationData)
    def post(self, request: Request, clawback: int) -> Response:
        """Code its documents, block the old downloads, and withdraw them from guests."""
        found, given = self.numbered(clawback), self.valid(ClawbackConfirmationData)
        numbers = listing.numbers_by_id(listing.clawback_lines(found), given["treatments"])
        treatments = {numbers[name]: treatment for name, treatment in given.pop("treatments").items()}
        recalling.confirm_clawback(found, treatments, **given, actor=self.access.user)
        return Response(WholeClawbackData(found).data)


class ReplaceClawed(ClawbackEndpoint):
    @extend_schema(request=ReplacementOrderData, responses={202: ClawbackData})
    def post(self, request: Request, clawback: int) -> Response:
        """Make the replacement pages and corrected volumes, once all that is to be redacted has been."""
        make_replacements(found := self.numbered(clawback), **self.valid(ReplacementOrderData), actor=self.access.user)
        return Response(ClawbackData(found).data, 202)


class ClawbackNotice(ClawbackEndpoint):
    @extend_schema(responses={(200, FORMATS["xlsx"]): OpenApiTypes.BINARY})
    def get(self, request: Request, clawback: int) -> HttpResponseBase:
        """The notice list: recipient, volume, Bates range and date."""
        return download_notice(self.numbered(clawback), actor=self.access.user)


class CorrectionFile(ClawbackEndpoint):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, clawback: int, volume: str, whole: bool) -> HttpResponseBase:
        """A volume's replacement pages with their overlay load files, or the whole volume with them in place."""
        return download_correction(self.numbered(clawback), volume, whole=whole, actor=self.access.user)
