from rest_framework import authentication, exceptions

from apps.matters.accounts import hash_token
from apps.matters.models import ApiToken, User


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token …`, against tokens that are stored only as hashes."""

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = ApiToken.objects.select_related("user").filter(token_hash=hash_token(key), user__is_active=True).first()
        if token is None:
            raise exceptions.AuthenticationFailed("Invalid token.")
        return token.user, token
