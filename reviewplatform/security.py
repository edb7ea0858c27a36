"""The settings of signing in and of HTTPS, from the environment. docs/sign-in.md and install.md explain them."""

import os
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from reviewplatform.environment import count_setting, switch_setting, url_setting


def https_settings(public_url: str) -> dict[str, Any]:
    is_https = public_url.startswith("https://")
    proxies = os.environ.get("REVIEWPLATFORM_PROXIES", "").strip() or str(int(is_https))
    if not proxies.isdecimal():
        raise ImproperlyConfigured("REVIEWPLATFORM_PROXIES must be a whole number, 0 or more")
    settings: dict[str, Any] = {"ALLAUTH_TRUSTED_PROXY_COUNT": int(proxies)}
    if is_https:
        settings.update(
            SECURE_PROXY_SSL_HEADER=("HTTP_X_FORWARDED_PROTO", "https"),
            SESSION_COOKIE_SECURE=True,
            CSRF_COOKIE_SECURE=True,
            SECURE_SSL_REDIRECT=True,
            SECURE_SSL_HOST=urlsplit(public_url).netloc,
            SECURE_HSTS_SECONDS=365 * 24 * 3600 if switch_setting("REVIEWPLATFORM_HSTS") else 0,
            SECURE_HSTS_INCLUDE_SUBDOMAINS=True,
            SECURE_HSTS_PRELOAD=True,
        )
    return settings


def mail_settings(public_url: str) -> dict[str, Any]:
    url = url_setting("REVIEWPLATFORM_MAIL_URL", ("smtp", "smtp+tls", "smtp+ssl"), "smtp+tls://USER:PASSWORD@HOST:587")
    if not url:
        return {}
    server = environ.Env.email_url_config(url)
    sender = f"reviewplatform@{urlsplit(public_url).hostname or 'localhost'}"
    return {
        **server,
        "EMAIL_PORT": server["EMAIL_PORT"] or {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}[urlsplit(url).scheme],
        "EMAIL_TIMEOUT": 30,
        "DEFAULT_FROM_EMAIL": os.environ.get("REVIEWPLATFORM_MAIL_FROM", "").strip() or sender,
    }


def second_factor_required() -> bool:
    word = os.environ.get("REVIEWPLATFORM_SECOND_FACTOR", "").strip().lower() or "optional"
    if word not in ("optional", "required"):
        raise ImproperlyConfigured("REVIEWPLATFORM_SECOND_FACTOR must be optional or required")
    return word == "required"


def idle_minutes() -> int:
    return count_setting("REVIEWPLATFORM_IDLE_MINUTES") or 30


def provider_details() -> tuple[str, str, str]:
    """The issuer, the client's id and its secret; all empty where there is no provider."""
    names = [f"REVIEWPLATFORM_OIDC_{part}" for part in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")]
    issuer = url_setting(names[0], ("http", "https"), "https://HOST/PATH")
    client, secret = (os.environ.get(name, "").strip() for name in names[1:])
    missing = [name for name, value in zip(names, (issuer, client, secret), strict=True) if not value]
    if 0 < len(missing) < len(names):
        raise ImproperlyConfigured(f"OpenID Connect also needs {' and '.join(missing)}")
    # It is TLS that proves who sent the ID token.
    if urlsplit(issuer).scheme == "http" and urlsplit(issuer).hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ImproperlyConfigured(f"{names[0]} must begin with https://")
    return issuer.removesuffix("/.well-known/openid-configuration").rstrip("/"), client, secret
