"""The guest's own pages. They draw on releases alone, and share no template with the viewer."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.documents.viewing import TextPart
from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import page_of
from apps.productions.guests.disputes import LONGEST_REASON, dispute_decision, own_outcomes
from apps.productions.guests.showing import CODINGS, Shelf, access_shelf, releases_open_to


@matter_page(Role.GUEST)
def home(request: HttpRequest, access: Access) -> HttpResponse:
    shelves = [Shelf(access, release) for release in releases_open_to(access)]
    return render(request, "guests/home.html", {"summaries": list(map(_summary, shelves))})


@matter_page(Role.GUEST)
def documents(request: HttpRequest, access: Access, release: int) -> HttpResponse:
    shelf = access_shelf(access, release)
    context: dict[str, Any] = _summary(shelf) | {"coding": _coding(request), "tab": "documents"}
    page = page_of(request, shelf.coded(context["coding"]))
    outcomes = {each.dispute.released.place: each for each in context["outcomes"]}
    rows = [(row, outcomes.get(row.place)) for row in shelf.listed(page)]
    return render(request, "guests/documents.html", context | {"page": page, "rows": rows})


@matter_page(Role.GUEST)
def disputes(request: HttpRequest, access: Access, release: int) -> HttpResponse:
    shelf = access_shelf(access, release)
    context = _summary(shelf) | {"tab": "disputes"}
    page = page_of(request, context["outcomes"][::-1])
    shelf.listed(each.dispute.released.place for each in page)
    return render(request, "guests/disputes.html", context | {"page": page})


@matter_page(Role.GUEST)
def reader(request: HttpRequest, access: Access, release: int, place: int) -> HttpResponse:
    shelf, coding, trouble = access_shelf(access, release), _coding(request), ""
    if request.method == "POST":
        try:
            dispute_decision(shelf, place, reason=request.POST.get("reason", ""))
        except Refusal as refusal:
            trouble = str(refusal)
        else:
            messages.success(request, "Your dispute has gone to adjudication. Its outcome will appear here.")
            return redirect(request.get_full_path())
    row, places = shelf.read(place), shelf.coded(coding).copy()
    places.add(place)
    rank = places.rank(place)

    def address(index: int) -> str:
        if not 0 <= index < len(places):
            return ""
        path = reverse("guest-document", args=[access.matter.slug, release, places[index]])
        return f"{path}?coding={coding}" if coding else path

    context = {
        "release": shelf.release,
        "row": row,
        "blocks": TextPart(row.text, 0, None).blocks,
        "pages": range(1, row.pages + 1),
        "outcome": next((each for each in own_outcomes(shelf) if each.dispute.released.place == place), None),
        "rank": rank,
        "count": len(places),
        "previous": address(rank - 2),
        "next": address(rank),
        "trouble": trouble,
        "longest": LONGEST_REASON,
    }
    return render(request, "guests/reader.html", context)


@matter_page(Role.GUEST)
def page(request: HttpRequest, access: Access, release: int, place: int, page: int) -> HttpResponse:
    return access_shelf(access, release).page(place, page)


def _coding(request: HttpRequest) -> str:
    return coding if (coding := request.GET.get("coding", "")) in CODINGS else ""


def _summary(shelf: Shelf) -> dict[str, Any]:
    outcomes, relevant = own_outcomes(shelf), len(shelf.coded("relevant"))
    return {
        "release": shelf.release,
        "count": len(shelf.places),
        "relevant": relevant,
        "not_relevant": len(shelf.places) - relevant,
        "held_back": sum(shelf.release.held_back.values()),
        "outcomes": outcomes,
        "waiting": sum(each.state == "waiting" for each in outcomes),
    }
