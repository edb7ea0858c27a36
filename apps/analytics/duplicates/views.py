from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from apps.analytics.analyses import edition_of
from apps.analytics.duplicates import finding, inconsistencies, presenting, propagating
from apps.analytics.duplicates.building import NAME
from apps.coding.blindness import refuse_if_blind
from apps.coding.models import Field
from apps.documents.models import Document
from apps.documents.numbers import documents_numbered
from apps.documents.viewing import access_document
from apps.matters.access import Access, matter_page, require
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import page_of
from apps.matters.readings import record_view
from apps.search.bulk import applying
from apps.search.bulk.api import named_values
from apps.search.bulk.previewing import OBSTACLES
from apps.validation.agreement.recipients import ANYONE, possible_recipients

IN_PANEL, UNLIKE_SHOWN = 5, 20


@matter_page()
def groups(request: HttpRequest, access: Access) -> HttpResponse:
    require(not access.is_confined)
    kind = finding.TEXTUAL if request.GET.get("kind") == finding.TEXTUAL else finding.NEAR
    context: dict[str, object] = {"kind": kind, "edition": (edition := edition_of(access.matter, NAME))}
    context["threads"] = edition_of(access.matter, "threads")
    if edition:
        page = page_of(request, finding.largest_groups(finding.groups_of(access.matter, edition, kind)))
        context |= {"page": page, "groups": presenting.groups_named(access.matter, page.object_list)}
    return render(request, "duplicates/groups.html", context)


def panel(request: HttpRequest, access: Access, document: Document) -> str:
    if document.state:
        return ""
    twins = presenting.twins_of(access, document, IN_PANEL)
    mates = len(propagating.thread_mates(document)) if access.supervises else 0
    return render_to_string("duplicates/panel.html", {"document": document, "twins": twins, "mates": mates}, request)


@matter_page()
def difference(request: HttpRequest, access: Access, number: int, other: int) -> HttpResponse:
    left, right = access_document(access, number=number), access_document(access, number=other)
    for side in (left, right):
        record_view(access, side, "comparison")
    compared = presenting.comparison(left, right)
    percent = None if compared["likeness"] is None else presenting.percent(compared["likeness"])
    return render(request, "duplicates/difference.html", {**compared, "sides": [left, right], "percent": percent})


@matter_page(Role.SUPERVISOR)
def propagate(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    document, to = access_document(access, number=number), request.GET.get("to", propagating.DUPLICATES)
    if request.method == "POST":
        fields, unlike = request.POST.getlist("fields"), "unlike" in request.POST
        action = propagating.preview(access, document, to=to, fields=fields, unlike=unlike)
        return redirect("propagation", access.matter.slug, action.pk)
    refuse_if_blind(access, document)
    reach = propagating.reach_of(document, to)
    unlike_shown = documents_numbered(access.matter, sorted(reach.unlike)[:UNLIKE_SHOWN])
    context = {
        "document": document,
        "to": propagating.REACHES[to],
        "reach": reach,
        "analysis": "threads" if to == propagating.THREAD else NAME,
        "unlike": [(other, reach.unlike[other.number]) for other in unlike_shown],
        "values": propagating.decided_values(document).items(),
        "notes": list(access.matter.fields.filter(kind=Field.Kind.TEXT).values_list("name", flat=True)),
    }
    return render(request, "duplicates/propagate.html", context)


@matter_page(Role.SUPERVISOR)
def propagation(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    action = get_object_or_404(access.matter.bulk_actions.exclude(source=None), pk=pk)
    if request.method == "POST":
        applying.start(action, allow=set(request.POST.getlist("allow")) & set(OBSTACLES), actor=access.user)
    if action.job:
        return redirect(action)
    return render(request, "duplicates/propagation.html", {"action": action, "values": named_values(action).items()})


@matter_page(Role.SUPERVISOR)
def report(request: HttpRequest, access: Access) -> HttpResponse:
    matter, found = access.matter, inconsistencies.report_for(access.matter, access.user)
    table = found.table()
    context: dict[str, object] = {"table": table, "kinds": inconsistencies.KINDS.values()}
    chosen = next((conflicts for _, row in table for conflicts in row if len(conflicts)), None)
    if "field" in request.GET:
        chosen = found.of(inconsistencies.field_named(matter, request.GET["field"]), request.GET.get("kind", ""))
    if chosen:
        page = page_of(request, chosen)
        context |= {
            "chosen": chosen,
            "page": page,
            "groups": inconsistencies.described(chosen, list(page)),
            "reviews": sorted(matter.reviews.all(), key=lambda review: review.field_id != chosen.field.pk),
            "recipients": possible_recipients(matter),
        }
    return render(request, "duplicates/report.html", context)


@matter_page(Role.SUPERVISOR)
def download(request: HttpRequest, access: Access) -> HttpResponseBase:
    field, kind = request.GET.get("field", ""), request.GET.get("kind", "")
    return inconsistencies.download(
        access.matter, access.user, field=field, kind=kind, format=request.GET.get("as", "csv")
    )


@matter_page(Role.SUPERVISOR)
@require_POST
def queue(request: HttpRequest, access: Access) -> HttpResponse:
    sent = request.POST
    if not (review := next((r for r in access.matter.reviews.all() if str(r.pk) == sent.get("review")), None)):
        raise Refusal("Choose a review to hold the queue.")
    recheck = inconsistencies.queue_conflicts(
        review, field=sent.get("field", ""), kind=sent.get("kind", ""), to=sent.get("to", ANYONE), actor=access.user
    )
    messages.success(request, f"{recheck.queue.name} has {len(recheck.queue.drawn):,} to read at second level.")
    return redirect("agreement", access.matter.slug, review.pk)
