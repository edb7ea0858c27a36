from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.api import JobData
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.reports.api import FILE
from apps.reports.core.pack.material import WorkProduct
from apps.reports.pack.models import DisclosurePack
from apps.reports.pack.packs import access_pack, download, packs_of, request_pack


class NewDisclosurePack(serializers.Serializer[Any]):
    include = serializers.ListField(
        child=serializers.CharField(), default=list, help_text=f"Work product, of: {', '.join(WorkProduct)}."
    )
    leave_out = serializers.ListField(child=serializers.IntegerField(), default=list, help_text="The ids of reviews.")


class DisclosurePackData(serializers.ModelSerializer[DisclosurePack]):
    job = JobData()

    class Meta:
        model = DisclosurePack
        fields = ["number", "included", "left_out", "job", "created_at", "sha256", "fingerprint", "size", "interim"]


class PackEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class = DisclosurePackData


class Packs(PackEndpoint):
    @extend_schema(responses=DisclosurePackData(many=True))
    def get(self, request: Request) -> Response:
        """Disclosure packs, the newest first."""
        return self.page_of(packs_of(self.access.matter))

    @extend_schema(request=NewDisclosurePack, responses={202: DisclosurePackData})
    def post(self, request: Request) -> Response:
        """Start making one. It is ready when it has a `sha256`."""
        pack = request_pack(self.access.matter, **self.valid(NewDisclosurePack), actor=self.access.user)
        return Response(DisclosurePackData(pack).data, status=202)


class OnePack(PackEndpoint):
    def get(self, request: Request, number: int) -> Response:
        """One disclosure pack."""
        return Response(DisclosurePackData(access_pack(self.access.matter, number)).data)


class PackFile(PackEndpoint):
    @extend_schema(responses=FILE)
    def get(self, request: Request, number: int, report_only: bool) -> HttpResponseBase:
        """The whole pack, or its report alone."""
        return download(access_pack(self.access.matter, number), report_only=report_only, actor=self.access.user)
