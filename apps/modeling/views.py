from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from apps.coding.blindness import blind_to
from apps.documents.models import Document
from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.matters.pages import posted, refusals_shown_on
from apps.modeling import forms
from apps.modeling.ranking import scores_of
from apps.modeling.reviews import (
    access_review,
    change_review,
    create_review,
    reviews_open_to,
    revise_request,
    settings_of,
)


@matter_page(Role.SUPERVISOR)
def new_review(request: HttpRequest, access: Access) -> HttpResponse:
    form = forms.NewReviewForm(posted(request), access.matter, initial={"scope": request.GET.get("scope")})
    if form.is_valid():
        with refusals_shown_on(form):
            review = create_review(access.matter, **form.cleaned_data, actor=access.user)
            return redirect("protocol", access.matter.slug, review.pk) if review.has_stages else redirect(review)
    context = {
        "heading": "Start a review",
        "form": form,
        "action": "Start the review",
        "back": access.matter.get_absolute_url(),
    }
    return render(request, "modeling/settings.html", context)


@matter_page(Role.SUPERVISOR)
def revise(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    current = review.request
    form = forms.ReviseForm(posted(request), initial={"request": current.text, "guidance": current.guidance})
    if form.is_valid():
        with refusals_shown_on(form):
            revised = revise_request(review, **form.cleaned_data, actor=access.user)
            messages.success(request, f"Version {revised.version} is in force. Each reviewer sees it before coding on.")
            return redirect(review)
    context = {
        "heading": "Revise the request",
        "lead": review.name,
        "form": form,
        "action": "Issue new version",
        "back": review.get_absolute_url(),
        "versions": review.requests.select_related("created_by").order_by("-version"),
    }
    return render(request, "modeling/revise.html", context)


@matter_page(Role.SUPERVISOR)
def settings(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    form = forms.ReviewSettingsForm(posted(request), access.matter, initial=settings_of(review))
    if form.is_valid():
        with refusals_shown_on(form):
            change_review(review, **form.cleaned_data, actor=access.user)
            return redirect(review)
    context = {"heading": f"Settings of {review}", "form": form, "back": review.get_absolute_url()}
    return render(request, "modeling/settings.html", context)


def panel(request: HttpRequest, access: Access, document: Document) -> str:
    shown = access.supervises and document.number not in blind_to(access.matter, access.user)
    scores = scores_of(access.matter, document.number) if shown else {}
    reviews = [(review, scores.get(review)) for review in reviews_open_to(access).select_related("field")]
    return render_to_string("modeling/document_panel.html", {"reviews": reviews, "document": document}, request)
