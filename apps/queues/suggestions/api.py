from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.coding.blindness import refuse_if_blind
from apps.documents.spreadsheets import table_response
from apps.documents.viewing import access_document
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.suggestions.switching import set_suggesting
from apps.queues.suggestions.standing import standing_rows, standings_of
from apps.queues.suggestions.views import shown_to


class SuggestionData(serializers.Serializer[Any]):
    field = serializers.CharField(help_text="Its name.")
    values = serializers.ListField(help_text="Empty where privilege is likely, but no one kind of it.")
    label = serializers.CharField(help_text="As reviewers see it, such as: Likely privileged.")  # type: ignore[assignment]


class SuggesterSettings(serializers.Serializer[Any]):
    active = serializers.BooleanField()
    empty_is_no = serializers.BooleanField(required=False, help_text="Learn a no from a document read and left empty.")


class SuggestedValue(serializers.Serializer[Any]):
    value = serializers.CharField()
    examples = serializers.IntegerField(source="evidence.examples")
    others = serializers.IntegerField(source="evidence.others")
    suggested = serializers.IntegerField(source="evidence.suggested", help_text="Of the coded, in cross-validation.")
    right = serializers.IntegerField(source="evidence.right")
    state = serializers.CharField()
    documents = serializers.IntegerField(help_text="For how many it is suggested.")
    query = serializers.CharField(help_text="It finds those.")


class SuggesterData(SuggesterSettings):
    field = serializers.IntegerField(source="field.pk")
    name = serializers.CharField(source="field.name")
    trouble = serializers.CharField()
    trained_at = serializers.DateTimeField(source="training.finished_at", allow_null=True)
    ledger_position = serializers.IntegerField(source="training.ledger_position", allow_null=True)
    values = SuggestedValue(many=True)


class Suggesters(MatterEndpoint):
    read_role = Role.SUPERVISOR
    pagination_class = None

    @extend_schema(responses=SuggesterData(many=True))
    def get(self, request: Request) -> Response:
        """Each field that can have suggestions, and how good they are. Supervisors only."""
        return Response(SuggesterData(standings_of(self.access.matter), many=True).data)


class OneSuggester(MatterEndpoint):
    @extend_schema(request=SuggesterSettings, responses=SuggesterData)
    def put(self, request: Request, pk: int) -> Response:
        """Turn a field's suggestions on or off. Supervisors only."""
        field = get_object_or_404(self.access.matter.fields, pk=pk, retired=False)
        set_suggesting(field, **self.valid(SuggesterSettings), actor=self.access.user)
        return Response(SuggesterData(standings_of(self.access.matter, pk=pk)[0]).data)


class SuggesterTable(MatterEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(responses={200: OpenApiTypes.BINARY})
    def get(self, request: Request, ending: str) -> HttpResponseBase:
        """How good the suggestions are, as csv or xlsx. Supervisors only."""
        return table_response("suggestions", standing_rows(self.access.matter), ending)


class DocumentSuggestions(MatterEndpoint):
    pagination_class = None

    @extend_schema(responses=SuggestionData(many=True))
    def get(self, request: Request, identifier: str) -> Response:
        """What is suggested for a document. None of it is a decision."""
        refuse_if_blind(self.access, document := access_document(self.access, identifier=identifier))
        return Response(SuggestionData(shown_to(self.access, document), many=True).data)
