from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.html import escape

from apps.matters.errors import Refusal


def fragment(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """For a part of a page. A refusal is shown in its place, where a redirect would put a whole page there."""

    @wraps(view)
    def part(request: HttpRequest, *arguments: Any, **named: Any) -> HttpResponseBase:
        try:
            return view(request, *arguments, **named)
        except Refusal as refusal:
            if request.method == "POST":
                raise
            return HttpResponse(escape(str(refusal)))

    return part
