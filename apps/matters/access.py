"""Who may reach a matter. Whatever a person may not see answers 404: that a matter exists can be confidential."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from apps.matters.errors import Refusal
from apps.matters.models import Job, Matter, Membership, Role, User
from apps.matters.recurring import recurring

View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Access:
    matter: Matter
    user: User
    role: Role
    sees_all: bool = False  # These two are what this person has been allowed, whatever the matter allows everyone.
    downloads: bool = False

    @property
    def is_confined(self) -> bool:
        """To what their queues gave them: see `documents.reach`."""
        return self.is_guest or not (self.supervises or self.sees_all or self.matter.reviewers_see_all)

    @property
    def may_download(self) -> bool:
        """Natives, redacted copies and exports of results."""
        return not self.is_guest and (self.supervises or self.downloads or self.matter.reviewers_download)

    @property
    def supervises(self) -> bool:
        return self.role.covers(Role.SUPERVISOR)

    @property
    def administers(self) -> bool:
        return self.role.covers(Role.ADMIN)

    @property
    def is_guest(self) -> bool:
        return self.role == Role.GUEST

    @property
    def home(self) -> str:
        return reverse("guest-home" if self.is_guest else "matter", args=[self.matter.slug])


def signed_in(request: Any) -> User:
    """The user of a request that has passed authentication."""
    return request.user


def matters_open_to(user: User) -> QuerySet[Matter]:
    """Those in which they work. A guest's are not among them."""
    if user.is_superuser:
        return Matter.objects.all()
    return Matter.objects.filter(memberships__user=user, memberships__role__in=Role.at_least(Role.REVIEWER))


def matters_visited_by(user: User) -> QuerySet[Matter]:
    """Those in which they are a guest."""
    if user.is_superuser:
        return Matter.objects.none()
    return Matter.objects.filter(memberships__user=user, memberships__role=Role.GUEST)


def access_matter(user: User, slug: str, role: Role = Role.REVIEWER) -> Access:
    if user.is_superuser:
        return Access(get_object_or_404(Matter, slug=slug), user, Role.ADMIN)
    membership = next(iter(_memberships(slug, user.pk)), None)
    if not membership or not Role(membership.role).covers(role):
        raise Http404
    return Access(membership.matter, user, Role(membership.role), membership.sees_all, membership.downloads)


def access_job(access: Access, pk: int) -> Job:
    """A reviewer who may export has to watch that export."""
    job = get_object_or_404(access.matter.jobs, pk=pk)
    require(access.supervises or (access.may_download and job.created_by_id == access.user.pk))
    return job


def require(allowed: bool) -> None:
    if not allowed:
        raise Http404


def matter_page(role: Role = Role.REVIEWER) -> Callable[[View], View]:
    """Turn `view(request, access, ...)` into a page of a matter. Templates find the access at `request.access`."""

    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def page(request: HttpRequest, matter: str, **arguments: Any) -> HttpResponseBase:
            access = request.access = access_matter(signed_in(request), matter, role)  # type: ignore[attr-defined]
            with timezone.override(access.matter.time_zone):
                try:
                    return view(request, access, **arguments)
                except Refusal as refusal:
                    messages.error(request, str(refusal))
                    return back(request, access)

        return page

    return decorate


def back(request: HttpRequest, access: Access) -> HttpResponse:
    """Return to the page that a form was posted from, or else to the matter's home."""
    origin = request.headers.get("Referer", "") if request.method == "POST" else ""
    return redirect(origin if url_has_allowed_host_and_scheme(origin, request.get_host()) else access.home)


@recurring
def _memberships(slug: str, user: int) -> QuerySet[Membership]:
    return Membership.objects.select_related("matter").filter(matter__slug=slug, user=user)
