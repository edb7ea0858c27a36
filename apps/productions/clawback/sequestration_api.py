"""Routes for the other side's clawbacks."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.productions.clawback import listing, sequestering
from apps.productions.clawback.api import OfferedData
from apps.productions.models import Sequestration


class NewSequestrationData(serializers.Serializer[Any]):
    documents = serializers.ListField(child=serializers.CharField(), help_text="Their Bates numbers, ranges or ids.")
    claimant = serializers.CharField(max_length=200)
    notice = serializers.CharField(max_length=4000, default="", allow_blank=True)


class SealedData(serializers.Serializer[Any]):
    number = serializers.IntegerField(help_text="Names it for a restoration, since copies may share an id.")
    document = serializers.CharField(source="identifier")
    bates = serializers.CharField()
    reloaded = serializers.BooleanField(help_text="A later load brought it, and it was sealed at once.")
    restored_at = serializers.DateTimeField(allow_null=True)
    ruling = serializers.CharField()


class SequestrationData(serializers.Serializer[Sequestration]):
    number = serializers.IntegerField()
    claimant = serializers.CharField()
    notice = serializers.CharField()
    job = serializers.IntegerField(source="job_id")
    confirmed_at = serializers.DateTimeField(allow_null=True)
    cancelled_at = serializers.DateTimeField(allow_null=True)


class WholeSequestrationData(SequestrationData):
    offered = serializers.SerializerMethodField()
    documents = serializers.SerializerMethodField()

    @extend_schema_field(OfferedData(many=True))
    def get_offered(self, sequestration: Sequestration) -> Any:
        return OfferedData(listing.offered_lines(sequestration), many=True).data

    @extend_schema_field(SealedData(many=True))
    def get_documents(self, sequestration: Sequestration) -> Any:
        return SealedData(sequestration.documents.defer("content"), many=True).data


class SequestrationConfirmationData(serializers.Serializer[Any]):
    spared = serializers.ListField(child=serializers.CharField(), default=list, help_text="Ids to leave in review.")


class RestorationData(serializers.Serializer[Any]):
    ruling = serializers.CharField(max_length=4000)
    numbers = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=(1 << 31) - 1),
        max_length=1000,
        required=False,
        help_text="By default, all but the copies that later loads brought.",
    )


class SequestrationEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class: Any = WholeSequestrationData

    def numbered(self, number: int) -> Sequestration:
        return sequestering.access_sequestration(self.access.matter, number)


class Sequestrations(SequestrationEndpoint):
    serializer_class = SequestrationData

    @extend_schema(responses=SequestrationData(many=True))
    def get(self, request: Request) -> Response:
        """What the other side has clawed back. Supervisors only."""
        return self.page_of(self.access.matter.sequestrations.defer("offered"))

    @extend_schema(request=NewSequestrationData, responses={202: SequestrationData})
    def post(self, request: Request) -> Response:
        """Begin one. Its job searches the matter for duplicates and quotations."""
        given = self.valid(NewSequestrationData)
        given["documents"] = "\n".join(given["documents"])
        begun = sequestering.begin_sequestration(self.access.matter, **given, actor=self.access.user)
        return Response(SequestrationData(begun).data, 202)


class OneSequestration(SequestrationEndpoint):
    def get(self, request: Request, sequestration: int) -> Response:
        """What it offers to sequester or, once confirmed, what it holds."""
        return Response(WholeSequestrationData(self.numbered(sequestration)).data)

    def delete(self, request: Request, sequestration: int) -> Response:
        """Cancel one that is not confirmed."""
        sequestering.cancel_sequestration(self.numbered(sequestration), actor=self.access.user)
        return Response(status=204)


class ConfirmSequestration(SequestrationEndpoint):
    @extend_schema(request=SequestrationConfirmationData, responses={202: WholeSequestrationData})
    def post(self, request: Request, sequestration: int) -> Response:
        """Seal all that it offers. Its job then takes their words out of the index, the models and the analyses."""
        found, spared = self.numbered(sequestration), self.valid(SequestrationConfirmationData)["spared"]
        numbers = listing.numbers_by_id(listing.offered_lines(found), spared)
        sequestering.confirm_sequestration(found, spared={numbers[each] for each in spared}, actor=self.access.user)
        return Response(WholeSequestrationData(found).data, 202)


class RestoreSequestered(SequestrationEndpoint):
    @extend_schema(request=RestorationData, responses={202: WholeSequestrationData})
    def post(self, request: Request, sequestration: int) -> Response:
        """Bring documents back, with their coding, notes and families."""
        found = self.numbered(sequestration)
        sequestering.restore_documents(found, **self.valid(RestorationData), actor=self.access.user)
        return Response(WholeSequestrationData(found).data, 202)
