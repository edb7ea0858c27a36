from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analytics.core.personal import KINDS, find_personal_data
from apps.analytics.personal.summary import Summary, download_summary
from apps.documents.spreadsheets import FORMATS
from apps.documents.viewing import access_document
from apps.matters.endpoints import FILE, MatterEndpoint
from apps.matters.readings import record_view
from apps.search.listing.excerpts import text_of
from apps.search.overview.api import OverviewEndpoint, OverviewQuery, VolumeData


class PersonalKindData(VolumeData):
    kind = serializers.CharField()
    values = serializers.IntegerField(help_text="A value counts each time that it is written.")


class PersonalHolderData(serializers.Serializer[Any]):
    id = serializers.CharField(source="document.identifier")
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="By kind.")


class PersonalSummaryData(serializers.Serializer[Any]):
    documents = serializers.IntegerField(source="overview.documents")
    analysed = serializers.IntegerField(help_text="How many of `documents` the figures cover.")
    kinds = PersonalKindData(many=True)
    sensitive = PersonalKindData(help_text="Any kind but phone numbers.")
    unread = VolumeData(help_text="Exceptions, whose content is not known.")
    custodians = VolumeData(many=True, help_text="Their documents among `sensitive`.")
    fullest = PersonalHolderData(many=True)


class PersonalSpanData(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text=f"One of {', '.join(KINDS)}.")
    start = serializers.IntegerField(help_text="In Unicode code points, from 0.")
    end = serializers.IntegerField(help_text="Just after its last character.")


class PersonalSpansData(serializers.Serializer[Any]):
    subject = PersonalSpanData(many=True)
    name = PersonalSpanData(many=True)
    text = PersonalSpanData(many=True)


class PersonalTable(OverviewQuery):
    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "as": serializers.CharField(default="csv", help_text=" or ".join(FORMATS))}


class PersonalSummary(OverviewEndpoint):
    @extend_schema(parameters=[OverviewQuery], responses=PersonalSummaryData)
    def get(self, request: Request) -> Response:
        """How many documents have each kind of personal data. Supervisors only."""
        return Response(PersonalSummaryData(Summary(self.access, self.asked(OverviewQuery)["q"])).data)


class PersonalDownload(OverviewEndpoint):
    @extend_schema(parameters=[PersonalTable], responses=FILE)
    def get(self, request: Request) -> HttpResponseBase:
        """Each document that has personal data, with its count of each kind. Supervisors only."""
        asked = self.asked(PersonalTable)
        return download_summary(self.access, asked["q"], asked["as"])


class PersonalSpans(MatterEndpoint):
    serializer_class = PersonalSpansData

    def get(self, request: Request, identifier: str) -> Response:
        """Where a document's personal data is."""
        document = access_document(self.access, identifier=identifier)
        record_view(self.access, document, "personal")
        texts = {"subject": document.subject, "name": document.name, "text": text_of(document)}
        return Response(PersonalSpansData({part: find_personal_data(text) for part, text in texts.items()}).data)
