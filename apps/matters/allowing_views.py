from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from apps.matters.access import Access, matter_page
from apps.matters.members import allow_reviewer, allow_reviewers, reviewer_memberships
from apps.matters.models import Role


@matter_page(Role.SUPERVISOR)
@require_POST
def allow(request: HttpRequest, access: Access, pk: int | None = None) -> HttpResponse:
    ticked = {name: name in request.POST for name in ("sees_all", "downloads")}
    if pk is None:
        allow_reviewers(access.matter, **ticked, actor=access.user)
        messages.success(request, "What all reviewers may do is saved.")
    else:
        membership = get_object_or_404(reviewer_memberships(access.matter), pk=pk)
        allow_reviewer(membership, **ticked, actor=access.user)
        messages.success(request, f"What {membership.user} may do is saved.")
    return redirect("people", access.matter.slug)
