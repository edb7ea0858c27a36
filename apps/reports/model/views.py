from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.documents.viewing import access_document
from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.modeling.cards import cards_of
from apps.modeling.core.learners import LEARNERS
from apps.modeling.models import Review, Round
from apps.modeling.ranking import newest_round
from apps.modeling.reviews import access_review
from apps.reports.model.explaining import explain
from apps.reports.model.inquiries import Kind, answer_for, check_rounds, inquire, newest_inquiry
from apps.reports.model.models import Inquiry
from apps.reports.model.terms import Data, newest_terms

LAST_ROUND = 2**31 - 1


class CompareForm(forms.Form):
    first = forms.IntegerField(min_value=0, max_value=LAST_ROUND)
    second = forms.IntegerField(min_value=0, max_value=LAST_ROUND)


@matter_page(Role.SUPERVISOR)
def model(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    context: Data = {"review": review, "cards": cards_of(request, access, review)}
    if round_ := newest_round(review):
        checked = review.inquiries.filter(kind=Kind.FIT).select_related("job").order_by("pk").last()
        context |= {"round": round_, "learner": _learner(round_), "fit": _state(access, checked)}
        try:
            context["terms"] = newest_terms(round_)
        except Refusal as refusal:
            context["trouble"] = str(refusal)
    return render(request, "model/model.html", context)


@matter_page(Role.SUPERVISOR)
def find_document(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review, typed = access_review(access, pk), request.GET.get("id", "").strip()
    try:
        document = access_document(access, identifier=typed)
    except Http404:
        messages.error(request, f"No document has the id {typed[:255]!r}.")
        return redirect("model", access.matter.slug, review.pk)
    return redirect("model-explanation", access.matter.slug, review.pk, document.number)


@matter_page(Role.SUPERVISOR)
def explanation(request: HttpRequest, access: Access, pk: int, number: int) -> HttpResponse:
    review, document = access_review(access, pk), access_document(access, number=number)
    context: Data = {"review": review, "document": document}
    try:
        context["why"] = explain(access, review, document)
    except Refusal as refusal:
        context["trouble"] = str(refusal)
    return render(request, "model/explanation.html", context)


@matter_page(Role.SUPERVISOR)
def rounds(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    newest = review.rounds.order_by("-number").values_list("number", flat=True).first()
    form = CompareForm(posted(request), initial={"first": max((newest or 0) - 1, 0), "second": newest})
    if form.is_valid():
        with refusals_shown_on(form):
            pair = form.cleaned_data["first"], form.cleaned_data["second"]
            asked = newest_inquiry(review, Kind.COMPARISON, *pair)
            if not (asked and asked.answer):
                inquire(review, Kind.COMPARISON, *pair, actor=access.user)
            return redirect("model-comparison", access.matter.slug, review.pk, *pair)
    return render(request, "model/rounds.html", {"review": review, "form": form, **_listed(request, review, newest)})


@matter_page(Role.SUPERVISOR)
def one_round(request: HttpRequest, access: Access, pk: int, number: int) -> HttpResponse:
    review = access_review(access, pk)
    round_ = get_object_or_404(review.rounds.defer("head", "manifest"), number=number)
    if request.method == "POST":
        inquire(review, Kind.FIT if "fit" in request.POST else Kind.REPLAY, number, actor=access.user)
        return redirect(request.path)
    states = {kind.value: _state(access, newest_inquiry(review, kind, number)) for kind in (Kind.REPLAY, Kind.FIT)}
    context = {"review": review, "round": round_, "learner": _learner(round_), "settings": round_.settings.items()}
    return render(request, "model/round.html", context | states)


@matter_page(Role.SUPERVISOR)
def comparison(request: HttpRequest, access: Access, pk: int, number: int, other: int) -> HttpResponse:
    review = access_review(access, pk)
    try:
        check_rounds(review, number, other)
    except Refusal as refusal:
        raise Http404 from refusal
    state = _state(access, newest_inquiry(review, Kind.COMPARISON, number, other))
    return render(request, "model/comparison.html", {"review": review, "first": number, "second": other, **state})


def _listed(request: HttpRequest, review: Review, newest: int | None) -> Data:
    # Rounds are numbered without gaps, so a page is a range, however many there are.
    page = page_of(request, range(-1 if newest is None else newest, -1, -1))
    listed = review.rounds.filter(number__in=list(page)).defer("head", "manifest").order_by("-number")
    replays = review.inquiries.filter(kind=Kind.REPLAY, round__in=list(page), answer__isnull=False).order_by("pk")
    same = {number: verdicts[0]["same"] for number, verdicts in replays.values_list("round", "answer__replays")}
    return {"page": page, "rows": [(each, _learner(each), same.get(each.number)) for each in listed]}


def _learner(round_: Round) -> str:
    name = round_.settings["learner"]
    return LEARNERS[name].label if name in LEARNERS else name


def _state(access: Access, inquiry: Inquiry | None) -> Data:
    return {"job": inquiry.job, "round": inquiry.round, "answer": answer_for(access, inquiry)} if inquiry else {}
