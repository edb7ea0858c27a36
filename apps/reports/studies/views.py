from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from apps.matters.access import Access, matter_page
from apps.matters.core.rounding import about
from apps.matters.models import Role
from apps.matters.pages import page_of, refusals_shown_on
from apps.modeling.models import Review
from apps.modeling.reviews import access_review
from apps.reports.studies.forms import StudyForm
from apps.reports.studies.planning import access_study, cancel_study, plan_study, start_study
from apps.reports.studies.results import Results

UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1))
SLOW_SECONDS = 3600


def card(request: HttpRequest, access: Access, review: Review) -> str:
    context = {"review": review, "studies": review.studies.select_related("job")[:3]}
    return render_to_string("studies/card.html", context, request)


@matter_page(Role.SUPERVISOR)
def studies(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    page = page_of(request, review.studies.select_related("job"))
    return render(request, "studies/studies.html", {"review": review, "page": page})


@matter_page(Role.SUPERVISOR)
def new_study(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    form = StudyForm(request, review)
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(plan_study(review, **form.cleaned_data, actor=access.user))
    return render(request, "studies/new.html", {"review": review, "form": form})


@matter_page(Role.SUPERVISOR)
def study(request: HttpRequest, access: Access, pk: int, study: int) -> HttpResponse:
    shown = access_study(access, pk, study)
    results, whole = Results(shown), "whole" in request.GET
    context: dict[str, object] = {"review": shown.review, "study": shown, "job": shown.job}
    context |= {"results": results, "whole": whole}
    if results.rows:
        context["chart"] = results.chart(whole=whole)
    context |= {"time": _in_words(*results.seconds_left), "slow": results.seconds_left[1] > SLOW_SECONDS}
    context["times"] = [(each.label, _in_words(*shown.seconds[each.key])) for each in results.methods if each.learner]
    return render(request, "studies/study.html", context)


@matter_page(Role.SUPERVISOR)
@require_POST
def start(request: HttpRequest, access: Access, pk: int, study: int) -> HttpResponse:
    start_study(shown := access_study(access, pk, study), actor=access.user)
    return redirect(shown)


@matter_page(Role.SUPERVISOR)
@require_POST
def cancel(request: HttpRequest, access: Access, pk: int, study: int) -> HttpResponse:
    cancel_study(shown := access_study(access, pk, study), actor=access.user)
    return redirect(shown)


def _in_words(least: float, most: float) -> str:
    if most < 2:
        return "under 2 seconds"
    unit, seconds = next(each for each in UNITS if most >= 2 * each[1])
    low, high = (about(round(end / seconds)) for end in (least, most))
    if low == "0":
        return f"up to {high} {unit}"
    return f"about {high} {unit}" if low == high else f"{low} to {high} {unit}"
