"""People and their API tokens."""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from apps.matters.access import access_matter, matters_open_to, matters_visited_by
from apps.matters.errors import Refusal
from apps.matters.models import ApiToken, Invitation, Role, User
from apps.matters.signin.events import Kind, record

TOKEN_DAYS, LONGEST_TOKEN_DAYS = 90, 366


def hash_token(token: str) -> str:
    # Tokens are long and random, so a fast hash is enough.
    return hashlib.sha256(token.encode()).hexdigest()


def find_user(username: str) -> User | None:
    # An argument that is not valid UTF-8 is not printable, and cannot be sent to the database.
    return User.objects.filter(username__iexact=username).first() if username.isprintable() else None


def user_with_email(email: str) -> User | None:
    """Only a site admin or the provider sets an address, so it can be relied on."""
    user = User.objects.filter(email__iexact=email).first() if email and email.isprintable() else None
    # PostgreSQL compares in upper case, where a look-alike with a dotless i would match too.
    return user if user and user.email.lower() == email.lower() else None


def user_named(username: str, *, create: bool = False) -> User:
    user = find_user(username)
    if user is None and not create:
        raise Refusal(f"There is no user named {username!r}; `adduser` makes one.")
    return user or create_user(username)


@transaction.atomic
def create_user(
    username: str,
    *,
    name: str = "",
    email: str = "",
    password: str | None = None,
    site_admin: bool = False,
    actor: User | None = None,
) -> User:
    user = User(username=username, name=name, email=email, is_superuser=site_admin)
    user.set_password(password)
    _save(user)
    record(Kind.CREATED, user, "Site admin" if site_admin else email, actor=actor)
    return user


@transaction.atomic
def change_details(user: User, *, name: str, email: str, actor: User | None) -> None:
    old_email, user.name, user.email = user.email, name, email
    _save(user, ["name", "email"])
    if user.email != old_email:
        Invitation.objects.filter(user=user).delete()  # One may have been mailed to the old address.
        record(Kind.EMAIL_CHANGED, user, f"{old_email or 'None'} to {user.email or 'none'}", actor=actor)


@transaction.atomic
def make_site_admin(user: User) -> None:
    if not user.is_superuser:
        user.is_superuser = True
        user.save(update_fields=["is_superuser"])
        record(Kind.MADE_SITE_ADMIN, user)


@transaction.atomic
def set_password(user: User, password: str, *, how: str = "") -> None:
    """It ends their sessions, each of which holds a hash of the old one, their unused links and their tokens."""
    if user.has_usable_password() or user.last_login:  # Or nobody has been in, and its tokens came from the command.
        revoke_tokens(user, actor=user)
    user.set_password(password)
    user.save(update_fields=["password"])
    Invitation.objects.filter(user=user).delete()
    record(Kind.PASSWORD_CHANGED, user, how, actor=user)


def end_sessions(user: User) -> None:
    User.objects.filter(pk=user.pk).update(session_epoch=F("session_epoch") + 1)
    user.refresh_from_db(fields=["session_epoch"])


def landing_page(user: User) -> str:
    """Their matter, if they have just one."""
    matters = [*matters_open_to(user)[:2], *matters_visited_by(user)[:2]]
    return access_matter(user, matters[0].slug, Role.GUEST).home if len(matters) == 1 else reverse("matters")


def require_active(user: User) -> None:
    if not user.is_active:
        raise Refusal(f"{user} is deactivated. Activate the account first.")


@transaction.atomic
def issue_token(
    user: User, *, name: str = "", days: int = TOKEN_DAYS, latest: datetime | None = None, actor: User | None = None
) -> str:
    require_active(user)
    if not 1 <= days <= LONGEST_TOKEN_DAYS:
        raise Refusal(f"A token lasts from 1 to {LONGEST_TOKEN_DAYS} days.")
    if len(name) > 100 or not name.isprintable():
        raise Refusal("A token's name is one line of at most 100 characters.")
    token, expiry = secrets.token_hex(24), timezone.now() + timedelta(days=days)
    expiry = min(expiry, latest or expiry)
    made = ApiToken.objects.create(user=user, name=name, token_hash=hash_token(token), expires_at=expiry)
    record(Kind.TOKEN_MADE, user, f"{made}, until {expiry:%Y-%m-%d}", actor=actor)
    return token


@transaction.atomic
def revoke_tokens(user: User, which: str = "all", *, actor: User | None = None) -> int:
    """`which` is a token's id, or "all". Returns how many."""
    tokens = [token for token in user.tokens.all() if which in ("all", str(token.pk))]
    if not tokens and which != "all":
        raise Refusal(f"{user} has no token with that id. It may have been revoked already.")
    for token in tokens:
        record(Kind.TOKEN_REVOKED, user, token, actor=actor)
        token.delete()
    return len(tokens)


def _save(user: User, fields: list[str] | None = None) -> None:
    try:
        user.full_clean()
        user.save(update_fields=fields)
    except ValidationError as error:
        raise Refusal(error.messages[0]) from error
    except IntegrityError as error:
        raise Refusal("That user name or e-mail address has just been taken.") from error
