from rest_framework import authentication, exceptions

from apps.matters.accounts import hash_token
from apps.matters.models import ApiToken, User


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token …`, against tokens that are stored only as hashes."""

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        for token in ApiToken.objects.select_related("user").filter(token_hash=hash_token(key)):
            if token.user.is_active:
                return token.user, token
        raise exceptions.AuthenticationFailed("Invalid token.")
