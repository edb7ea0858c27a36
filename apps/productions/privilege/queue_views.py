"""The second-level review screen, and the panel beside a document."""

from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from apps.coding.blindness import blind_to
from apps.coding.fields import panel_version, value_in_words
from apps.documents.models import Document
from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.productions.privilege.claims import Treatment, privilege_fields, treatment_of
from apps.productions.privilege.queues import Stamp, access_queue
from apps.productions.privilege.readers import may_review_privilege
from apps.productions.privilege.screen import screen_state
from apps.productions.privilege.serving import reasons_for

# Not r for redacting: at first level, that key means responsive.
KEYS = {Treatment.NONE: "n", Treatment.REDACT: "d", Treatment.WITHHOLD: "w"}
LABELS = {"None": "Not privileged", "No": "Not privileged", "Yes": "Privileged"}


def queue_url(matter: Matter, name: str, *, back: str) -> str:
    return f"{reverse('privilege-review', args=[matter.slug])}?{urlencode({'queue': name, 'back': back})}"


@matter_page()
def review(request: HttpRequest, access: Access) -> HttpResponse:
    name = request.GET.get("queue", "")
    if "q" in request.GET:
        name = f"{'all' if request.GET.get('all') else 'hits'}:{request.GET['q']}"
    queue, fields = access_queue(access, name), privilege_fields(access.matter)
    try:
        field = fields.for_review()
        queue.waiting(screen_state(access.matter))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(f"{reverse('privilege', args=[access.matter.slug])}?{urlencode({'q': queue.argument})}")
    keys, choices = dict(KEYS), []
    for value in field.options:
        treatment, words = treatment_of(value), value_in_words(value)
        choices.append({"value": value, "label": LABELS.get(words, words), "treatment": treatment})
        choices[-1]["key"] = keys.pop(treatment, "")
    others = [each for each in fields.every if each != field and not each.retired]
    context = {"queue": queue, "name": name, "field": field, "choices": choices, "panel": panel_version(fields.every)}
    context["basis"] = fields.basis if fields.basis in others else None
    context["fields"] = sorted(others, key=lambda each: each != fields.basis)
    if url_has_allowed_host_and_scheme(back := request.GET.get("back", ""), None):
        context["back"] = back
    return render(request, "privilege/review.html", context)


def panel(request: HttpRequest, access: Access, document: Document) -> str:
    matter, number = access.matter, document.number
    if document.state or not may_review_privilege(matter, access.user) or number in blind_to(matter, access.user):
        return ""
    try:
        state = screen_state(matter)
    except Refusal as refusal:
        return render_to_string("privilege/document_panel.html", {"trouble": refusal}, request)
    context = {
        "reasons": reasons_for(matter, state, [number])[number],
        "uncleared": number in state.uncleared,
        "cleared": number in state.cleared,
        "is_set_up": state.is_set_up,
        "url": queue_url(matter, f"document:{number}:{Stamp.now(matter).ledger}", back=document.get_absolute_url()),
    }
    return render_to_string("privilege/document_panel.html", context, request)
