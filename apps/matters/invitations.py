"""One-time links. Only a link's hash is stored, so it can be shown just once."""

import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.matters.accounts import create_user, hash_token, require_active, set_password
from apps.matters.errors import Refusal
from apps.matters.members import set_role
from apps.matters.models import Invitation, Matter, Role, User
from apps.matters.signin.events import Kind, record
from apps.matters.writes import writing

LIFETIME = timedelta(days=7)
ROUTE = "welcome/"


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).order_by("pk")


def invite(matter: Matter, *, role: Role, note: str = "", actor: User) -> str:
    """Returns the link's path."""
    with writing(matter, actor) as write:
        write.audit("invitation.created", role=role, note=note)
        return _link(matter=matter, role=role, note=note, created_by=actor)


def withdraw_invitation(matter: Matter, invitation: Invitation, *, actor: User) -> None:
    with writing(matter, actor) as write:
        write.audit("invitation.withdrawn", role=invitation.role, note=invitation.note)
        invitation.delete()


@transaction.atomic
def password_link(user: User, *, actor: User | None = None) -> str:
    require_active(user)
    Invitation.objects.filter(user=user).delete()
    record(Kind.LINK_MADE, user, actor=actor)
    return _link(user=user, created_by=actor)


def further_password_link(user: User, *, lifetime: timedelta) -> str:
    """Anyone may ask for one by mail, so it must not cancel the link that the user already holds."""
    return _link(lifetime, user=user)


def first_admin_link() -> str | None:
    """A link that creates the first site admin, or None once there is one."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return _link()


@transaction.atomic
def accept(
    invitation: Invitation, *, user: User | None = None, username: str = "", name: str = "", password: str | None = None
) -> User:
    """Use the link up, as the signed-in `user` or as the account that the other arguments describe."""
    if not open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise Refusal("This link has been used already.")
    if invitation.user:
        if password is not None:  # Or they chose the provider instead.
            set_password(invitation.user, password, how="By a one-time link")
        return invitation.user
    if invitation.matter is None:
        if User.objects.filter(is_superuser=True).exists():
            raise Refusal("This site has an admin already. Ask them for an invitation.")
        Invitation.objects.filter(matter=None, user=None).delete()  # Each start of the server printed one.
        return create_user(username, name=name, password=password, site_admin=True)
    user = user or create_user(username, name=name, password=password)
    held = invitation.matter.memberships.filter(user=user).first()
    if held is None or not Role(held.role).covers(Role(invitation.role)):
        set_role(invitation.matter, user, Role(invitation.role), actor=user)
    return user


def site_address() -> str:
    """Where links printed by a command lead: the public URL, or else where the server last listened."""
    last = settings.DATA_FOLDER / "address"
    return settings.PUBLIC_URL or (last.read_text() if last.exists() else "http://127.0.0.1:8000")


def remember_address(address: str) -> None:
    path = settings.DATA_FOLDER / "address"
    if not path.exists() or path.read_text() != address:  # So that the site also starts on a full disk.
        path.write_text(address)


def _link(lifetime: timedelta = LIFETIME, **purpose: Any) -> str:
    token = secrets.token_urlsafe(24)
    Invitation.objects.create(token_hash=hash_token(token), expires_at=timezone.now() + lifetime, **purpose)
    return f"/{ROUTE}{token}/"  # `reverse` would have `adduser` import every view.
