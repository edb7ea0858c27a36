from django.contrib import messages
from django.db.models import Count, Q
from django.forms import Form
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.productions.checks.keeping import obstacles_in
from apps.productions.clawback import listing, recalling, sequestering
from apps.productions.clawback.downloads import download_correction
from apps.productions.clawback.families import holders_among
from apps.productions.clawback.forms import ClawbackForm, SequestrationForm
from apps.productions.clawback.notices import download_notice
from apps.productions.clawback.records import CLAIMED
from apps.productions.clawback.replacing import make_replacements
from apps.productions.models import Clawback, Relation, Sequestration
from apps.productions.privilege.claims import privilege_fields

MOST_CHOICES = 900  # A form takes 1,000 fields.


@matter_page(Role.SUPERVISOR)
def clawbacks(request: HttpRequest, access: Access) -> HttpResponse:
    claimed, sealed = Q(documents__treatment__in=CLAIMED), Q(documents__restored_at=None)
    ours = access.matter.clawbacks.filter(cancelled_at=None).annotate(claimed=Count("documents", filter=claimed))
    theirs = access.matter.sequestrations.filter(cancelled_at=None).defer("offered")
    context = {
        "ours": ours.order_by("-number").prefetch_related("corrections__volume"),
        "theirs": theirs.annotate(sealed=Count("documents", filter=sealed), ever=Count("documents")).order_by(
            "-number"
        ),
    }
    return render(request, "clawback/clawbacks.html", context)


@matter_page(Role.SUPERVISOR)
def new_clawback(request: HttpRequest, access: Access) -> HttpResponse:
    form = ClawbackForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(recalling.begin_clawback(access.matter, **form.cleaned_data, actor=access.user))
    lead = "Every volume and guest release is searched for their duplicates and for messages that quote them."
    return _form_page(request, access, form, "Claw back our documents", lead)


@matter_page(Role.SUPERVISOR)
def clawback(request: HttpRequest, access: Access, clawback: int) -> HttpResponse:
    shown, trouble = recalling.access_clawback(access.matter, clawback), ""
    if request.method == "POST":
        try:
            _change_clawback(request, access, shown)
            return redirect(shown)
        except Refusal as refusal:
            shown, trouble = recalling.access_clawback(access.matter, clawback), str(refusal)
    lines, basis = listing.clawback_lines(shown), privilege_fields(access.matter).basis
    usual = {Relation.NAMED: "withhold", Relation.DUPLICATE: "withhold", Relation.PARENT: "leave"}
    obstacles = obstacles_in(shown.findings)
    context = {
        "clawback": shown,
        "trouble": trouble,
        "choices": [
            (line, request.POST.get(f"treatment-{line.number}", usual.get(line.relation)))
            for line in lines[:MOST_CHOICES]
        ],
        "unlisted": max(len(lines) - MOST_CHOICES, 0),
        "bases": [] if basis.retired else [(each, each in request.POST.getlist("basis")) for each in basis.choices],
        "page": page_of(request, sorted(lines, key=lambda line: not line.unredacted)),
        "unredacted": sum(line.unredacted for line in lines),
        "deliveries": listing.deliveries_of(shown),
        "obstacles": obstacles,
        "overridable": all(each.finding.overridable for each in obstacles),
    }
    return render(request, "clawback/clawback.html", context)


@matter_page(Role.SUPERVISOR)
def notice(request: HttpRequest, access: Access, clawback: int) -> HttpResponseBase:
    return download_notice(recalling.access_clawback(access.matter, clawback), actor=access.user)


@matter_page(Role.SUPERVISOR)
def correction(request: HttpRequest, access: Access, clawback: int, volume: str, whole: bool) -> HttpResponseBase:
    return download_correction(
        recalling.access_clawback(access.matter, clawback), volume, whole=whole, actor=access.user
    )


@matter_page(Role.SUPERVISOR)
def new_sequestration(request: HttpRequest, access: Access) -> HttpResponse:
    form = SequestrationForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(sequestering.begin_sequestration(access.matter, **form.cleaned_data, actor=access.user))
    lead = "The whole matter is searched for their duplicates and for messages that quote them."
    return _form_page(request, access, form, "Sequester their documents", lead)


@matter_page(Role.SUPERVISOR)
def sequestration(request: HttpRequest, access: Access, sequestration: int) -> HttpResponse:
    shown = sequestering.access_sequestration(access.matter, sequestration)
    if request.method == "POST":
        _change_sequestration(request, access, shown)
        return redirect(shown)
    context = {
        "sequestration": shown,
        "lines": listing.offered_lines(shown),
        "page": page_of(request, shown.documents.defer("content")),
        "still": shown.documents.filter(restored_at=None).count(),
        "holders": holders_among(access.matter),
        "seeds": listing.copied_as_seeds(shown),
        "certified": access.matter.reviews.filter(closed_at=None, certificates__isnull=False).distinct(),
    }
    return render(request, "clawback/sequestration.html", context)


def _change_clawback(request: HttpRequest, access: Access, clawback: Clawback) -> None:
    given = request.POST
    match given.get("do"):
        case "confirm":
            numbers = clawback.documents.values_list("number", flat=True)
            treatments = {number: given.get(f"treatment-{number}", "") for number in numbers}
            others, basis = given.get("others", ""), given.getlist("basis")
            recalling.confirm_clawback(clawback, treatments, others=others, basis=basis, actor=access.user)
            messages.success(request, "The old downloads are blocked, and guests can no longer see these documents.")
        case "cancel":
            recalling.cancel_clawback(clawback, actor=access.user)
        case "replace":
            make_replacements(clawback, override=given.get("reason", ""), actor=access.user)


def _change_sequestration(request: HttpRequest, access: Access, sequestration: Sequestration) -> None:
    ticked = {int(each) for each in request.POST.getlist("number") if each.isdecimal() and len(each) < 10}
    match request.POST.get("do"):
        case "confirm":
            sequestering.confirm_sequestration(sequestration, spared=ticked, actor=access.user)
        case "cancel":
            sequestering.cancel_sequestration(sequestration, actor=access.user)
        case "restore" | "restore-all" as action:
            numbers, ruling = ticked if action == "restore" else None, request.POST.get("ruling", "")
            sequestering.restore_documents(sequestration, numbers=numbers, ruling=ruling, actor=access.user)
            messages.success(request, "They are back, with their coding and notes.")


def _form_page(request: HttpRequest, access: Access, form: Form, heading: str, lead: str) -> HttpResponse:
    context = {"heading": heading, "lead": f"{lead} Nothing changes until you confirm the list.", "form": form}
    context |= {"action": "Find them", "back": reverse("clawbacks", args=[access.matter.slug])}
    return render(request, "form_page.html", context)
