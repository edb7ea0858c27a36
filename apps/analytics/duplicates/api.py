from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analytics.analyses import edition_of
from apps.analytics.duplicates import finding, inconsistencies, presenting, propagating
from apps.analytics.duplicates.building import NAME
from apps.documents.viewing import access_document
from apps.matters.access import require
from apps.matters.endpoints import MatterEndpoint
from apps.matters.errors import Conflict, Refusal
from apps.matters.keys import HIGHEST
from apps.matters.models import Role
from apps.matters.readings import record_view
from apps.search.bulk.api import BulkActionData
from apps.validation.agreement.recipients import ANYONE

MOST_LISTED = 200
KINDS = ", ".join(inconsistencies.KINDS)


class DuplicateData(serializers.Serializer[Any]):
    id = serializers.CharField(source="document.identifier")
    textual = serializers.BooleanField(help_text="It has the same words.")
    likeness = serializers.FloatField(help_text="The Jaccard index of the two sets of three-word runs.")
    unlike = serializers.ListField(child=serializers.CharField(), help_text="What differs apart from the text.")
    values = serializers.DictField(allow_null=True, help_text="Null if you have either document to code blind.")


class DuplicatesData(serializers.Serializer[Any]):
    textual = serializers.IntegerField()
    near = serializers.IntegerField()
    unchecked = serializers.IntegerField(help_text="Documents that the analysis has yet to compare.")
    documents = DuplicateData(source="shown", many=True, help_text=f"Up to {MOST_LISTED} of each kind.")


class DuplicateGroupData(serializers.Serializer[Any]):
    document = serializers.CharField(source="document.identifier", help_text="Its first or principal document.")
    size = serializers.IntegerField()


class DifferenceRowData(serializers.Serializer[Any]):
    left = serializers.ListField(child=serializers.ListField(), help_text="Pairs: some text, and whether it differs.")
    right = serializers.ListField(child=serializers.ListField())


class TextDifferenceData(serializers.Serializer[Any]):
    likeness = serializers.FloatField(allow_null=True, help_text="Null if either has too few words.")
    changes = serializers.IntegerField(source="difference.changes")
    whole = serializers.BooleanField(source="difference.whole", help_text="False if only the beginnings were compared.")
    rows = DifferenceRowData(source="difference.rows", many=True)


class NewPropagation(serializers.Serializer[Any]):
    document = serializers.CharField(trim_whitespace=False)
    to = serializers.CharField(default=propagating.DUPLICATES, help_text="duplicates or thread.")
    unlike = serializers.BooleanField(default=False, help_text="Also those with other people, attachments and so on.")

    def get_fields(self) -> dict[str, Any]:
        names = serializers.ListField(child=serializers.CharField(), help_text="The fields whose values to apply.")
        return {**super().get_fields(), "fields": names}


class InconsistencyCount(serializers.Serializer[Any]):
    field = serializers.CharField()
    kind = serializers.CharField(help_text=f"One of {KINDS}.")
    groups = serializers.IntegerField()
    documents = serializers.IntegerField()


class NewInconsistencyQueue(serializers.Serializer[Any]):
    review = serializers.IntegerField(min_value=1, max_value=HIGHEST)
    field = serializers.CharField()
    kind = serializers.CharField(help_text=f"One of {KINDS}.")
    to = serializers.CharField(default=ANYONE, help_text="anyone, team:ID or reviewer:ID.")


class InconsistencyQueueData(serializers.Serializer[Any]):
    queue = serializers.CharField(help_text="Its key, for the review's `next/`.")
    name = serializers.CharField()
    size = serializers.IntegerField()


class DocumentDuplicates(MatterEndpoint):
    serializer_class = DuplicatesData

    def get(self, request: Request, identifier: str) -> Response:
        """A document's textual duplicates and near-duplicates. To list all, search for `nearduplicateof:ID`."""
        document = access_document(self.access, identifier=identifier)
        return Response(DuplicatesData(presenting.twins_of(self.access, document, MOST_LISTED, most=None)).data)


class DuplicateGroups(MatterEndpoint):
    serializer_class = DuplicateGroupData

    @extend_schema(
        parameters=[OpenApiParameter("kind", enum=["near", "textual"])], responses=DuplicateGroupData(many=True)
    )
    def get(self, request: Request) -> Response:
        """The groups, largest first. Not for confined reviewers."""
        require(not self.access.is_confined)
        matter, kind = self.access.matter, request.query_params.get("kind", finding.NEAR)
        if kind not in (finding.NEAR, finding.TEXTUAL):
            raise Refusal("The kind is near or textual.")
        if not (edition := edition_of(matter, NAME)):
            raise Conflict(finding.NOT_ANALYSED)
        rows = self.on_page(finding.largest_groups(finding.groups_of(matter, edition, kind)).tolist())
        return self.get_paginated_response(DuplicateGroupData(presenting.groups_named(matter, rows), many=True).data)


class DocumentDifference(MatterEndpoint):
    serializer_class = TextDifferenceData

    @extend_schema(parameters=[OpenApiParameter(side, required=True) for side in ("left", "right")])
    def get(self, request: Request) -> Response:
        """The texts of two documents, given by id, side by side."""
        if not all(identifiers := [request.query_params.get(side) for side in ("left", "right")]):
            raise Refusal("Give the ids of two documents, as `left` and `right`.")
        left, right = (access_document(self.access, identifier=identifier) for identifier in identifiers)
        for side in (left, right):
            record_view(self.access, side, "comparison")
        return Response(TextDifferenceData(presenting.comparison(left, right)).data)


class Propagations(MatterEndpoint):
    @extend_schema(request=NewPropagation, responses={201: BulkActionData})
    def post(self, request: Request) -> Response:
        """Preview applying a document's decisions to others. Start and undo it under `bulk-actions/`."""
        body = self.valid(NewPropagation)
        document = access_document(self.access, identifier=body.pop("document"))
        return Response(BulkActionData(propagating.preview(self.access, document, **body)).data, 201)


class Inconsistencies(MatterEndpoint):
    read_role = Role.SUPERVISOR
    pagination_class = None

    @extend_schema(responses=InconsistencyCount(many=True))
    def get(self, request: Request) -> Response:
        """How many groups of each kind differ on each field. Supervisors only."""
        table = inconsistencies.report_for(self.access.matter, self.access.user).table()
        found = (each for _, row in table for each in row)
        return Response(
            [{"field": c.field.name, "kind": c.kind, "groups": len(c), "documents": len(c.coded)} for c in found]
        )


class InconsistencyTable(MatterEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(
        parameters=[OpenApiParameter("field"), OpenApiParameter("kind"), OpenApiParameter("as", enum=["csv", "xlsx"])],
        responses={(200, "text/csv"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request) -> HttpResponseBase:
        """A row for each coded member of each such group. Supervisors only."""
        asked = request.query_params
        chosen = {"field": asked.get("field", ""), "kind": asked.get("kind", ""), "format": asked.get("as", "csv")}
        return inconsistencies.download(self.access.matter, self.access.user, **chosen)


class InconsistencyQueues(MatterEndpoint):
    @extend_schema(request=NewInconsistencyQueue, responses={201: InconsistencyQueueData})
    def post(self, request: Request) -> Response:
        """Send the groups that differ on a field to a second-level queue of a review."""
        body = self.valid(NewInconsistencyQueue)
        review = get_object_or_404(self.access.matter.reviews, pk=body.pop("review"))
        queue = inconsistencies.queue_conflicts(review, **body, actor=self.access.user).queue
        return Response({"queue": queue.key, "name": queue.name, "size": len(queue.drawn)}, 201)
