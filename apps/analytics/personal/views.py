from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from apps.analytics.personal.summary import LABELS, Summary, download_summary
from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role


@matter_page(Role.SUPERVISOR)
def personal_data(request: HttpRequest, access: Access) -> HttpResponse:
    context: dict[str, Any] = {"q": request.GET.get("q", "")}
    try:
        summary = Summary(access, context["q"])
        fullest = [
            (document, [(label, counts[kind]) for kind, label in LABELS.items() if counts[kind]])
            for document, counts in summary.fullest
        ]
        context |= {"summary": summary, "fullest": fullest, "custodians": summary.custodians}
    except Refusal as refusal:
        context["refusal"] = refusal
    return render(request, "personal/summary.html", context)


@matter_page(Role.SUPERVISOR)
def download(request: HttpRequest, access: Access) -> HttpResponseBase:
    return download_summary(access, request.GET.get("q", ""), request.GET.get("as", "csv"))
