from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.search.saved.catalogue import catalogue_of
from apps.search.saved.saving import MAX_QUERY, access_search, delete_search, save_search


class SavedSearchData(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=200)
    query = serializers.CharField(max_length=MAX_QUERY, allow_blank=True, trim_whitespace=False)
    families = serializers.BooleanField(default=False, help_text="Also find the rest of each hit's family.")
    created_by = serializers.CharField(read_only=True, allow_null=True)
    changed_at = serializers.DateTimeField(read_only=True)


class SavedSearches(MatterEndpoint):
    serializer_class = SavedSearchData
    write_role = Role.REVIEWER

    @extend_schema(responses=SavedSearchData(many=True))
    def get(self, request: Request) -> Response:
        """The saved searches. Those that use scores are listed for supervisors only."""
        searches: Any = list(catalogue_of(self.access.matter, supervises=self.access.supervises).values())
        return self.page_of(searches)

    @extend_schema(responses={201: SavedSearchData})
    def post(self, request: Request) -> Response:
        """Save a search. Other queries can then name it, as saved:"NAME"."""
        return Response(SavedSearchData(save_search(self.access, **self.valid(SavedSearchData))).data, 201)


class OneSavedSearch(MatterEndpoint):
    serializer_class = SavedSearchData
    write_role = Role.REVIEWER

    def get(self, request: Request, pk: int) -> Response:
        """One saved search."""
        return Response(SavedSearchData(access_search(self.access, pk)).data)

    def patch(self, request: Request, pk: int) -> Response:
        """Change it. A review that is scoped by it keeps its scope. For its author and supervisors."""
        search = access_search(self.access, pk, to_change=True)
        now: dict[str, Any] = {"name": search.name, "query": search.query, "families": search.families}
        saved = save_search(self.access, search, **now | self.valid(SavedSearchData, partial=True))
        return Response(SavedSearchData(saved).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Delete it, unless it is a review's scope or another saved search contains it."""
        delete_search(self.access, access_search(self.access, pk, to_change=True))
        return Response(status=204)
