"""What machines ask. It comes before all other middleware: a probe has no session, any Host, and often no TLS."""

import hmac

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse

from apps.matters.middleware import Handler
from apps.workspace.watching.probes import Probes


def health(request: HttpRequest) -> HttpResponse:
    """That this process answers. Starting it again would mend nothing that `ready` looks at."""
    return JsonResponse({"status": "ok"})


def ready(request: HttpRequest) -> HttpResponse:
    status = Probes().readiness
    return JsonResponse({"status": status}, status=503 if status == "down" else 200)


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return JsonResponse({"detail": "Not found."}, status=404)
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode(), settings.METRICS_TOKEN.encode()):
        return JsonResponse({"detail": "Give the metrics token."}, status=401, headers={"WWW-Authenticate": "Bearer"})
    from apps.workspace.watching.metrics import CONTENT_TYPE, exposition  # Most processes are never scraped.

    return HttpResponse(exposition(), content_type=CONTENT_TYPE)


ANSWERS = {f"/{view.__name__}{slash}": view for view in (health, ready, metrics) for slash in ("", "/")}


def answer_probes(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        if not (view := ANSWERS.get(request.path_info)):
            return get_response(request)
        response = view(request) if request.method in ("GET", "HEAD") else HttpResponseNotAllowed(["GET", "HEAD"])
        response["Cache-Control"], response["X-Content-Type-Options"] = "no-store", "nosniff"
        response._has_been_logged = True  # type: ignore[attr-defined]  # Or an outage would log a line for each probe.
        return response

    return handle
