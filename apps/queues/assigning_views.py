"""A review's Reviewers tab."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.modeling.reviews import access_review
from apps.queues.assigning import assign_review, assignees_of, left_out, staff_of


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
