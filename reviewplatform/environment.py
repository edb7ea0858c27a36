"""Reading addresses from the environment. A message never repeats the value, which may hold a password."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured


def url_setting(name: str, schemes: tuple[str, ...], example: str, *, host_only: bool = False) -> str:
    """Empty when the variable is not set."""
    url = os.environ.get(name, "").strip()
    try:
        parts = urlsplit(url)
        valid = parts.scheme in schemes and parts.port != 0
        if host_only:
            valid = valid and bool(parts.hostname) and not parts.path.strip("/")
    except ValueError:
        valid = False
    if url and not valid:
        raise ImproperlyConfigured(f"{name} must look like {example}")
    return url


def bucket_setting() -> dict[str, str]:
    """Empty unless natives are kept in S3."""
    url = url_setting("REVIEWPLATFORM_S3_URL", ("s3",), "s3://BUCKET/FOLDER")
    endpoint = url_setting("REVIEWPLATFORM_S3_ENDPOINT", ("http", "https"), "https://HOST", host_only=True)
    rest = {
        name: os.environ.get(f"REVIEWPLATFORM_S3_{name.upper()}", "").strip() for name in ("region", "key_id", "secret")
    }
    if not url:
        if endpoint or any(rest.values()):
            raise ImproperlyConfigured("Keeping natives in S3 also needs REVIEWPLATFORM_S3_URL")
        return {}
    if not re.fullmatch(r"s3://[\w.-]+(/[^/?#]+)*/?", url):
        raise ImproperlyConfigured("REVIEWPLATFORM_S3_URL must look like s3://BUCKET/FOLDER")
    # Only AWS has roles to fall back on, and their credentials must not be offered to another server.
    if bool(rest["key_id"]) != bool(rest["secret"]) or (endpoint and not rest["key_id"]):
        raise ImproperlyConfigured("Set both REVIEWPLATFORM_S3_KEY_ID and REVIEWPLATFORM_S3_SECRET")
    return {"url": url, "endpoint": endpoint, **rest}


def count_setting(name: str) -> int:
    """Zero when the variable is not set."""
    count = os.environ.get(name, "").strip()
    if count and not (count.isdecimal() and int(count) > 0):
        raise ImproperlyConfigured(f"{name} must be a whole number, 1 or more")
    return int(count or 0)


def switch_setting(name: str) -> bool:
    """On when the variable is not set."""
    word = os.environ.get(name, "").strip().lower() or "on"
    if word not in ("on", "off"):
        raise ImproperlyConfigured(f"{name} must be on or off")
    return word == "on"


def encoder_setting() -> str:
    """The word hub or off, or a folder."""
    named = os.environ.get("REVIEWPLATFORM_ENCODER", "").strip() or "hub"
    return {"hub": "hub", "on": "hub", "off": "off"}.get(named.lower()) or str(Path(named).expanduser().resolve())
