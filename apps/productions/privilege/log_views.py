from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from pyroaring import BitMap

from apps.matters.access import Access, back, matter_page
from apps.matters.core.rounding import counted
from apps.matters.models import Job, Role
from apps.matters.pages import page_of
from apps.productions.privilege.log import logged_claims
from apps.productions.privilege.log_editing import approve_subjects, describe, digest_of, withdraw_subjects
from apps.productions.privilege.log_export import access_export, download_export, export_log, found_in_log
from apps.productions.privilege.log_lines import LEGEND, Drafter
from apps.productions.privilege.reconciling import export_reconciliation, reconciliation_for
from apps.productions.privilege.screen import screen_state
from apps.search.searching import BadQuery


@matter_page(Role.SUPERVISOR)
def log(request: HttpRequest, access: Access) -> HttpResponse:
    claims, query, mistake = logged_claims(access.matter), request.GET.get("q", ""), None
    try:
        numbers = found_in_log(access, claims, query)
    except BadQuery as error:
        numbers, mistake = BitMap(), error
    page, state = page_of(request, numbers), screen_state(access.matter)
    lines, unconfirmed = Drafter(access.matter, claims).lines(list(page)), claims.any - state.cleared
    rows = [(line, digest_of(line.own_subject), line.document.number in unconfirmed) for line in lines]
    context = {"claims": claims, "page": page, "rows": rows, "query": query, "mistake": mistake, "legend": LEGEND}
    return render(request, "privilege/log.html", context | {"unconfirmed": len(unconfirmed), "state": state})


@matter_page(Role.SUPERVISOR)
@require_POST
def edit(request: HttpRequest, access: Access) -> HttpResponse:
    """`one` names the single entry whose own button was pressed."""
    matter, said, action = access.matter, request.POST, request.POST.get("action")
    picked = said.getlist("one") or said.getlist("pick")
    numbers = BitMap(int(number) for number in picked if number.isdecimal() and len(number) < 10)
    if action == "describe-all":
        numbers = found_in_log(access, logged_claims(matter), said.get("q", ""))
    if action == "approve":
        seen = {number: said.get(f"subject-{number}", "") for number in numbers}
        messages.success(request, f"{counted(approve_subjects(matter, seen, actor=access.user), 'subject')} approved.")
    elif action == "withdraw":
        withdraw_subjects(matter, numbers, actor=access.user)
        messages.success(request, "Their subjects are out of the log.")
    else:
        name = f"description-{picked[0]}" if "one" in said else "description"
        describe(matter, numbers, said.get(name, ""), actor=access.user)
        messages.success(request, f"{counted(len(numbers), 'description')} saved.")
    return back(request, access)


@matter_page(Role.SUPERVISOR)
@require_POST
def export(request: HttpRequest, access: Access) -> HttpResponseBase:
    made = export_log(access, query=request.POST.get("q", ""))
    return redirect("exported-privilege-log", access.matter.slug, made.pk) if isinstance(made, Job) else made


@matter_page(Role.SUPERVISOR)
def exported(request: HttpRequest, access: Access, pk: int) -> HttpResponseBase:
    job = access_export(access, pk)
    if request.method == "POST":
        return download_export(access, job)
    return render(request, "privilege/exported.html", {"job": job})


@matter_page(Role.SUPERVISOR)
def reconciliation(request: HttpRequest, access: Access) -> HttpResponseBase:
    if request.method == "POST":
        return export_reconciliation(access)
    found = reconciliation_for(access)
    return render(request, "privilege/reconciliation.html", {"found": found, "page": page_of(request, found)})
