"""What a site admin does to an account. The page, the API and the `account` command all come here."""

from collections.abc import Callable

from allauth.mfa.models import Authenticator
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from apps.matters.accounts import end_sessions, revoke_tokens
from apps.matters.errors import Refusal
from apps.matters.models import Invitation, Matter, User
from apps.matters.signals import user_deactivated
from apps.matters.signin.events import Kind, record
from apps.matters.signin.identities import connections, disconnect
from apps.matters.signin.lockout import unlock
from apps.matters.signin.second_factor import remove_second_factor
from apps.matters.writes import writing


def listed_users(containing: str = "") -> QuerySet[User]:
    users = User.objects.annotate(
        second_factor=Exists(Authenticator.objects.filter(user=OuterRef("pk"), type=Authenticator.Type.TOTP)),
        connected=Exists(connections().filter(user=OuterRef("pk"))),
    )
    found = Q(username__icontains=containing) | Q(name__icontains=containing) | Q(email__icontains=containing)
    return users.filter(found).order_by("username")


def deactivate(user: User, *, actor: User | None) -> None:
    """Their sessions, tokens and links end for good. Their memberships and decisions stay."""
    with transaction.atomic():
        _set_active(user, False, actor)
        end_sessions(user)
        revoke_tokens(user, actor=actor)
        Invitation.objects.filter(Q(user=user) | Q(created_by=user)).delete()
    for matter in _matters_of(user):
        with writing(matter, actor) as write:
            write.audit("member.deactivated", user=user.username)
            user_deactivated.send(Matter, write=write, user=user)


def activate(user: User, *, actor: User | None) -> None:
    with transaction.atomic():
        _set_active(user, True, actor)
    for matter in _matters_of(user):
        with writing(matter, actor) as write:
            write.audit("member.activated", user=user.username)


@transaction.atomic
def sign_out(user: User, *, actor: User | None) -> None:
    end_sessions(user)
    record(Kind.SIGNED_OUT, user, "Everywhere", actor=actor)


# By name: the function, what it does, and what is said afterwards.
ACTIONS: dict[str, tuple[Callable[..., None], str, str]] = {
    "unlock": (unlock, "forget their failed tries", "{} may try again."),
    "sign-out": (sign_out, "end their sessions", "{} is signed out everywhere."),
    "reset-second-factor": (remove_second_factor, "for a lost device", "{}'s second factor is removed."),
    "disconnect": (disconnect, "forget who they are at the OpenID Connect provider", "{} is disconnected."),
    "deactivate": (deactivate, "end their sessions, tokens and links, and keep them out", "{} is deactivated."),
    "activate": (activate, "let them sign in again", "{} may sign in again."),
}


def act_on(user: User, action: str, *, actor: User | None) -> str:
    """Returns what to say."""
    refuse_own(user, actor)
    function, _, said = ACTIONS[action]
    function(user, actor=actor)
    return said.format(user)


def refuse_own(user: User, actor: User | None) -> None:
    """It would spare whoever found an admin's open session the password and the code, or leave the site no admin."""
    if user == actor:
        raise Refusal("You cannot do this to your own account. Use your account page, or ask another site admin.")


def _set_active(user: User, is_active: bool, actor: User | None) -> None:
    if not User.objects.filter(pk=user.pk, is_active=not is_active).update(is_active=is_active):
        raise Refusal(f"{user} is {'active' if is_active else 'deactivated'} already.")
    user.is_active = is_active
    record(Kind.ACTIVATED if is_active else Kind.DEACTIVATED, user, actor=actor)


def _matters_of(user: User) -> QuerySet[Matter]:
    return Matter.objects.all() if user.is_superuser else Matter.objects.filter(memberships__user=user)
