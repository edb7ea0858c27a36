"""The site admin's pages: accounts, and what happened to them."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from apps.matters.access import View, signed_in
from apps.matters.accounts import change_details, create_user, revoke_tokens
from apps.matters.errors import Refusal
from apps.matters.invitations import password_link
from apps.matters.models import SiteEvent
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.matters.signin import forms
from apps.matters.signin.events import find_events
from apps.matters.signin.lockout import locked_among
from apps.matters.signin.users import ACTIONS, act_on, listed_users, refuse_own
from apps.matters.signin.views import provider_name


def site_page(view: View) -> View:
    @login_required
    @wraps(view)
    def page(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not signed_in(request).is_superuser:
            raise Http404
        try:
            return view(request, **arguments)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(request.path)

    return page


@site_page
def users(request: HttpRequest) -> HttpResponse:
    form = forms.NewUserForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect("site-user", create_user(**form.cleaned_data, actor=signed_in(request)).pk)
    sought = request.GET.get("q", "").replace("\0", "").strip()[:254]
    page = page_of(request, listed_users(sought))
    context = {"form": form, "page": page, "sought": sought, "locked": locked_among(list(page))}
    return render(request, "signin/users.html", {**context, "provider": provider_name()})


@site_page
def user(request: HttpRequest, pk: int) -> HttpResponse:
    person, actor, action = get_object_or_404(listed_users(), pk=pk), signed_in(request), request.POST.get("do", "")
    details = {"name": person.name, "email": person.email}
    form, link = forms.DetailsForm(request.POST if action == "save" else None, initial=details), None
    if action in ACTIONS:
        messages.success(request, act_on(person, action, actor=actor))
        return redirect(request.path)
    if "revoke" in request.POST:
        revoke_tokens(person, request.POST["revoke"], actor=actor)
        return redirect(request.path)
    if action == "link":
        refuse_own(person, actor)
        link = request.build_absolute_uri(password_link(person, actor=actor))
    if form.is_valid():
        with refusals_shown_on(form):
            change_details(person, **form.cleaned_data, actor=actor)
            messages.success(request, "The details are saved.")
            return redirect(request.path)
    context = {
        "person": person,
        "form": form,
        "link": link,
        "is_locked": bool(locked_among([person])),
        "provider": provider_name(),
        "tokens": person.tokens.order_by("-pk"),
        "memberships": person.memberships.select_related("matter").order_by("matter__name"),
        "events": find_events(who=person.username)[:10],
    }
    return render(request, "signin/user.html", context)


@site_page
def events(request: HttpRequest) -> HttpResponse:
    form = forms.EventFilter(request.GET)
    found = find_events(**form.cleaned_data) if form.is_valid() else SiteEvent.objects.none().order_by("pk")
    return render(request, "signin/events.html", {"form": form, "page": page_of(request, found)})
