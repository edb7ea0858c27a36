import math
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.analytics.people.directory import Person, directory_of, required_directory
from apps.analytics.people.downloads import download_tables
from apps.analytics.people.rulings import merge_people, rulings_on, split_person
from apps.analytics.people.traffic import Traffic
from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import page_of

LINES, IN_MATRIX, DOMAINS, LOOKALIKES, SHADES = 20, 14, 20, 10, 5


@matter_page(Role.SUPERVISOR)
def correspondents(request: HttpRequest, access: Access) -> HttpResponse:
    context: dict[str, Any] = {name: request.GET.get(name, "") for name in ("q", "find", "order")}
    try:
        if directory := directory_of(access.matter):
            context |= _everyone(request, Traffic(access, directory, context["q"]), context["find"], context["order"])
    except Refusal as refusal:
        context["refusal"] = refusal
    return render(request, "people/correspondents.html", context)


@matter_page(Role.SUPERVISOR)
def correspondent(request: HttpRequest, access: Access) -> HttpResponse:
    context: dict[str, Any] = {"q": request.GET.get("q", "")}
    try:
        directory = required_directory(access.matter)
        context["person"] = directory.meant(request.GET.get("address", ""))
        context |= _one(request, Traffic(access, directory, context["q"]), context["person"])
    except Refusal as refusal:
        context["refusal"] = refusal
    return render(request, "people/correspondent.html", context, status=200 if "person" in context else 404)


@matter_page(Role.SUPERVISOR)
@require_POST
def merge(request: HttpRequest, access: Access) -> HttpResponse:
    person = merge_people(access.matter, _chosen(request), actor=access.user)
    messages.success(request, f"Merged. {person.name} now has {person.addresses} addresses.")
    return _to_page_of(access, person)


@matter_page(Role.SUPERVISOR)
@require_POST
def split(request: HttpRequest, access: Access) -> HttpResponse:
    person = split_person(access.matter, _chosen(request), actor=access.user)
    messages.success(request, f"Split off. {person.address} is now a person apart.")
    return _to_page_of(access, person)


@matter_page(Role.SUPERVISOR)
def download(request: HttpRequest, access: Access) -> HttpResponseBase:
    query, address, table = (request.GET.get(name, "") for name in ("q", "address", "table"))
    return download_tables(access, query, address, table, request.GET.get("as", "xlsx"))


def _chosen(request: HttpRequest) -> list[str]:
    return [address for address in request.POST.getlist("address") if address.strip()]


def _to_page_of(access: Access, person: Person) -> HttpResponse:
    return redirect(f"{reverse('correspondent', args=[access.matter.slug])}?{urlencode({'address': person.address})}")


def _everyone(request: HttpRequest, traffic: Traffic, find: str, order: str) -> dict[str, Any]:
    page = page_of(request, traffic.busiest(find, order).tolist(), LINES)
    everyone = traffic.busiest()
    people = [traffic.directory.person(place) for place in everyone[:IN_MATRIX].tolist()]
    matrix = traffic.matrix(people)
    largest = max((count.documents for row in matrix for count in row), default=0)
    shaded = [[(count, _shade(count.documents, largest)) for count in row] for row in matrix]
    return {
        "traffic": traffic,
        "everyone": len(everyone),
        "page": page,
        "lines": list(map(traffic.line, page)),
        "columns": people,
        "matrix": [(sender, list(zip(people, row, strict=True))) for sender, row in zip(people, shaded, strict=True)],
        "domains": traffic.overview.domains(DOMAINS),
    }


def _one(request: HttpRequest, traffic: Traffic, person: Person) -> dict[str, Any]:
    partners, addresses = traffic.partners(person), traffic.directory.addresses_of(person)
    page = page_of(request, partners.places.tolist(), LINES)
    timeline = traffic.timeline(person)
    months = [month for month in timeline if month.month[0].isdigit()]
    lookalikes = sorted(traffic.directory.lookalikes(person), key=lambda place: -traffic.totals[place])
    return {
        "traffic": traffic,
        "line": traffic.line(person.place),
        "page": page,
        "lines": list(map(partners.line, page)),
        "months": months,
        "timeline": timeline,
        "busiest": max(months, key=lambda month: month.sent.documents + month.received.documents, default=None),
        "largest": max((count.documents for month in months for count in (month.sent, month.received)), default=1),
        "addresses": addresses,
        "lookalikes": list(map(traffic.line, lookalikes[:LOOKALIKES])),
        "rulings": rulings_on(traffic.access.matter, [each.address for each in addresses]),
    }


def _shade(count: int, largest: int) -> int:
    return math.ceil(SHADES * math.sqrt(count / largest)) if count else 0
