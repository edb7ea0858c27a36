from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.matters.pages import page_of
from apps.search.bulk.api import actions_of, named_values
from apps.search.bulk.applying import start_undo


@matter_page(Role.SUPERVISOR)
def actions(request: HttpRequest, access: Access) -> HttpResponse:
    page = page_of(request, actions_of(access.matter).exclude(job=None).prefetch_related("matter__fields"))
    context = {"page": page, "actions": [(action, named_values(action).items()) for action in page]}
    return render(request, "search/bulk_actions.html", context)


@matter_page(Role.SUPERVISOR)
@require_POST
def undo(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    action = get_object_or_404(access.matter.bulk_actions, pk=pk)
    start_undo(action, actor=access.user)
    return redirect(action)
