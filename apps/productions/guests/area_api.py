"""The guest's own routes. Each serializer lists all that goes out."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.productions.guests.disputes import LONGEST_REASON, dispute_decision, own_outcomes
from apps.productions.guests.showing import CODINGS, Shelf, access_shelf, releases_open_to
from apps.productions.models import Release


@dataclass(frozen=True)
class _Counted:
    release: Release
    documents: int


class GuestReleaseData(serializers.Serializer[Any]):
    number = serializers.IntegerField(source="release.number")
    name = serializers.CharField(source="release.name")
    released_at = serializers.DateTimeField(source="release.created_at")
    documents = serializers.IntegerField()
    held_back = serializers.DictField(source="release.held_back", child=serializers.IntegerField())


class GuestRowData(serializers.Serializer[Any]):
    place = serializers.IntegerField(help_text="Within the release, whose order is shuffled.")
    heading = serializers.DictField(child=serializers.CharField(), help_text="Of title, from, to, cc and date.")
    relevant = serializers.BooleanField(help_text="As it was coded when it was released.")
    trains = serializers.BooleanField()
    sampled = serializers.BooleanField()
    redacted = serializers.BooleanField()
    pages = serializers.IntegerField(help_text="How many `pages/N/` can draw.")


class GuestDocumentData(GuestRowData):
    text = serializers.CharField()


class GuestDisputeData(serializers.Serializer[Any]):
    place = serializers.IntegerField(source="dispute.released.place", min_value=1)
    reason = serializers.CharField(source="dispute.reason", max_length=LONGEST_REASON)
    made_at = serializers.DateTimeField(source="dispute.made_at", read_only=True)
    outcome = serializers.CharField(source="state", read_only=True, help_text="waiting, upheld or changed.")
    relevant = serializers.BooleanField(read_only=True, allow_null=True, help_text="As it was ruled.")
    ruled_at = serializers.DateTimeField(read_only=True, allow_null=True)


class GuestEndpoint(MatterEndpoint):
    read_role = write_role = Role.GUEST


class GuestReleases(GuestEndpoint):
    serializer_class = GuestReleaseData

    @extend_schema(responses=GuestReleaseData(many=True))
    def get(self, request: Request) -> Response:
        """What has been released to you."""
        releases = self.on_page(releases_open_to(self.access))
        counted = [_Counted(release, len(Shelf(self.access, release).places)) for release in releases]
        return self.get_paginated_response(GuestReleaseData(counted, many=True).data)


class GuestDocuments(GuestEndpoint):
    serializer_class = GuestRowData

    @extend_schema(parameters=[OpenApiParameter("coding", enum=list(CODINGS))], responses=GuestRowData(many=True))
    def get(self, request: Request, release: int) -> Response:
        """A release's documents."""
        shelf = access_shelf(self.access, release)
        places = list(shelf.coded(request.query_params.get("coding", "")))
        shown = self.on_page(places)
        return self.get_paginated_response(GuestRowData(shelf.listed(shown), many=True).data)


class GuestDocument(GuestEndpoint):
    serializer_class = GuestDocumentData

    def get(self, request: Request, release: int, place: int) -> Response:
        """One of them, with its text."""
        return Response(GuestDocumentData(access_shelf(self.access, release).read(place)).data)


class GuestPage(GuestEndpoint):
    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, release: int, place: int, page: int) -> HttpResponse:
        """A picture of one page, counted from 1."""
        return access_shelf(self.access, release).page(place, page)


class GuestDisputes(GuestEndpoint):
    serializer_class = GuestDisputeData

    @extend_schema(responses=GuestDisputeData(many=True))
    def get(self, request: Request, release: int) -> Response:
        """Your disputes, with their outcomes."""
        outcomes: Any = own_outcomes(access_shelf(self.access, release))
        return self.page_of(outcomes)

    @extend_schema(responses={201: GuestDisputeData})
    def post(self, request: Request, release: int) -> Response:
        """Dispute a document's relevance coding. It goes to adjudication."""
        shelf = access_shelf(self.access, release)
        given = self.valid(GuestDisputeData)["dispute"]
        outcome = dispute_decision(shelf, given["released"]["place"], reason=given["reason"])
        return Response(GuestDisputeData(outcome).data, 201)
