from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.access import signed_in
from apps.matters.endpoints import Endpoint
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


class SiteFindingData(serializers.Serializer[Any]):
    part = serializers.CharField()
    level = serializers.CharField(help_text="ok, warning or fault.")
    state = serializers.CharField()
    remedy = serializers.CharField(help_text="What to do; empty if nothing.")


class SiteStatusData(serializers.Serializer[Any]):
    status = serializers.CharField(help_text="As at /ready/: ok, degraded or down.")
    findings = SiteFindingData(many=True)


class SiteStatus(Endpoint):
    serializer_class = SiteStatusData

    def get(self, request: Request) -> Response:
        """What is wrong with the site, and what to do. Site admins only."""
        if not signed_in(request).is_superuser:
            raise Http404
        probes = Probes()
        return Response(SiteStatusData({"status": probes.readiness, "findings": findings(probes)}).data)
