from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.productions.core.columns import COLUMNS
from apps.productions.core.specification import IMAGE_FORMATS, Specification
from apps.productions.models import ProductionCheck, Volume
from apps.productions.privilege.claims import privilege_fields
from apps.productions.privilege.screen import screen_caveats
from apps.productions.volumes import asking, presenting
from apps.productions.volumes.downloads import download_overlay, download_volume
from apps.productions.volumes.finding import FORMS
from apps.productions.volumes.forms import FinalisingForm, ProductionForm, SpecificationForm
from apps.productions.volumes.late_claims import rechecks_of
from apps.productions.volumes.outstanding import REASONS, download_outstanding, outstanding_for
from apps.productions.volumes.records import WRITTEN
from apps.productions.volumes.specifications import delete_specification, save_specification
from apps.productions.volumes.staging import discard_volume
from apps.search.core import ranges
from apps.search.core.nodes import field_prefix
from apps.search.listing.addresses import request_in, whole_number


@matter_page(Role.SUPERVISOR)
def productions(request: HttpRequest, access: Access) -> HttpResponse:
    matter = access.matter
    page = page_of(request, matter.volumes.select_related("job").order_by("-pk"))
    context = {
        "page": page,
        "volumes": [(each, sum(form["count"] for form in presenting.forms_of(each))) for each in page],
        "checks": matter.production_checks.filter(volume=None).defer("causes").select_related("job", "created_by"),
    }
    return render(request, "productions/productions.html", context)


@matter_page(Role.SUPERVISOR)
def new_production(request: HttpRequest, access: Access) -> HttpResponse:
    matter = access.matter
    query = request_in(matter, request.GET).q or f"{field_prefix(privilege_fields(matter).responsive.name)}yes"
    form = ProductionForm(posted(request), matter, query)
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(asking.ask_for_production(matter, **form.choices, actor=access.user))
    lead = "The check comes first. No Bates number is issued until you stage the volume."
    return _form_page(request, access, form, heading="New production", lead=lead, action="Check")


