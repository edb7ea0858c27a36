from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from apps.coding.blindness import blind_to
from apps.documents.models import Document
from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.modeling.core.suggesting import LIKELY
from apps.modeling.suggestions.predictions import Suggestion, suggestions_for
from apps.modeling.suggestions.switching import set_suggesting
from apps.queues.suggestions.standing import standings_of


@matter_page(Role.SUPERVISOR)
def suggestions(request: HttpRequest, access: Access) -> HttpResponse:
    standings = standings_of(access.matter)
    on, off = ([each for each in standings if each.active == wanted] for wanted in (True, False))
    waiting = any(not each.training and not each.trouble for each in on)
    context = {"on": on, "off": off, "waiting": waiting, "likely": round(LIKELY * 100)}
    return render(request, "suggestions/suggestions.html", context)


@matter_page(Role.SUPERVISOR)
@require_POST
def switch(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    field, empty = get_object_or_404(access.matter.fields, pk=pk), request.POST.get("empty_is_no")
    set_suggesting(
        field, active="off" not in request.POST, empty_is_no=empty == "yes" if empty else None, actor=access.user
    )
    return redirect("suggestions", access.matter.slug)


def shown_to(access: Access, document: Document) -> list[Suggestion]:
    found = suggestions_for(access.matter, [document.number], reviewed_too=access.supervises).get(document.number, [])
    return [] if found and document.number in blind_to(access.matter, access.user) else found


def panel(request: HttpRequest, access: Access, document: Document) -> str:
    """Only data: the coding panel's script puts each beside its field."""
    shown = [vars(suggestion) for suggestion in shown_to(access, document)]
    return render_to_string("suggestions/document_panel.html", {"suggestions": shown}) if shown else ""
