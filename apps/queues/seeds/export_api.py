"""The API routes that export a review's model."""

from typing import Any

from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.spreadsheets import table_response
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.core.portable import EXPORTED, GUARDED
from apps.modeling.portable.exporting import WARNING, draft_of, export_model
from apps.modeling.reviews import access_review
from apps.queues.seeds.downloads import model_response

MOST_ROUNDS = 2**31


class PortableTerm(serializers.Serializer[Any]):
    term = serializers.CharField()
    weight = serializers.FloatField()
    kind = serializers.CharField(help_text=f"word, or one that is left out unless asked for: {', '.join(GUARDED)}.")


class PortableDraft(serializers.Serializer[Any]):
    warning = serializers.CharField()
    round = serializers.IntegerField()
    trained_on = serializers.IntegerField()
    terms = PortableTerm(many=True)


class PortablePruning(serializers.Serializer[Any]):
    round = serializers.IntegerField(
        min_value=0, max_value=MOST_ROUNDS, default=None, help_text="The one whose terms you read, or else the newest."
    )
    include = serializers.MultipleChoiceField(choices=list(GUARDED), default=set, help_text="Kinds of term to keep.")
    keep = serializers.ListField(
        child=serializers.CharField(max_length=1000), default=list, max_length=EXPORTED, help_text="Single such terms."
    )
    without = serializers.ListField(
        child=serializers.CharField(max_length=1000), default=list, max_length=5 * EXPORTED, help_text="Terms or words."
    )


class PortableModel(MatterEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(responses=PortableDraft)
    def get(self, request: Request, pk: int) -> Response:
        """The terms that an export would draw on, to be read first. Supervisors only."""
        draft = draft_of(access_review(self.access, pk))
        return Response(PortableDraft(vars(draft) | {"warning": WARNING}).data)

    @extend_schema(request=PortablePruning, responses={200: OpenApiTypes.OBJECT})
    def post(self, request: Request, pk: int) -> HttpResponse:
        """Export the model as JSON. Its terms come from the client's documents. Supervisors only."""
        review, body = access_review(self.access, pk), self.valid(PortablePruning)
        return model_response(export_model(review, draft_of(review, body.pop("round")), **body, actor=self.access.user))


class PortableTable(MatterEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(responses={200: OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, ending: str) -> HttpResponseBase:
        """The terms that an export would draw on, as csv or xlsx. Supervisors only."""
        review = access_review(self.access, pk)
        return table_response(f"{review.name} terms", [("Term", "Weight", "Kind"), *draft_of(review).terms], ending)
