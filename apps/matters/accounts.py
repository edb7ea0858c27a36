"""People and their API tokens."""

import hashlib
import secrets

from django.core.exceptions import ValidationError

from apps.matters.errors import Refusal
from apps.matters.models import ApiToken, User


def hash_token(token: str) -> str:
    # Tokens are long and random, so a fast hash is enough.
    return hashlib.sha256(token.encode()).hexdigest()


def user_named(username: str, *, create: bool = False) -> User:
    # An argument that is not valid UTF-8 is not printable, and cannot be sent to the database.
    user = User.objects.filter(username__iexact=username).first() if username.isprintable() else None
    if user is None and not create:
        raise Refusal(f"There is no user named {username!r}; `adduser` makes one.")
    return user or create_user(username)


def create_user(username: str, *, name: str = "", password: str | None = None, site_admin: bool = False) -> User:
    user = User(username=username, name=name, is_superuser=site_admin)
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise Refusal(error.messages[0]) from error
    user.save()
    return user


def issue_token(user: User) -> str:
    token = secrets.token_hex(24)
    ApiToken.objects.create(user=user, token_hash=hash_token(token))
    return token


def revoke_tokens(user: User) -> None:
    user.tokens.all().delete()
