"""Naming a download. The name may be a user's own text."""

import re

from django.utils.http import content_disposition_header


def file_name(name: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f/\\]", "_", name)


def attachment(name: str) -> dict[str, str | None]:
    """The headers of a download that is not a `FileResponse`."""
    return {"Content-Disposition": content_disposition_header(True, file_name(name))}
