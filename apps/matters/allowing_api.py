"""The API routes on which a supervisor widens what reviewers may reach."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.matters.errors import Refusal
from apps.matters.members import allow_reviewer, allow_reviewers, reviewer_memberships
from apps.matters.models import Role


class AllowanceData(serializers.Serializer[Any]):
    sees_all = serializers.BooleanField(help_text="Reach every document, and not only what the queues gave.")
    downloads = serializers.BooleanField(help_text="Download natives and redacted copies, and export search results.")


class ReviewerAllowanceData(AllowanceData):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(source="user.username", read_only=True)
    name = serializers.CharField(source="user.name", read_only=True)


class AllowanceEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR

    def changes(self) -> dict[str, bool]:
        if not (given := self.valid(AllowanceData, partial=True)):
            raise Refusal("Give `sees_all`, `downloads` or both.")
        return given


class AllReviewers(AllowanceEndpoint):
    serializer_class = AllowanceData

    def get(self, request: Request) -> Response:
        """What all the matter's reviewers are allowed. Supervisors only."""
        matter = self.access.matter
        return Response({"sees_all": matter.reviewers_see_all, "downloads": matter.reviewers_download})

    def patch(self, request: Request) -> Response:
        """Widen or narrow that. What a person has been allowed by name stays."""
        allow_reviewers(self.access.matter, **self.changes(), actor=self.access.user)
        return self.get(request)


class Reviewers(AllowanceEndpoint):
    serializer_class = ReviewerAllowanceData

    @extend_schema(responses=ReviewerAllowanceData(many=True))
    def get(self, request: Request) -> Response:
        """The reviewers, with what each has been allowed by name. Supervisors only."""
        return self.page_of(reviewer_memberships(self.access.matter))


class OneReviewer(AllowanceEndpoint):
    serializer_class = ReviewerAllowanceData

    def patch(self, request: Request, pk: int) -> Response:
        """Widen or narrow what one reviewer is allowed."""
        membership = get_object_or_404(reviewer_memberships(self.access.matter), pk=pk)
        allow_reviewer(membership, **self.changes(), actor=self.access.user)
        return Response(ReviewerAllowanceData(membership).data)
