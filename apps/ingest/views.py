from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.ingest import tallies, transfers
from apps.ingest.downloads import download_report
from apps.ingest.exceptions import Selection
from apps.ingest.forms import OptionsForm, UploadForm
from apps.ingest.loads import ordering, start_load
from apps.ingest.models import Load
from apps.ingest.orders import Order
from apps.ingest.previews import needs_preview, open_preview
from apps.ingest.server_folders import list_folder
from apps.ingest.sweeping import ABANDONED_DAYS
from apps.ingest.withdrawing import withdraw_load
from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on

LINES_SHOWN = 25
NOTES = {"set_aside": "kept, but out of review", "already_loaded": "nothing added", "rejected": "not loaded"}
RARER = [name for name in Load.OUTCOMES if name not in ("documents", "duplicates", "exceptions")]


@matter_page(Role.SUPERVISOR)
def loads(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST" and not access.administers:
        raise Http404
    form = UploadForm(posted(request), request.FILES or None)
    # The page's script sends the files in pieces first, and then the form itself.
    by_script = request.headers.get("Accept") == "application/json"
    if form.is_valid():
        with refusals_shown_on(form):
            upload = transfers.upload_named(access, form.cleaned_data["upload"])
            url = _start(access, **form.cleaned_data | {"upload": upload})
            return JsonResponse({"url": url}, status=202) if by_script else redirect(url)
    if form.is_bound and by_script:
        return JsonResponse({"errors": [error for errors in form.errors.values() for error in errors]}, status=400)
    page = page_of(request, access.matter.loads.select_related("job__created_by", "withdrawal__job"))
    jobs = [part.job for load in page for part in (load, getattr(load, "withdrawal", None)) if part]
    context = {
        "form": form,
        "page": page,
        "active": any(job.is_active for job in jobs),
        "unfinished": [(each, sum(map(transfers.received, each.files.all()))) for each in transfers.uploads_of(access)],
        "previews": access.matter.previews.all() if access.administers else [],
        "limits": {"files": transfers.MAX_FILES, "gigabytes": transfers.MAX_BYTES >> 30, "days": ABANDONED_DAYS},
    }
    return render(request, "ingest/loads.html", context)


@matter_page(Role.ADMIN)
@require_POST
def discard_upload(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    transfers.discard_upload(get_object_or_404(transfers.uploads_of(access), name=name))
    return redirect("loads", access.matter.slug)


@matter_page(Role.ADMIN)
def server_folder(request: HttpRequest, access: Access) -> HttpResponse:
    if not settings.LOAD_ROOT:
        return render(request, "ingest/server.html")
    form, listing = OptionsForm(posted(request)), list_folder(request.GET.get("path", ""))
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(_start(access, paths=request.POST.getlist("paths") or [listing.path], **form.cleaned_data))
    names = listing.path.split("/") if listing.path else []
    context = {
        "form": form,
        "listing": listing,
        "crumbs": [(name, "/".join(names[:depth])) for depth, name in enumerate(names, 1)],
        "ticked": request.POST.getlist("paths"),
    }
    return render(request, "ingest/server.html", context)


@matter_page(Role.SUPERVISOR)
def load(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    load = _load(access, pk)
    withdrawal = getattr(load, "withdrawal", None)
    context = {
        "load": load,
        "job": load.job,
        "order": Order.of(load.job),
        "page": page_of(request, load.problems.select_related("document__matter")),
        "withdrawal": withdrawal,
        "withdrawn": withdrawal and withdrawal.job.state == "done",
        "tables": [_table(load, "custodian", "Custodian"), _table(load, "kind", "Type")],
        "others": [(tallies.heading(name), n, NOTES.get(name, "")) for name in RARER if (n := getattr(load, name))],
        "still_unreadable": Selection(load=load.pk).documents(access.matter).count(),
        "still_set_aside": Selection(set_aside=True, load=load.pk).documents(access.matter).count(),
    }
    return render(request, "ingest/load.html", context)


@matter_page(Role.SUPERVISOR)
def report_file(request: HttpRequest, access: Access, pk: int) -> HttpResponseBase:
    return download_report(access, _load(access, pk))


@matter_page(Role.ADMIN)
@require_POST
def withdraw(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    return redirect(withdraw_load(_load(access, pk), actor=access.user).load)


def _load(access: Access, pk: int) -> Load:
    return get_object_or_404(access.matter.loads.select_related("job__created_by", "withdrawal__job"), pk=pk)


def _start(access: Access, **asked: Any) -> str:
    """Where to go next: to the load's report, or first to the preview of its table."""
    with ordering(access.matter, **asked) as order:
        if not needs_preview(order, access.matter):
            return start_load(access.matter, order, actor=access.user).get_absolute_url()
        return open_preview(access.matter, order, access.user).get_absolute_url()


def _table(load: Load, by: tallies.By, heading: str) -> dict[str, Any]:
    """Columns that are empty throughout are left out."""
    lines, total = tallies.lines_of(load, by), tallies.total_of(load)
    empty = [name for name in (*RARER, "attachments") if not total.counts[name]]
    counts = [name for name in ("files", *Load.OUTCOMES, "attachments") if name not in empty]
    rows = [(line, [*(line.counts[name] for name in counts), line.documents_out]) for line in lines[:LINES_SHOWN]]
    return {
        "heading": heading,
        "columns": [*map(tallies.heading, counts), "Documents out"],
        "rows": rows,
        "more": len(lines) - len(rows),
        "total": [*(total.counts[name] for name in counts), total.documents_out],
    }
