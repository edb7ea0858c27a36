"""The exchange with the OpenID Connect provider. Imported on first use, as it brings an HTTP client with it."""

import logging
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers import registry
from allauth.socialaccount.providers.openid_connect import views
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from apps.matters.access import signed_in
from apps.matters.accounts import landing_page
from apps.matters.errors import Refusal
from apps.matters.signin.adapters import sign_in
from apps.matters.signin.events import Kind, record
from apps.matters.signin.identities import PROVIDER, Identity, account_for, connect, uid_of

logger = logging.getLogger(__name__)


class Provider(OpenIDConnectProvider):
    def extract_uid(self, data: dict[str, Any]) -> str:
        subject = data["id_token"]["sub"]
        if data["userinfo"]["sub"] != subject:  # OpenID Connect Core 1.0, section 5.3.2.
            raise ValueError("The ID token and the user's details are about different people.")
        return uid_of(str(subject))


registry.register(Provider)


def leave(request: HttpRequest, then: str | None = None, **purpose: int) -> HttpResponse:
    """A page that moves on, and not a redirect: the CSP lets no form lead to another site."""
    try:
        answer = get_adapter().get_provider(request, PROVIDER).redirect(request, "login", then, purpose)
    except (KeyError, AttributeError) as error:
        return _failed(request, error)
    if answer.url.startswith("/"):  # The provider did not answer, and this leads back with the reason.
        return answer
    return render(request, "signin/leaving.html", {"address": answer.url, "provider": settings.OIDC_NAME})


def come_back(request: HttpRequest) -> HttpResponse:
    try:
        return views.callback(request, PROVIDER)
    except (KeyError, ValueError) as error:  # An answer without what the standard requires.
        return _failed(request, error)


class Providers(DefaultSocialAccountAdapter):
    def list_apps(self, request: HttpRequest, provider: str | None = None, client_id: str | None = None) -> list[Any]:
        options = {"server_url": settings.OIDC_ISSUER, "oauth_pkce_enabled": True}
        client = {"client_id": settings.OIDC_CLIENT_ID, "secret": settings.OIDC_CLIENT_SECRET}
        return [SocialApp(provider=Provider.id, provider_id=PROVIDER, settings=options, **client)]

    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return False

    def on_authentication_error(self, request: HttpRequest, provider: Any, **details: Any) -> None:
        raise ImmediateHttpResponse(_failed(request, details["exception"]))

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        try:
            response = _admit(request, sociallogin)
        except Refusal as refusal:
            address = sociallogin.email_addresses[0] if sociallogin.email_addresses else None
            who = f"{address.email}{'' if address.verified else ' (not verified)'}" if address else "no address"
            record(Kind.FAILED, None, f"{settings.OIDC_NAME}, {who}: {refusal}")
            response = _refused(request, str(refusal))
        raise ImmediateHttpResponse(response)


def _admit(request: HttpRequest, login: SocialLogin) -> HttpResponse:
    claims, purpose = login.account.extra_data["userinfo"], login.state.get("data") or {}
    identity = Identity(
        uid=login.account.uid,
        verified_email=next((address.email for address in login.email_addresses if address.verified), ""),
        username=str(claims.get("preferred_username") or claims.get("email") or ""),
        name="".join(filter(str.isprintable, str(claims.get("name") or ""))),
    )
    if "connect" in purpose:
        if request.user.pk != purpose["connect"]:
            raise Refusal("You were signed out meanwhile. Sign in, and connect again.")
        connect(signed_in(request), identity)
        messages.success(request, f"You can now sign in with {settings.OIDC_NAME}.")
        return redirect("account")
    user = account_for(identity, invitation=purpose.get("invitation"))
    return sign_in(request, user, how=settings.OIDC_NAME, then=login.get_redirect_url(request) or landing_page(user))


def _failed(request: HttpRequest, error: Exception | None) -> HttpResponse:
    if error is None:
        return _refused(request, f"Signing in with {settings.OIDC_NAME} was cancelled or took too long. Try again.")
    logger.warning("OpenID Connect failed: %r", error)
    return _refused(request, f"Signing in with {settings.OIDC_NAME} failed. The server's log has the reason.")


def _refused(request: HttpRequest, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect("account" if request.user.is_authenticated else "sign-in")
