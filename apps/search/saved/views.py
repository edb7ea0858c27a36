from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.modeling.models import Scope
from apps.modeling.reviews import reviews_open_to
from apps.search.core.nodes import quoted
from apps.search.listing.addresses import address_of, request_in
from apps.search.listing.results import Request
from apps.search.saved.catalogue import catalogue_of, is_restricted
from apps.search.saved.freezing import is_edited
from apps.search.saved.saving import MAX_QUERY, access_search, delete_search, may_change, save_search, scopes_in_force
from apps.search.searching import Searcher


class SavedSearchForm(forms.Form):
    name = forms.CharField(max_length=200, widget=forms.TextInput(attrs={"autofocus": True}))
    query = forms.CharField(
        max_length=MAX_QUERY,
        required=False,
        widget=forms.Textarea(attrs={"rows": 5, "spellcheck": "false"}),
        help_text="As on the Search page. Empty, it finds every document.",
    )
    families = forms.BooleanField(
        label="With families", required=False, help_text="Also find the rest of each hit's family."
    )

    def clean_query(self) -> str:
        return self.cleaned_data["query"].replace("\r\n", "\n")


def _scopes_for(access: Access) -> dict[int, list[Scope]]:
    reviews, scopes = set(reviews_open_to(access).values_list("pk", flat=True)), scopes_in_force(access.matter)
    return {search: [scope for scope in each if scope.review_id in reviews] for search, each in scopes.items()}


@matter_page()
def saved_searches(request: HttpRequest, access: Access) -> HttpResponse:
    catalogue, scopes = catalogue_of(access.matter, supervises=access.supervises), _scopes_for(access)
    page = page_of(request, list(catalogue.values()))
    rows = [
        {
            "search": search,
            "address": address_of(access.matter, Request(search.query, search.families, "")),
            "restricted": is_restricted(search, catalogue),
            "may_change": may_change(access, search),
            "scopes": [
                (each.review, access.supervises and is_edited(each, catalogue)) for each in scopes.get(search.pk, [])
            ],
        }
        for search in page
    ]
    return render(request, "search/saved_searches.html", {"page": page, "rows": rows})


@matter_page()
def count(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """Asked for row by row, so that the list does not wait for every search in it."""
    search = access_search(access, pk)
    try:
        searcher = Searcher.of(access, [pk])
        found = searcher.search(search.query, families=search.families)
    except Refusal as refusal:
        return render(request, "search/saved_count.html", {"trouble": refusal})
    return render(request, "search/saved_count.html", {"count": len(found.documents)})


@matter_page()
def edit(request: HttpRequest, access: Access, pk: int | None = None) -> HttpResponse:
    search = None if pk is None else access_search(access, pk, to_change=True)
    asked = request_in(access.matter, request.GET)
    initial = {"query": asked.q, "families": asked.families}
    form = SavedSearchForm(posted(request), initial=vars(search) if search else initial)
    if form.is_valid():
        with refusals_shown_on(form):
            saved = save_search(access, search, **form.cleaned_data)
            messages.success(request, f"Saved. Other searches can use it as saved:{quoted(saved.name)}")
            return redirect("saved-searches", access.matter.slug)
    context = {
        "heading": "Edit saved search" if search else "Save a search",
        "form": form,
        "search": search,
        "scopes": _scopes_for(access).get(search.pk, []) if search else [],
        "back": reverse("saved-searches", args=[access.matter.slug]),
    }
    return render(request, "search/saved_search.html", context)


@matter_page()
@require_POST
def delete(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    search = access_search(access, pk, to_change=True)
    delete_search(access, search)
    messages.success(request, f"{search.name} is deleted.")
    return redirect("saved-searches", access.matter.slug)
