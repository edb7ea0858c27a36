"""Which account belongs to someone for whom the OpenID Connect provider vouches."""

import re
from dataclasses import dataclass
from itertools import count

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from apps.matters.accounts import create_user, end_sessions, hash_token, user_with_email
from apps.matters.errors import Refusal
from apps.matters.invitations import accept, open_invitations
from apps.matters.models import User
from apps.matters.signin.events import Kind, record

PROVIDER = "oidc"


@dataclass(frozen=True)
class Identity:
    uid: str
    verified_email: str
    username: str
    name: str


def uid_of(subject: str) -> str:
    """A subject means something only at its issuer: after a change of provider, "1001" is someone else."""
    return _issuer() + hash_token(subject)


def connections() -> QuerySet[SocialAccount]:
    return SocialAccount.objects.filter(provider=PROVIDER, uid__startswith=_issuer())


@transaction.atomic
def account_for(identity: Identity, *, invitation: int | None = None) -> User:
    """One connected before; else the one that the link they hold is for; else the one with their verified address."""
    user, link = _connected(identity), None
    if invitation is None:
        user = user or user_with_email(identity.verified_email)
        if user is None:
            raise Refusal("You have no account here that this sign-in opens. Ask your admin for a link.")
    else:
        link = open_invitations().filter(pk=invitation).first()
        if link is None or not (link.user or link.matter):
            raise Refusal("This link no longer works. Ask for a new one.")
        user = link.user or user or user_with_email(identity.verified_email) or _new_user(identity)
    if not user.is_active:
        raise Refusal("This account is deactivated.")
    connect(user, identity)
    if link:
        accept(link, user=user)
    return user


@transaction.atomic
def connect(user: User, identity: Identity) -> None:
    if holder := _connected(identity):
        if holder != user:
            raise Refusal("That sign-in is connected to another account here.")
        return
    # Addresses are handed on to new staff, and subjects are not.
    if connections().filter(user=user).exists():
        raise Refusal("This account is connected to another sign-in. A site admin can disconnect it.")
    SocialAccount.objects.create(user=user, provider=PROVIDER, uid=identity.uid)
    record(Kind.CONNECTED, user, identity.verified_email, actor=user)


@transaction.atomic
def disconnect(user: User, *, actor: User | None) -> None:
    if not SocialAccount.objects.filter(user=user).delete()[0]:
        raise Refusal(f"{user} is not connected to a provider.")
    end_sessions(user)
    record(Kind.DISCONNECTED, user, actor=actor)


def _connected(identity: Identity) -> User | None:
    connection = connections().filter(uid=identity.uid).first()
    return connection.user if connection else None


def _new_user(identity: Identity) -> User:
    stem = re.sub(r"[^\w.+-]", "", identity.username.partition("@")[0], flags=re.ASCII)[:100] or "user"
    names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
    username = next(name for name in names if not User.objects.filter(username__iexact=name).exists())
    return create_user(username, name=identity.name[:150], email=identity.verified_email)


def _issuer() -> str:
    return hash_token(settings.OIDC_ISSUER)[:16] + ":"
