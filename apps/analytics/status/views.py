from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from apps.analytics.scheduling import start_analysis
from apps.analytics.status.states import status_of
from apps.matters.access import Access, back, matter_page
from apps.matters.models import Role


@matter_page(Role.SUPERVISOR)
def analyses(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "analytics/analyses.html", {"status": status_of(access.matter)})


@matter_page(Role.SUPERVISOR)
@require_POST
def run(request: HttpRequest, access: Access) -> HttpResponse:
    start_analysis(access.matter, afresh=request.POST.get("afresh", ""), actor=access.user)
    return back(request, access)
