"""Reading addresses from the environment. A message never repeats the value, which may hold a password."""

import os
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
