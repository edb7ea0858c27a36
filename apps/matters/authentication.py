from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone
from rest_framework import authentication, exceptions

from apps.matters.accounts import hash_token
from apps.matters.models import ApiToken, User
from apps.matters.recurring import recurring

NOTED_EVERY = timedelta(minutes=10)


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token …`, against tokens that are stored only as hashes."""

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        for token in _tokens(hash_token(key)):
            if token.has_expired:
                raise exceptions.AuthenticationFailed(f"This token expired on {token.expires_at:%Y-%m-%d}.")
            if token.user.is_active:
                _note_use(token)
                return token.user, token
        raise exceptions.AuthenticationFailed("Invalid token.")


@recurring
def _tokens(token_hash: str) -> QuerySet[ApiToken]:
    return ApiToken.objects.select_related("user").filter(token_hash=token_hash)


def _note_use(token: ApiToken) -> None:
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > NOTED_EVERY:
        with suppress(DatabaseError):  # A full disk must not stop programs from reading.
            ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
