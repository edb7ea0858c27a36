from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse

from apps.coding.blindness import blind_to
from apps.documents.models import Document
from apps.documents.numbers import documents_numbered
from apps.documents.viewing import TextPart
from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.pages import page_of
from apps.productions.redaction import preparing, showing
from apps.productions.redaction.metadata import entries_of
from apps.productions.redaction.serializers import RedactionStateData
from apps.productions.redaction.shelves import WORDING, following, rows_of, shelves_for
from apps.productions.redaction.workings import PREPARE, PREVIEW, is_stale, markup_of, open_working

PREVIEWED_CHARACTERS = 50_000
WAITING = {
    PREPARE: ("Preparing the document", "redaction-progress"),
    PREVIEW: ("Making the redacted copy", "redaction-preview-progress"),
}


@matter_page()
def redactions(request: HttpRequest, access: Access) -> HttpResponse:
    shelves = shelves_for(access)
    shelf = shelves[_shown(request)]
    page = page_of(request, shelf.documents.to_array())
    context = {"shelves": shelves.values(), "shelf": shelf, "page": page, "rows": rows_of(access.matter, list(page))}
    return render(request, "redaction/list.html", context)


@matter_page()
def next_document(request: HttpRequest, access: Access) -> HttpResponse:
    show, after = _shown(request), request.GET.get("after", "")[:10]
    number = following(shelves_for(access)[show].documents, int(after) if after.isdecimal() else -1)
    if number is None:
        messages.info(request, "There is no other document in this list.")
        return redirect(reverse("redactions", args=[access.matter.slug], query={"show": show}))
    return redirect(reverse("redact", args=[access.matter.slug, number], query={"show": show}))


@matter_page()
def screen(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    document = showing.access_for_redaction(access, number=number)
    if not preparing.is_ready(PREPARE, document):
        return _waiting(request, document, PREPARE)
    coming = following(shelves_for(access)[_shown(request)].documents, number)
    prepare_next = "" if coming is None else _api(documents_numbered(access.matter, [coming])[0]) + "prepare/"
    state = RedactionStateData(showing.state_of(open_working(document))).data
    return _render(request, "screen", document, state=state, prepare_next=prepare_next)


@matter_page()
def preview(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    document = showing.access_for_redaction(access, number=number)
    try:
        if not preparing.is_ready(PREVIEW, document):
            return _waiting(request, document, PREVIEW)
        copy, markup = showing.previewed(document), markup_of(document)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("redact", access.matter.slug, number)
    text = copy.text[:PREVIEWED_CHARACTERS]
    shown = {"sheets": TextPart(text, 0, None).sheets} if copy.workbook else {"pages": range(1, copy.page_count + 1)}
    entries = entries_of(document, markup) if markup else []
    return _render(
        request, "preview", document, markup=markup, entries=entries, text=text, cut=text != copy.text, **shown
    )


@matter_page()
def progress(request: HttpRequest, access: Access, number: int, kind: str) -> HttpResponse:
    document = showing.access_for_redaction(access, number=number)
    try:
        if request.method == "POST":
            preparing.call_for(kind, document, actor=access.user)
        done = preparing.is_ready(kind, document)
    except Refusal:  # The page itself says why.
        done = True
    if done:
        return HttpResponse(headers={"HX-Refresh": "true"})
    job = markup.job if (markup := markup_of(document)) else None
    # One that ended without doing this work leaves the page to ask again.
    job = job if job and (job.is_active or (job.error and job.kind == kind)) else None
    return render(request, "redaction/progress.html", {"job": job, "action": request.path})


def panel(request: HttpRequest, access: Access, document: Document) -> str:
    if document.state or document.number in blind_to(access.matter, access.user):
        return ""
    markup = markup_of(document)
    context = {"document": document, "markup": markup, "stale": markup and is_stale(document, markup)}
    return render_to_string("redaction/panel.html", context, request)


def _waiting(request: HttpRequest, document: Document, kind: str) -> HttpResponse:
    heading, route = WAITING[kind]
    action = reverse(route, args=[document.matter.slug, document.number])
    return _render(request, "waiting", document, heading=heading, action=action)


def _render(request: HttpRequest, name: str, document: Document, **context: Any) -> HttpResponse:
    context |= {"document": document, "show": _shown(request), "api": _api(document)}
    return render(request, f"redaction/{name}.html", context)


def _api(document: Document) -> str:
    return reverse("api-redactions", args=[document.matter.slug, document.identifier])


def _shown(request: HttpRequest) -> str:
    return show if (show := request.GET.get("show", "")) in WORDING else "waiting"
