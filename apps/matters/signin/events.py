"""What happened to accounts, across the site. A matter's own events are in its audit chain."""

from typing import Any

from allauth.core import context
from django.core.exceptions import ImproperlyConfigured, PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from apps.matters.models import SiteEvent, User

Kind = SiteEvent.Kind


def client_address(request: HttpRequest) -> str:
    """As our own proxies report it. What a client put in X-Forwarded-For before them is ignored."""
    from allauth.account.adapter import get_adapter

    try:
        return get_adapter().get_client_ip(request)[:64]
    except (ImproperlyConfigured, PermissionDenied):  # It came round the proxies, or they sent no address.
        return request.META.get("REMOTE_ADDR", "")[:64]


def record(kind: Kind, user: User | None, detail: Any = "", *, actor: User | None = None) -> None:
    """With no `user`, the name was unknown. It is not kept, as it may be a password typed in the wrong box."""
    SiteEvent.objects.create(
        kind=kind,
        username=user.username if user else "",
        actor=actor.username if actor else "",
        address=client_address(context.request) if context.request else "",
        detail=str(detail)[:300],
    )


def find_events(*, kind: str = "", who: str = "") -> QuerySet[SiteEvent]:
    """Newest first. `who` is a username or an address."""
    events = SiteEvent.objects.order_by("-pk")
    if who:
        events = events.filter(Q(username__iexact=who) | Q(actor__iexact=who) | Q(address=who))
    return events.filter(kind=kind) if kind else events
