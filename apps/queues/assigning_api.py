from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.reviews import access_review
from apps.queues.assigning import assign_review, assignees_of


class AssigneesData(serializers.Serializer[Any]):
    members = serializers.ListField(
        child=serializers.CharField(max_length=150),
        allow_null=True,
        max_length=10_000,
        help_text="User names; null for every reviewer, and an empty list for supervisors alone.",
    )


class Assignees(MatterEndpoint):
    serializer_class = AssigneesData
    read_role = Role.SUPERVISOR

    def get(self, request: Request, pk: int) -> Response:
        """Whom the review is assigned to. Supervisors only."""
        return Response({"members": assignees_of(access_review(self.access, pk))})

    def put(self, request: Request, pk: int) -> Response:
        """Assign it. To other reviewers it then answers 404, and what they hold in it returns to the pool."""
        assign_review(access_review(self.access, pk), self.valid(AssigneesData)["members"], actor=self.access.user)
        return self.get(request, pk)
