"""The pages of exceptions and of what was set aside. Supervisors read them, and admins act on them."""

from dataclasses import replace
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.debug import sensitive_post_parameters

from apps.documents.models import Document
from apps.documents.viewing import access_document
from apps.ingest import exceptions, retries
from apps.ingest.core.limits import Reason
from apps.ingest.downloads import download_exceptions, download_original
from apps.ingest.exceptions import Selection
from apps.ingest.forms import PasswordsForm, ReplacementForm, SelectionForm
from apps.ingest.models import Attempt, Replacement
from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Job, Role
from apps.matters.pages import page_of, refusals_shown_on
from apps.matters.readings import record_view

RECENT_JOBS = 5
SET_ASIDE_KINDS = {"image": "Signature logos", "unknown": "System files and programs"}


@sensitive_post_parameters()
@matter_page(Role.SUPERVISOR)
def exception_list(request: HttpRequest, access: Access) -> HttpResponse:
    selection, form = _selection(request), PasswordsForm(_posted(request, access))
    if form.is_valid():
        with refusals_shown_on(form):
            job = retries.retry_exceptions(access.matter, selection, actor=access.user, **form.cleaned_data)
            return _to_report(job)
    counts = exceptions.counts_by_reason(replace(selection, reason="").documents(access.matter))
    context = {
        "form": form,
        "counts": counts,
        "total": sum(counts.values()),
        "advice": exceptions.ADVICE.get(Reason(selection.reason)) if selection.reason else "",
        "jobs": retries.retries_of(access.matter, [retries.RETRY, retries.REPLACE])[:RECENT_JOBS],
    }
    return render(request, "ingest/exceptions.html", context | _listing(request, access, selection))


@matter_page(Role.SUPERVISOR)
def set_aside(request: HttpRequest, access: Access) -> HttpResponse:
    selection = _selection(request, set_aside=True)
    if (asked := _posted(request, access)) is not None:
        if number := asked.get("number", ""):
            if not number.isdecimal():
                raise Http404
            selection = Selection(numbers=[access_document(access, number=int(number[:12])).number])
        return _to_report(retries.bring_back(access.matter, selection, actor=access.user))
    counts = exceptions.counts_by_kind(replace(selection, kind="").documents(access.matter))
    context = {
        "counts": [(kind, SET_ASIDE_KINDS.get(kind, kind.capitalize()), count) for kind, count in counts.items()],
        "total": sum(counts.values()),
        "jobs": retries.retries_of(access.matter, [retries.BRING_BACK])[:RECENT_JOBS],
    }
    return render(request, "ingest/set_aside.html", context | _listing(request, access, selection))


@matter_page(Role.SUPERVISOR)
def export(request: HttpRequest, access: Access, set_aside: bool = False) -> HttpResponseBase:
    return download_exceptions(access, _selection(request, set_aside=set_aside))


@sensitive_post_parameters()
@matter_page(Role.SUPERVISOR)
def one_exception(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    document, asked = access_document(access, number=number), _posted(request, access)
    record_view(access, document, "exception")
    replacing = asked is not None and "replace" in asked
    retry = PasswordsForm(None if replacing else asked)
    replacement = ReplacementForm(asked if replacing else None, request.FILES if replacing else None, prefix="new")
    if retry.is_valid():
        with refusals_shown_on(retry):
            only = Selection(numbers=[number])
            return _to_report(retries.retry_exceptions(access.matter, only, actor=access.user, **retry.cleaned_data))
    if replacement.is_valid():
        with refusals_shown_on(replacement):
            return _to_report(retries.replace_file(document, actor=access.user, **replacement.cleaned_data))
    [row] = exceptions.listed([document])
    context = {
        "document": document,
        "row": row,
        "advice": exceptions.ADVICE.get(row.reason, ""),  # type: ignore[call-overload]
        "retry": retry,
        "replacement": replacement,
        "replacements": document.replacements.select_related("job__created_by"),
        "attempts": Attempt.objects.filter(document=document).select_related("job__created_by").order_by("-pk")[:20],
    }
    return render(request, "ingest/exception.html", context)


@matter_page(Role.SUPERVISOR)
def report(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    job = get_object_or_404(retries.retries_of(access.matter), pk=pk)
    context = {
        "job": job,
        "summary": retries.summary_of(job),
        "replacement": Replacement.objects.filter(job=job).first(),
        "page": page_of(request, job.readings.select_related("document__matter").order_by("-coded", "pk")),
    }
    return render(request, "ingest/retry.html", context)


@matter_page(Role.SUPERVISOR)
def original(request: HttpRequest, access: Access, pk: int) -> HttpResponseBase:
    return download_original(access, get_object_or_404(Replacement, job__matter=access.matter, pk=pk))


def panel(request: HttpRequest, access: Access, document: Document) -> str:
    if not (document.exception or document.state or document.revised):
        return ""
    context = {
        "document": document,
        "stale": Attempt.objects.filter(document=document, coded=True).select_related("job").last(),
        "replacement": document.replacements.select_related("job").last(),
    }
    return render_to_string("ingest/document_panel.html", context, request)


def _posted(request: HttpRequest, access: Access) -> QueryDict | None:
    if request.method != "POST":
        return None
    if not access.administers:
        raise Http404
    return request.POST


def _selection(request: HttpRequest, *, set_aside: bool = False) -> Selection:
    """A filter that cannot be read is refused. Dropping it would widen what a retry acts on."""
    form = SelectionForm(request.GET)
    if not form.is_valid():
        raise Refusal(f"That address has no valid {next(iter(form.errors))} to filter by.")
    return Selection(set_aside, **form.cleaned_data)


def _listing(request: HttpRequest, access: Access, selection: Selection) -> dict[str, Any]:
    page = page_of(request, exceptions.for_listing(selection.documents(access.matter)))
    return {
        "selection": selection,
        "filtered": selection != Selection(selection.set_aside),
        "page": page,
        "rows": exceptions.listed(list(page)),
        "loads": access.matter.loads.exclude(withdrawal__job__state=Job.State.DONE).select_related("job"),
        "custodians": exceptions.custodians_of(Selection(selection.set_aside).documents(access.matter)),
    }


def _to_report(job: Job) -> HttpResponse:
    return redirect("brought_back" if job.kind == retries.BRING_BACK else "retry", job.matter.slug, job.pk)
