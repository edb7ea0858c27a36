from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from apps.documents.viewing import access_document
from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import refusals_shown_on
from apps.productions.volumes.finding import appearances
from apps.workspace.auditlog.exports import export_log
from apps.workspace.auditlog.finding import NOBODY, people_in
from apps.workspace.auditlog.forms import FilterForm, Paging
from apps.workspace.auditlog.reading import Page, history_page, log_page


@matter_page(Role.SUPERVISOR)
def log(request: HttpRequest, access: Access) -> HttpResponseBase:
    form, context = FilterForm(request.GET), {}
    if form.is_valid():
        with refusals_shown_on(form):
            if format := request.GET.get("as"):
                return export_log(access, form.asked, format)
        if not form.errors:
            with refusals_shown_on(form):
                context = _shown(log_page(access, form.asked, **form.place), form)
    is_filtered = any(request.GET.get(name) for name in form.fields if name not in Paging.base_fields)
    context |= {"form": form, "people": people_in(access.matter), "nobody": NOBODY, "is_filtered": is_filtered}
    return render(request, "auditlog/log.html", context)


@matter_page()
def history(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    document, paging = access_document(access, number=number), Paging(request.GET)
    paging.is_valid()  # What is no position leads to the newest page.
    try:
        context = _shown(history_page(access, document, **paging.place), paging)
        context["appearances"] = appearances(access, document)
    except Refusal as refusal:
        context = {"refusal": refusal}
    return render(request, "auditlog/history.html", {"document": document, **context})


def _shown(page: Page, paging: Paging) -> dict[str, Any]:
    rising, is_paged = "rising" in paging.place, paging.place["beyond"] is not None
    lines = page.lines[::-1] if rising else page.lines
    has_newer, has_older = (page.more, True) if rising else (is_paged, page.more)
    return {
        "page": page,
        "lines": lines,
        "is_paged": is_paged,
        "newer": lines[0].position if lines and has_newer else None,
        "older": lines[-1].position if lines and has_older else None,
    }
