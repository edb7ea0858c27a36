from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html

from apps.coding import history, importing
from apps.coding.blindness import WITHHELD, blind_to
from apps.coding.decisions import values_in_force
from apps.coding.fields import change_field, create_field
from apps.coding.forms import FieldForm, ImportForm
from apps.documents.models import Document
from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on


@matter_page(Role.SUPERVISOR)
def fields(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "coding/fields.html", {"fields": access.matter.fields.select_related("condition_field")})


@matter_page(Role.SUPERVISOR)
def edit_field(request: HttpRequest, access: Access, pk: int | None = None) -> HttpResponse:
    field = None if pk is None else get_object_or_404(access.matter.fields, pk=pk)
    form, back = FieldForm(posted(request), access.matter, field), reverse("fields", args=[access.matter.slug])
    heading = f"Edit {field}" if field else "New field"
    if form.is_valid():
        with refusals_shown_on(form):
            if field:
                change_field(field, **form.cleaned_data, actor=access.user)
            else:
                field = create_field(access.matter, **form.cleaned_data, actor=access.user)
            messages.success(request, f"{field} is saved.")
            return redirect(back)
    return render(request, "coding/field.html", {"heading": heading, "form": form, "back": back})


@matter_page()
def own_history(request: HttpRequest, access: Access) -> HttpResponse:
    page = page_of(request, history.own_decisions(access.matter, access.user))
    shown = history.readable(access, page)
    context = {"page": page, "saves": history.saves(access.matter, shown), "withheld": len(page) - len(shown)}
    return render(request, "coding/history.html", context)


@matter_page(Role.SUPERVISOR)
def imports(request: HttpRequest, access: Access) -> HttpResponse:
    form = ImportForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_shown_on(form):
            typed = form.cleaned_data
            importing.start_import(access.matter, typed["file"], replace=typed["replace"], actor=access.user)
            return redirect("imports", access.matter.slug)
    jobs = access.matter.jobs.filter(kind=importing.KIND).select_related("created_by").order_by("-pk")
    return render(request, "coding/imports.html", {"form": form, "page": page_of(request, jobs)})


def panel(request: HttpRequest, access: Access, document: Document) -> str:
    if document.number in blind_to(access.matter, access.user):
        return format_html('<p class="notice">{}</p>', WITHHELD)
    context = {
        "document": document,
        "fields": access.matter.fields.filter(retired=False).select_related("condition_field"),
        "values": values_in_force(access.matter, [document.number])[document.number],
        "saves": history.saves(access.matter, history.document_decisions(access.matter, document)[:200]),
    }
    return render_to_string("coding/document_panel.html", context, request)
