from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.signin.api import SiteEndpoint
from apps.workspace.watching.findings import findings
from apps.workspace.watching.probes import Probes


class SiteFindingData(serializers.Serializer[Any]):
    part = serializers.CharField()
    level = serializers.CharField(help_text="ok, warning or fault.")
    state = serializers.CharField()
    remedy = serializers.CharField(help_text="What to do; empty if nothing.")


class SiteStatusData(serializers.Serializer[Any]):
    status = serializers.CharField(help_text="As at /ready/: ok, degraded or down.")
    findings = SiteFindingData(many=True)


class SiteStatus(SiteEndpoint):
    serializer_class = SiteStatusData

    def get(self, request: Request) -> Response:
        """What is wrong with the site, and what to do. Site admins only."""
        probes = Probes()
        return Response(SiteStatusData({"status": probes.readiness, "findings": findings(probes)}).data)
