from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from apps.documents.spreadsheets import table_response
from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.matters.pages import posted, refusals_shown_on
from apps.modeling.core.estimates import KEEPS_UP, PATIENCE, SLOW, in_words
from apps.modeling.core.learners import LEARNERS
from apps.modeling.learning.choosing import choices_of, choose_learner
from apps.modeling.models import Review
from apps.modeling.reviews import access_review


class LearnerForm(forms.Form):
    learner = forms.CharField(max_length=32, error_messages={"required": "Choose a learner."})
    accept_slow = forms.BooleanField(required=False)


@matter_page(Role.SUPERVISOR)
def learner(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    form = LearnerForm(posted(request), initial={"learner": review.learner})
    if form.is_valid():
        with refusals_shown_on(form):
            choose_learner(review, **form.cleaned_data, actor=access.user)
            messages.success(request, f"The learner is now: {LEARNERS[review.learner].label}.")
            return redirect("model", access.matter.slug, pk)
    choices = choices_of(review)
    context = {
        "review": review,
        "form": form,
        "choices": choices,
        "rows": [(each, in_words(each.now), in_words(each.later)) for each in choices.estimates],
        "any_slow": any(each.verdict == SLOW for each in choices.estimates),
        "patience": PATIENCE,
    }
    return render(request, "learning/learner.html", context)


@matter_page(Role.SUPERVISOR)
def estimates(request: HttpRequest, access: Access, pk: int) -> HttpResponseBase:
    choices = choices_of(access_review(access, pk))
    times = [
        f"Estimated seconds a round at {count} decisions" for count in (choices.decisions, choices.later_decisions)
    ]
    rows = [
        (
            each.learner.label,
            each.learner.name == choices.learner,
            round(each.now, 3),
            round(each.later, 3),
            each.verdict,
        )
        for each in choices.estimates
    ]
    return table_response("learners", [("Learner", "In force", *times, "Verdict"), *rows], "csv")


def card(request: HttpRequest, access: Access, review: Review) -> str:
    expected = choices_of(review).estimate_of(review.learner)
    settings, timings = review.rounds.order_by("-number").values_list("settings", "timings").first() or ({}, {})
    context = {
        "review": review,
        "learner": expected.learner,
        "serving": LEARNERS.get(settings.get("learner", "")),
        "took": in_words(sum(timings.values()) / 1000),
        "slow": expected.verdict != KEEPS_UP and in_words(expected.later),
    }
    return render_to_string("learning/card.html", context, request)
