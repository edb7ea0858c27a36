from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.http import parse_header_parameters

from apps.matters.audit import recorded
from apps.matters.readings import record

Handler = Callable[[HttpRequest], HttpResponse]


def private_responses(get_response: Handler) -> Handler:
    """Keep clients' documents out of proxies' and browsers' caches, and let no file leave without an audit entry."""

    def handle(request: HttpRequest) -> HttpResponse:
        recorded.set(False)
        response = get_response(request)
        if not recorded.get() and response.get("Content-Disposition", "").startswith("attachment"):
            _record_download(request, response)
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    return handle


def _record_download(request: HttpRequest, response: HttpResponse) -> None:
    if access := getattr(request, "access", None):
        name = parse_header_parameters(response["Content-Disposition"])[1].get("filename", "")
        record(access.matter, access.user, "file.downloaded", file=name, path=request.path)
