"""A review's Reviewers tab, and the same by API."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.access import Access, matter_page
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.reviews import access_review
from apps.queues.assigning import assign_review, assignees_of, left_out, staff_of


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


@matter_page(Role.SUPERVISOR)
def assignees(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    if request.method == "POST":
        named = None if "everyone" in request.POST else request.POST.getlist("member")
        assign_review(review, named, actor=access.user)
        messages.success(request, "It is open to every reviewer." if named is None else "The assignment is saved.")
        return redirect("assignees", access.matter.slug, pk)
    reviewers = staff_of(review).filter(pk__in=access.matter.memberships.filter(role=Role.REVIEWER).values("user"))
    context = {
        "review": review,
        "reviewers": reviewers,
        "assigned": assignees_of(review) or [],
        # Their part of an audit or a second review cannot be done until they are assigned again.
        "stranded": review.side_queues.filter(closed_at=None, members__in=left_out(review)).distinct().only("name"),
    }
    return render(request, "queues/assignees.html", context)
