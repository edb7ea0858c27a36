from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.matters.access import Access, matter_page
from apps.matters.models import Matter, Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.modeling.forms import SavedSearchChoice
from apps.modeling.models import Review
from apps.modeling.reviews import MAX_REASON, access_review
from apps.modeling.scopes import change_scope
from apps.queues import side_queues
from apps.queues.culling import culling_of, unreadable_culled


class ScopeForm(forms.Form):
    inclusive = forms.BooleanField(
        label="Inclusive messages only",
        required=False,
        help_text="Leave out each e-mail whose text and attachments are all in another in the scope. Other files stay.",
    )
    reason = forms.CharField(
        label="Reason (optional)", max_length=MAX_REASON, required=False, help_text="It goes on record with the change."
    )

    def __init__(self, data: Any, matter: Matter, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields["search"] = SavedSearchChoice(
            matter,
            label="Scope",
            empty="Every document",
            help_text="What it finds now, coding included, becomes the scope. Nothing outside it is served.",
        )
        self.order_fields(["search"])


class SearchQueueForm(forms.Form):
    def __init__(self, data: Any, matter: Matter) -> None:
        super().__init__(data)
        self.fields["search"] = SavedSearchChoice(
            matter, label="Saved search", help_text="What it finds now within the scope is served, in plain order."
        )


@matter_page(Role.SUPERVISOR)
def scope(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    context = {
        "review": review,
        "culling": culling_of(review),
        "unreadable": unreadable_culled(review),
        "page": page_of(request, review.scopes.select_related("created_by").order_by("-version")),
        "selections": [side_queues.tally_of(review, queue) for queue in side_queues.search_queues(review)],
    }
    return render(request, "queues/scope.html", context)


@matter_page(Role.SUPERVISOR)
def choose_scope(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    current = review.scope
    initial = {"search": current.search, "inclusive": current.inclusive} if current else {}
    form = ScopeForm(posted(request), access.matter, initial=initial)
    if form.is_valid():
        with refusals_shown_on(form):
            new = change_scope(review, **form.cleaned_data, actor=access.user)
            messages.success(
                request, f"Version {new.version} is in force: {new.added:,} added, {new.removed:,} removed."
            )
            return redirect(_scope_page(review))
    return _form_page(request, review, form, "Change the scope", "Change scope")


@matter_page(Role.SUPERVISOR)
def queue_search(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review, form = access_review(access, pk), SearchQueueForm(posted(request), access.matter)
    if form.is_valid():
        with refusals_shown_on(form):
            side_queues.queue_search(review, **form.cleaned_data, actor=access.user)
            return redirect(_scope_page(review))
    return _form_page(request, review, form, "Serve a search as a queue", "Make queue")


@matter_page(Role.SUPERVISOR)
@require_POST
def close_queue(request: HttpRequest, access: Access, pk: int, queue: int) -> HttpResponse:
    review = access_review(access, pk)
    side_queues.close_queue(get_object_or_404(side_queues.search_queues(review), pk=queue), actor=access.user)
    return redirect(_scope_page(review))


def _scope_page(review: Review) -> str:
    return reverse("scope", args=[review.matter.slug, review.pk])


def _form_page(request: HttpRequest, review: Review, form: forms.Form, heading: str, action: str) -> HttpResponse:
    context = {"heading": heading, "lead": review.name, "form": form, "action": action, "back": _scope_page(review)}
    return render(request, "form_page.html", context)
