from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.search.highlights.lists import delete_list, readings_of, save_list
from apps.search.models import HighlightList


class HighlightListData(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=60)
    colour = serializers.ChoiceField(HighlightList.Colour.choices)
    terms = serializers.CharField(trim_whitespace=False, help_text="One a line, in the query language.")
    readings = serializers.SerializerMethodField(help_text="What each line marks.")

    @extend_schema_field(serializers.ListField(child=serializers.CharField()))
    def get_readings(self, shown: HighlightList) -> list[str]:
        return readings_of(shown.terms)


class HighlightLists(MatterEndpoint):
    serializer_class = HighlightListData

    @extend_schema(responses=HighlightListData(many=True))
    def get(self, request: Request) -> Response:
        """The terms that are marked in every document. `next/` with `html` sends the marks."""
        return self.page_of(self.access.matter.highlight_lists.all())

    @extend_schema(responses={201: HighlightListData})
    def post(self, request: Request) -> Response:
        """Add a highlight list. Supervisors only."""
        saved = save_list(self.access.matter, **self.valid(HighlightListData), actor=self.access.user)
        return Response(HighlightListData(saved).data, 201)


class OneHighlightList(MatterEndpoint):
    serializer_class = HighlightListData

    def patch(self, request: Request, pk: int) -> Response:
        """Change a highlight list. Supervisors only."""
        edited = get_object_or_404(self.access.matter.highlight_lists, pk=pk)
        body = {"name": edited.name, "colour": edited.colour, "terms": edited.terms}
        body |= self.valid(HighlightListData, partial=True)
        return Response(HighlightListData(save_list(self.access.matter, edited, **body, actor=self.access.user)).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a highlight list. Supervisors only."""
        delete_list(get_object_or_404(self.access.matter.highlight_lists, pk=pk), actor=self.access.user)
        return Response(status=204)