@matter_page(Role.SUPERVISOR)
def check(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    asked = presenting.access_check(access, pk)
    if request.method == "POST":
        return _act(request, access, asked)
    if asked.volume:
        return redirect("volume", access.matter.slug, asked.volume.pk)
    return _check_page(request, access, asked)


@matter_page(Role.SUPERVISOR)
def findings(request: HttpRequest, access: Access, pk: int, ending: str) -> HttpResponseBase:
    return asking.download_findings(access, presenting.access_check(access, pk), ending)


@matter_page(Role.SUPERVISOR)
def volume(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    return _volume_page(request, access, presenting.access_volume(access, pk))


@matter_page(Role.SUPERVISOR)
def preview(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    shown, typed = presenting.access_volume(access, pk), request.GET.get("at", "").strip()
    first = counter = shown.first or 0
    if typed:
        number, begin = ranges.serial(typed)[1], ranges.serial(shown.bates(first))[1]
        counter = number if typed.isdecimal() else number - begin + first
    if shown.state in WRITTEN and not 0 <= counter - first < shown.pages:
        messages.error(request, f"{shown} has the pages {shown.bates_range}.")
        counter = first
    row = presenting.row_at(access, shown, counter)
    before = shown.documents.filter(first__lt=row.first).order_by("-first").values_list("first", flat=True).first()
    redacted = shown.documents.filter(form="redacted", first__gt=counter).order_by("first")
    last = first + shown.pages - 1
    steps = {
        "Previous document": before,
        "Previous page": counter - 1 if counter > first else None,
        "Next page": counter + 1 if counter < last else None,
        "Next document": row.last + 1 if row.last < last else None,
        "Next redacted": redacted.values_list("first", flat=True).first(),
    }
    context = {
        "volume": shown,
        "counter": counter,
        "bates": shown.bates(counter),
        "place": counter - row.first + 1,
        "row": presenting.rows_shown(access, shown, [row])[0],
        "text": presenting.produced_text(shown, row),
        "steps": steps,
    }
    return render(request, "productions/preview.html", context)


@matter_page(Role.SUPERVISOR)
def page_picture(request: HttpRequest, access: Access, pk: int, counter: int) -> HttpResponse:
    return presenting.page_picture(access, presenting.access_volume(access, pk), counter)


@matter_page(Role.SUPERVISOR)
def finalise(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    shown = presenting.access_volume(access, pk)
    earlier = access.matter.volumes.filter(state=Volume.State.FINAL).last()
    initial = {"recipient": earlier and earlier.recipient, "produced_on": timezone.localdate()}
    form, back = FinalisingForm(posted(request), initial=initial), reverse("volume", args=[access.matter.slug, pk])
    if form.is_valid():
        with refusals_shown_on(form):
            recipient, day = form.cleaned_data["recipient"], form.cleaned_data["produced_on"]
            asking.start_finalising(shown, recipient=recipient, produced_on=day, actor=access.user)
            return redirect(back)
    lead = f"{shown.bates_range}. It is checked once more first, against the coding as it stands now."
    return _form_page(request, access, form, heading=f"Finalise {shown}", lead=lead, action="Finalise", back=back)


@matter_page(Role.SUPERVISOR)
@require_POST
def discard(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    discard_volume(shown := presenting.access_volume(access, pk), actor=access.user)
    messages.success(request, f"{shown} was discarded. Its documents can be produced again.")
    return redirect("productions", access.matter.slug)


@matter_page(Role.SUPERVISOR)
@require_POST
def download(request: HttpRequest, access: Access, pk: int) -> HttpResponseBase:
    return download_volume(access, presenting.access_volume(access, pk), request.POST.get("path", ""))


@matter_page(Role.SUPERVISOR)
def specifications(request: HttpRequest, access: Access) -> HttpResponse:
    saved = [(each, IMAGE_FORMATS[each.agreed.image_format]) for each in access.matter.specifications.all()]
    return render(request, "productions/specifications.html", {"specifications": saved})


@matter_page(Role.SUPERVISOR)
def specification(request: HttpRequest, access: Access, pk: int | None = None) -> HttpResponse:
    matter = access.matter
    saved = None if pk is None else get_object_or_404(matter.specifications, pk=pk)
    if saved and "delete" in request.POST:
        delete_specification(saved, actor=access.user)
        return redirect("specifications", matter.slug)
    form = SpecificationForm(posted(request), matter, saved)
    if form.is_valid():
        with refusals_shown_on(form):
            save_specification(matter, form.cleaned_data["name"], form.agreed, actor=access.user, replacing=saved)
            return redirect("specifications", matter.slug)
    context = {"form": form, "heading": saved or "New specification", "columns": COLUMNS}
    context |= {"back": reverse("specifications", args=[matter.slug]), "lead": "A change touches no existing volume."}
    return render(request, "productions/specification.html", context)


@matter_page(Role.SUPERVISOR)
def overlays(request: HttpRequest, access: Access) -> HttpResponse:
    matter = access.matter
    if request.method == "POST":
        asking.start_overlay(matter, actor=access.user)
        return redirect("overlays", matter.slug)
    context = {
        "page": page_of(request, matter.overlays.select_related("created_by").order_by("-pk")),
        "job": matter.jobs.filter(kind=asking.OVERLAY_JOB).last(),
    }
    return render(request, "productions/overlays.html", context)


@matter_page(Role.SUPERVISOR)
def overlay(request: HttpRequest, access: Access, pk: int) -> HttpResponseBase:
    return download_overlay(access, get_object_or_404(access.matter.overlays, pk=pk))


@matter_page(Role.SUPERVISOR)
def outstanding(request: HttpRequest, access: Access) -> HttpResponse:
    parts = [(name, REASONS[name], len(numbers)) for name, numbers in outstanding_for(access).items() if numbers]
    return render(request, "productions/outstanding.html", {"parts": parts, "total": sum(part[2] for part in parts)})


@matter_page(Role.SUPERVISOR)
def outstanding_table(request: HttpRequest, access: Access, ending: str) -> HttpResponseBase:
    return download_outstanding(access, ending)


def _act(request: HttpRequest, access: Access, asked: ProductionCheck) -> HttpResponse:
    match request.POST.get("action"):
        case "stage":
            asking.start_staging(asked, actor=access.user)
        case "again":
            asking.check_again(asked, actor=access.user)
        case "abandon":
            asking.abandon(asked, actor=access.user)
            return redirect("productions", access.matter.slug)
        case "override":
            rules, reason = request.POST.getlist("rules"), request.POST.get("reason", "")
            try:
                asking.override(asked, rules, reason, seen=whole_number(request.POST, "seen"), actor=access.user)
            except Refusal as refusal:
                messages.error(request, str(refusal))
                if asked.volume:
                    return _volume_page(request, access, asked.volume)
                return _check_page(request, access, asked)
    return redirect(asked)


def _check_page(request: HttpRequest, access: Access, asked: ProductionCheck) -> HttpResponse:
    forms = presenting.counted(FORMS, asked.sets)
    context = _of_check(request, access, asked) | {
        "forms": forms,
        "total": sum(form["count"] for form in forms),
        "remarks": [each for each in presenting.counted(presenting.REMARKS, asked.sets) if each["count"]],
        "format": IMAGE_FORMATS[Specification.from_json(asked.specification).image_format],
        "overrides": presenting.overrides_shown(access.matter, asked.subject),
    }
    return render(request, "productions/check.html", context)


def _volume_page(request: HttpRequest, access: Access, shown: Volume) -> HttpResponse:
    only = request.GET.get("only", "")
    page = page_of(request, presenting.rows_in(shown, only))
    context = {
        "volume": shown,
        "is_written": shown.state in WRITTEN,
        "forms": presenting.forms_of(shown),
        "format": IMAGE_FORMATS[shown.agreed.image_format],
        "warnings": presenting.rows_in(shown, "warnings").count(),
        "caveats": screen_caveats(access.matter) if shown.state == Volume.State.STAGED else [],
        "only": only,
        "page": page,
        "rows": presenting.rows_shown(access, shown, page, only),
        "overrides": presenting.overrides_shown(access.matter, shown.subject),
        "recheck": None if shown.blocked_by else rechecks_of(shown).last(),
    }
    asked = access.matter.production_checks.defer("causes").filter(volume=shown).first()
    if asked and shown.state == Volume.State.STAGED:
        context |= _of_check(request, access, asked)
    return render(request, "productions/volume.html", context)


def _of_check(request: HttpRequest, access: Access, asked: ProductionCheck) -> dict[str, Any]:
    found = presenting.findings_shown(access, asked)
    return {
        "asked": asked,
        "findings": found,
        "can_override": any(finding["overridable"] for finding in found),
        "reason": request.POST.get("reason", ""),
    }


def _form_page(request: HttpRequest, access: Access, form: Any, **context: str) -> HttpResponse:
    back = reverse("productions", args=[access.matter.slug])
    return render(request, "form_page.html", {"form": form, "back": back, **context})
