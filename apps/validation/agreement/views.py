from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.matters.access import Access, matter_page
from apps.matters.core.rounding import counted
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.modeling.models import Review
from apps.modeling.reviews import access_review
from apps.queues.side_queues import close_queue
from apps.validation.agreement import comparisons, forms, rechecks, scoring, second_reviews
from apps.validation.agreement.coders import FIRST, IN_FORCE, MODEL, Coder, coders_of, rechecks_of
from apps.validation.agreement.downloads import download
from apps.validation.agreement.imports import StillReading
from apps.validation.agreement.overturns import overturns_of
from apps.validation.agreement.progress import listed_rechecks, progress_of
from apps.validation.agreement.teams import delete_team, save_team
from apps.validation.models import Recheck

PAIRS = ("first", "second", "third", "fourth")


@matter_page(Role.SUPERVISOR)
def agreement(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    second_reviews.top_up_shares(review)
    page = page_of(request, listed_rechecks(review))
    return _page(request, review, "queues", {"page": page, "rechecks": progress_of(review, page)})


@matter_page(Role.SUPERVISOR)
def comparison(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    coders = coders_of(review)
    first, second, third, fourth = (request.GET.get(name, "") for name in PAIRS)
    keys = dict(zip(PAIRS, (first or FIRST, second or _likeliest_second(coders), third, fourth), strict=True))
    context: dict[str, Any] = {**keys, "groups": forms.grouped(coders), "query": urlencode(keys)}
    try:
        found = comparisons.compare(review, access.user, first=keys["first"], second=keys["second"], coders=coders)
        other = comparisons.other_pair(review, access.user, third=third, fourth=fourth, coders=coders)
    except StillReading as reading:
        context["job"] = reading.job
    except Refusal as refusal:
        context |= {"refusal": refusal, "not_scored": isinstance(refusal, scoring.NotScored)}
    else:
        page = page_of(request, found.disagreements)
        numbers = found.paired.numbers[found.disagreements]
        seconds = [coder.pk for coder in (found.first, found.second) if coder.kind == "second"]
        context |= {
            "comparison": found,
            "other": other,
            "difference": comparisons.contrast(found, other),
            "page": page,
            "disagreements": list(comparisons.disagreements_at(found, found.disagreements[_span(page)])),
            "open": len(rechecks.to_adjudicate(review, numbers)),
            "unfinished": [p for p in progress_of(review, listed_rechecks(review).filter(pk__in=seconds)) if p.left],
            "scoring": MODEL in keys.values() and scoring.finished_scoring(review),
            "in_force": IN_FORCE in keys.values(),
        }
    return _page(request, review, "comparison", context)


@matter_page(Role.SUPERVISOR)
def overturns(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    lines, everyone = overturns_of(review)
    return _page(request, review, "overturns", {"page": page_of(request, lines), "everyone": everyone})


@matter_page(Role.SUPERVISOR)
def doubts(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    if request.method == "POST":
        scoring.start_scoring(review, actor=access.user)
        return redirect(request.path)
    context: dict[str, Any] = {"job": scoring.latest_scoring(review)}
    try:
        found = rechecks.doubts_of(review, access.user)
    except scoring.NotScored:
        return _page(request, review, "doubts", context)
    page = page_of(request, found.numbers)
    context |= {"page": page, "doubts": list(rechecks.doubts_at(review, found, _span(page)))}
    return _page(request, review, "doubts", context | {"scoring": scoring.finished_scoring(review)})


@matter_page(Role.SUPERVISOR)
def table(request: HttpRequest, access: Access, pk: int, name: str) -> HttpResponseBase:
    return download(access_review(access, pk), access.user, name, request.GET)


def sending(form_class: type[forms.SendingForm], send: Callable[..., Recheck], heading: str, lead: str) -> Any:
    """The page of a form that opens a queue."""

    @matter_page(Role.SUPERVISOR)
    def page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
        review = access_review(access, pk)
        form = form_class(posted(request), review, initial=request.GET.dict())
        if form.is_valid():
            with refusals_shown_on(form):
                queue = send(review, **form.cleaned_data, actor=access.user).queue
                count = len(queue.drawn)
                messages.success(request, f"{queue.name} is open, with {counted(count, 'document')}.")
                return redirect(_home(review))
        context = {"heading": heading, "lead": lead, "form": form, "action": "Send", "back": _home(review)}
        return render(request, "form_page.html", context)

    return page


BLIND = "The second reader sees no earlier decision and changes none. Nobody is sent a document that they have coded."
SECOND_LEVEL = "They are read again at second level, and the new decisions take the place of the old."
send_sample = sending(forms.SampleForm, second_reviews.send_sample, "Send a sample for second review", BLIND)
send_share = sending(forms.ShareForm, second_reviews.send_share, "Send a share of documents as they are coded", BLIND)
requeue = sending(forms.RequeueForm, rechecks.requeue, "Re-queue a reviewer's decisions", SECOND_LEVEL)
queue_doubts = sending(forms.DoubtsForm, rechecks.queue_doubts, "Queue the most doubted decisions", SECOND_LEVEL)
adjudicate = sending(
    forms.AdjudicationForm,
    rechecks.adjudicate,
    "Send disagreements to adjudication",
    "The adjudicator's decisions take the place of all others.",
)


@matter_page(Role.SUPERVISOR)
@require_POST
def close(request: HttpRequest, access: Access, pk: int, recheck: int) -> HttpResponse:
    review = access_review(access, pk)
    close_queue(get_object_or_404(rechecks_of(review), pk=recheck).queue, actor=access.user)
    return redirect(_home(review))


@matter_page(Role.SUPERVISOR)
def teams(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "agreement/teams.html", {"teams": access.matter.teams.prefetch_related("members")})


@matter_page(Role.SUPERVISOR)
def team(request: HttpRequest, access: Access, pk: int | None = None) -> HttpResponse:
    found = None if pk is None else get_object_or_404(access.matter.teams, pk=pk)
    form, back = forms.TeamForm(posted(request), access.matter, found), reverse("teams", args=[access.matter.slug])
    if found and "delete" in request.POST:
        delete_team(found, actor=access.user)
        return redirect(back)
    if form.is_valid():
        with refusals_shown_on(form):
            save_team(access.matter, found, **form.cleaned_data, actor=access.user)
            return redirect(back)
    return render(request, "agreement/team.html", {"heading": found or "New team", "form": form, "back": back})


def _likeliest_second(coders: list[Coder]) -> str:
    return next((coder.key for coder in coders if coder.kind == "second"), MODEL)


def _span(page: Any) -> slice:
    return slice(max(page.start_index() - 1, 0), page.end_index())


def _home(review: Review) -> str:
    return reverse("agreement", args=[review.matter.slug, review.pk])


def _page(request: HttpRequest, review: Review, part: str, context: dict[str, Any]) -> HttpResponse:
    return render(request, f"agreement/{part}.html", {"review": review, "part": part, **context})
