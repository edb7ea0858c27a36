from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.models import Scope
from apps.modeling.reviews import MAX_REASON, access_review
from apps.modeling.scopes import change_scope
from apps.queues import side_queues
from apps.queues.culling import culling_of


class ScopeData(serializers.ModelSerializer[Scope]):
    created_by = serializers.CharField(allow_null=True)
    culled = serializers.IntegerField()
    digest = serializers.CharField(source="documents_id", allow_null=True, help_text="Of its stored set of documents.")

    class Meta:
        model = Scope
        exclude = ["id", "review", "documents"]


class CullingData(serializers.Serializer[Any]):
    scope = ScopeData(allow_null=True, help_text="The version in force; null if it has always been every document.")
    collected = serializers.IntegerField()
    in_scope = serializers.IntegerField()
    culled = serializers.IntegerField()
    culled_query = serializers.CharField(help_text="A search for the culled documents.")
    coded_outside = serializers.IntegerField(help_text="They train the model, and are in none of the review's counts.")
    relevant_outside = serializers.IntegerField()
    search_edited = serializers.BooleanField(help_text="The saved search has changed since. The scope has not.")
    trouble = serializers.CharField(source="review.scope_trouble", help_text="Why new documents are not coming in.")


class NewScope(serializers.Serializer[Any]):
    search = serializers.IntegerField(allow_null=True, help_text="A saved search's id, or null for every document.")
    inclusive = serializers.BooleanField(default=False, help_text="Leave out messages that others in the scope hold.")
    reason = serializers.CharField(max_length=MAX_REASON, default="", allow_blank=True)


class SearchToQueue(serializers.Serializer[Any]):
    search = serializers.IntegerField(help_text="A saved search's id.")


class SideQueueData(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="queue.pk")
    queue = serializers.CharField(source="queue.key", help_text="What to give `next` as its queue.")
    name = serializers.CharField(source="queue.name")
    reading = serializers.CharField(source="queue.reading")
    scope_version = serializers.IntegerField(source="queue.scope_version")
    size = serializers.IntegerField()
    coded = serializers.IntegerField()
    relevant = serializers.IntegerField()
    created_by = serializers.CharField(source="queue.created_by")
    created_at = serializers.DateTimeField(source="queue.created_at")
    closed_at = serializers.DateTimeField(source="queue.closed_at", allow_null=True)


class SupervisorsEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR


class ReviewScope(SupervisorsEndpoint):
    serializer_class = CullingData

    def get(self, request: Request, pk: int) -> Response:
        """What is collected, in scope and culled. Supervisors only."""
        return Response(CullingData(culling_of(access_review(self.access, pk))).data)

    @extend_schema(request=NewScope)
    def put(self, request: Request, pk: int) -> Response:
        """Make the scope what a saved search finds now. Supervisors only."""
        review = access_review(self.access, pk)
        change_scope(review, **self.valid(NewScope), actor=self.access.user)
        return Response(CullingData(culling_of(review)).data)


class ScopeVersions(SupervisorsEndpoint):
    serializer_class = ScopeData

    @extend_schema(responses=ScopeData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Every version of the scope, newest first. scope:REVIEW@VERSION searches for the documents of one."""
        scopes = access_review(self.access, pk).scopes
        return self.page_of(scopes.select_related("created_by").order_by("-version"))


class SideQueues(SupervisorsEndpoint):
    @extend_schema(responses=SideQueueData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The review's queues of searches, with what was found in each. Supervisors only."""
        review = access_review(self.access, pk)
        page = self.on_page(side_queues.search_queues(review))
        tallies = [side_queues.tally_of(review, queue) for queue in page]
        return self.get_paginated_response(SideQueueData(tallies, many=True).data)

    @extend_schema(request=SearchToQueue, responses={201: SideQueueData})
    def post(self, request: Request, pk: int) -> Response:
        """Serve what a saved search finds in the scope as a queue of its own. Supervisors only."""
        review = access_review(self.access, pk)
        queue = side_queues.queue_search(review, **self.valid(SearchToQueue), actor=self.access.user)
        return Response(SideQueueData(side_queues.tally_of(review, queue)).data, 201)


class CloseSideQueue(SupervisorsEndpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int, queue: int) -> Response:
        """Stop serving it. Its record and its decisions stay. Supervisors only."""
        queues = side_queues.search_queues(access_review(self.access, pk))
        side_queues.close_queue(get_object_or_404(queues, pk=queue), actor=self.access.user)
        return Response(status=204)
