"""Limits on guessing. They are counted in the database, which every web process shares and which needs no Redis."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from django.utils.crypto import salted_hmac

from apps.matters.core.rounding import counted
from apps.matters.errors import Refusal
from apps.matters.models import Strikes, User
from apps.matters.signin.events import Kind, client_address, record

WINDOW = timedelta(minutes=15)
KNOWN_BROWSER = "known-browser"
KNOWN_FOR = timedelta(days=180)


class LockedOut(Refusal):
    pass


@dataclass(frozen=True)
class Limit:
    what: str
    most: int
    name: str = ""
    network: str = ""
    forgiven: bool = True  # A success wipes out the failures before it.

    @property
    def key(self) -> str:
        return _digest(f"{self.what}\n{self.name}\n{self.network}")


def password_limits(request: HttpRequest, name: str) -> list[Limit]:
    """A browser in which this person has signed in has a count of its own, so that others cannot lock it out.

    These are OWASP's "device cookies". None of the limits depends on whether the name exists.
    """
    if request.get_signed_cookie(KNOWN_BROWSER, "", salt=KNOWN_BROWSER, max_age=KNOWN_FOR) == _digest(name):
        return [Limit("passwords from a known browser", 5, name)]
    network = _network(request)
    return [
        Limit("passwords for this name from this address", 5, name, network),
        Limit("passwords for this name from anywhere", 20, name, forgiven=False),
        Limit("passwords for any name from this address", 200, network=network, forgiven=False),
    ]


def confirmation_limits(user: User) -> list[Limit]:
    return [Limit("passwords while signed in", 5, user.username)]


def code_limits(user: User) -> list[Limit]:
    """Whoever gets this far has the password, so neither a new address nor a new sign-in earns more tries."""
    return [Limit("codes", 5, user.username)]


def mail_limits(request: HttpRequest, name: str) -> list[Limit]:
    return [Limit("mails for this name", 3, name), Limit("mails from this address", 50, network=_network(request))]


def attempt(limits: list[Limit], is_right: Callable[[], bool], *, user: User | None, failure: str) -> bool:
    """The try is counted before it is judged, so that guesses sent all at once get no more turns."""
    reached = count(limits)
    if is_right():
        for limit in limits:
            strikes = Strikes.objects.filter(key=limit.key, count__gt=0)
            strikes.update(count=0 if limit.forgiven else F("count") - 1)
        return True
    record(Kind.FAILED, user, failure)
    for limit in reached:
        record(Kind.LOCKED_OUT, user if limit.name else None, f"{limit.most} wrong {limit.what}")
    return False


@transaction.atomic
def count(limits: list[Limit]) -> list[Limit]:
    """Returns the limits of which this is the last try. A try that is refused does not prolong the lock."""
    now, reached = timezone.now(), []
    for limit in limits:
        fresh = {"name": _digest(limit.name), "until": now}
        strikes, _ = Strikes.objects.select_for_update().get_or_create(key=limit.key, defaults=fresh)
        if strikes.until <= now or not strikes.count:
            strikes.count, strikes.until = 0, now + WINDOW
        if strikes.count >= limit.most:
            minutes = math.ceil((strikes.until - now) / timedelta(minutes=1))
            raise LockedOut(f"Too many tries. Wait {counted(minutes, 'minute')}, or ask a site admin.")
        strikes.count, strikes.most = strikes.count + 1, limit.most
        if strikes.count == limit.most:
            strikes.until = now + WINDOW
            reached.append(limit)
        strikes.save()
    return reached


def remember_browser(response: HttpResponseBase, user: User) -> None:
    options = {"max_age": KNOWN_FOR, "secure": settings.SESSION_COOKIE_SECURE, "httponly": True, "samesite": "Lax"}
    response.set_signed_cookie(KNOWN_BROWSER, _digest(user.username), salt=KNOWN_BROWSER, **options)


def locked_among(users: list[User]) -> set[User]:
    full = Strikes.objects.filter(until__gt=timezone.now(), count__gte=F("most"))
    names = set(full.values_list("name", flat=True))
    return {user for user in users if _digest(user.username) in names}


@transaction.atomic
def unlock(user: User, *, actor: User | None) -> None:
    Strikes.objects.filter(name=_digest(user.username)).delete()
    record(Kind.UNLOCKED, user, actor=actor)


@transaction.atomic
def forget_old_strikes() -> None:
    old = Strikes.objects.select_for_update(skip_locked=True).filter(until__lt=timezone.now())
    Strikes.objects.filter(pk__in=list(old.values_list("pk", flat=True)[:500])).delete()


def _digest(text: str) -> str:
    # Upper case first, as PostgreSQL compares names: a dotless i must not earn a count of its own.
    return salted_hmac("strikes", text.upper().casefold(), algorithm="sha256").hexdigest()


def _network(request: HttpRequest) -> str:
    """One IPv6 subscriber has a whole /64."""
    text = client_address(request)
    try:
        address = IPv6Address(text)
    except ValueError:
        return text
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
