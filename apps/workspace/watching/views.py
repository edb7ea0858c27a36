from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from apps.matters.access import signed_in
from apps.workspace.watching.findings import OK, failed_jobs, findings
from apps.workspace.watching.probes import Probes

MOST_FAILURES = 20


@login_required
def status(request: HttpRequest) -> HttpResponse:
    if not signed_in(request).is_superuser:
        raise Http404
    found = findings(probes := Probes())
    context = {
        "findings": found,
        "wrong": sum(each.level != OK for each in found),
        "readiness": probes.readiness,
        "failed": failed_jobs()[:MOST_FAILURES] if probes.has_tables else [],
    }
    return render(request, "workspace/status.html", context)
