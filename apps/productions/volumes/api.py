from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.viewing import access_document
from apps.matters.api import JobData
from apps.matters.endpoints import FILE, MatterEndpoint
from apps.matters.models import Role
from apps.productions.models import ProductionCheck, Volume
from apps.productions.volumes import asking, presenting
from apps.productions.volumes import serializers as shapes
from apps.productions.volumes.downloads import download_overlay, download_volume
from apps.productions.volumes.finding import FORMS, appearances
from apps.productions.volumes.outstanding import REASONS, download_outstanding, outstanding_for
from apps.productions.volumes.specifications import (
    delete_specification,
    save_specification,
    specification_from,
    specification_named,
)
from apps.productions.volumes.staging import discard_volume

STARTED = {202: shapes.ProductionCheckData}


class ForSupervisors(MatterEndpoint):
    read_role = Role.SUPERVISOR

    def check_data(self, asked: ProductionCheck) -> Any:
        shown = {
            "job": asked.job,
            "forms": presenting.counted(FORMS, asked.sets),
            "remarks": presenting.counted(presenting.REMARKS, asked.sets),
            "findings": presenting.findings_shown(self.access, asked),
            "overrides": presenting.overrides_shown(asked.matter, asked.subject),
        }
        return shapes.ProductionCheckData(vars(asked) | shown).data

    def volume_data(self, volume: Volume) -> Any:
        shown = {"job": volume.job, "bates_range": volume.bates_range, "forms": presenting.forms_of(volume)}
        overrides = presenting.overrides_shown(volume.matter, volume.subject)
        return shapes.ProductionVolumeData(vars(volume) | shown | {"overrides": overrides}).data


class Specifications(ForSupervisors):
    serializer_class = shapes.SpecificationData

    @extend_schema(responses=shapes.SpecificationData(many=True))
    def get(self, request: Request) -> Response:
        """The forms of production that have been saved."""
        return self.page_of(self.access.matter.specifications.all())

    @extend_schema(responses={201: shapes.SpecificationData})
    def post(self, request: Request) -> Response:
        """Save a specification."""
        body = self.valid(shapes.SpecificationData)
        agreed = specification_from(body["choices"])
        saved = save_specification(self.access.matter, body["name"], agreed, actor=self.access.user)
        return Response(shapes.SpecificationData(saved).data, 201)


class OneSpecification(ForSupervisors):
    serializer_class = shapes.SpecificationData

    def patch(self, request: Request, pk: int) -> Response:
        """Change its name or some of its choices. No existing volume changes."""
        matter, body = self.access.matter, self.valid(shapes.SpecificationData, partial=True)
        saved = get_object_or_404(matter.specifications, pk=pk)
        agreed = specification_from(saved.choices | body.get("choices", {}))
        save_specification(matter, body.get("name", saved.name), agreed, actor=self.access.user, replacing=saved)
        return Response(shapes.SpecificationData(saved).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a specification."""
        delete_specification(get_object_or_404(self.access.matter.specifications, pk=pk), actor=self.access.user)
        return Response(status=204)


class Checks(ForSupervisors):
    serializer_class = shapes.ProductionCheckData

    @extend_schema(operation_id="production_checks_list", responses=shapes.ProductionCheckData(many=True))
    def get(self, request: Request) -> Response:
        """The productions that have been asked for, with what the check found."""
        page = self.on_page(self.access.matter.production_checks.defer("causes"))
        return self.get_paginated_response([self.check_data(asked) for asked in page])

    @extend_schema(request=shapes.NewProductionData, responses=STARTED)
    def post(self, request: Request) -> Response:
        """Ask for a production. This starts its check, and issues no number."""
        matter, body = self.access.matter, self.valid(shapes.NewProductionData)
        saved = specification_named(matter, name).choices if (name := body.pop("specification")) else {}
        agreed = specification_from(saved | body.pop("choices"))
        asked = asking.ask_for_production(matter, **body, specification=agreed, actor=self.access.user)
        return Response(self.check_data(asked), 202)


class OneCheck(ForSupervisors):
    serializer_class = shapes.ProductionCheckData

    def get(self, request: Request, pk: int) -> Response:
        """What would go out, and what blocks it. Its findings are current once its job is done."""
        return Response(self.check_data(presenting.access_check(self.access, pk)))

    @extend_schema(operation_id="production_checks_again", request=None, responses=STARTED)
    def post(self, request: Request, pk: int) -> Response:
        """Check again."""
        asking.check_again(asked := presenting.access_check(self.access, pk), actor=self.access.user)
        return Response(self.check_data(asked), 202)

    def delete(self, request: Request, pk: int) -> Response:
        """Abandon one that has not been staged."""
        asking.abandon(presenting.access_check(self.access, pk), actor=self.access.user)
        return Response(status=204)


class CheckOverrides(ForSupervisors):
    @extend_schema(request=shapes.NewCheckOverrideData, responses={201: shapes.ProductionCheckData})
    def post(self, request: Request, pk: int) -> Response:
        """Override some findings. It is logged, and covers nothing that is found later."""
        asked = presenting.access_check(self.access, pk)
        asking.override(asked, **self.valid(shapes.NewCheckOverrideData), actor=self.access.user)
        return Response(self.check_data(asked), 201)


class CheckFindings(ForSupervisors):
    @extend_schema(responses=FILE)
    def get(self, request: Request, pk: int, ending: str) -> HttpResponseBase:
        """Each blocked document with its causes, as csv or xlsx."""
        return asking.download_findings(self.access, presenting.access_check(self.access, pk), ending)


class Staging(ForSupervisors):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, pk: int) -> Response:
        """Check once more and, if nothing blocks it, begin its volume. Then the check has `volume`."""
        asking.start_staging(asked := presenting.access_check(self.access, pk), actor=self.access.user)
        return Response(self.check_data(asked), 202)


class Volumes(ForSupervisors):
    serializer_class = shapes.ProductionVolumeData

    @extend_schema(operation_id="production_volumes_list", responses=shapes.ProductionVolumeData(many=True))
    def get(self, request: Request) -> Response:
        """Every volume, discarded ones too."""
        page = self.on_page(self.access.matter.volumes.select_related("job"))
        return self.get_paginated_response([self.volume_data(volume) for volume in page])


class OneVolume(ForSupervisors):
    serializer_class = shapes.ProductionVolumeData

    def get(self, request: Request, pk: int) -> Response:
        """A volume, with the progress of its job."""
        return Response(self.volume_data(presenting.access_volume(self.access, pk)))

    def delete(self, request: Request, pk: int) -> Response:
        """Discard a volume that is not final."""
        discard_volume(presenting.access_volume(self.access, pk), actor=self.access.user)
        return Response(status=204)


class Finalising(ForSupervisors):
    @extend_schema(request=shapes.FinalisingData, responses=STARTED)
    def post(self, request: Request, pk: int) -> Response:
        """Check once more and, if nothing blocks it, make it final. That cannot be undone."""
        volume, body = presenting.access_volume(self.access, pk), self.valid(shapes.FinalisingData)
        return Response(self.check_data(asking.start_finalising(volume, **body, actor=self.access.user)), 202)


class VolumeDocuments(ForSupervisors):
    serializer_class = shapes.ProducedDocumentData

    @extend_schema(
        parameters=[OpenApiParameter("only", description="A form, or warnings.")],
        responses=shapes.ProducedDocumentData(many=True),
    )
    def get(self, request: Request, pk: int) -> Response:
        """Its documents, in the order of their numbers."""
        volume, only = presenting.access_volume(self.access, pk), request.query_params.get("only", "")
        page = self.on_page(presenting.rows_in(volume, only))
        rows = presenting.rows_shown(self.access, volume, page, only)
        return self.get_paginated_response(shapes.ProducedDocumentData(rows, many=True).data)


class VolumePage(ForSupervisors):
    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, counter: int) -> HttpResponseBase:
        """A picture of one page, by the counter of its Bates number, drawn from the volume's own file."""
        return presenting.page_picture(self.access, presenting.access_volume(self.access, pk), counter)


class VolumeDownload(ForSupervisors):
    @extend_schema(parameters=[OpenApiParameter("path", description="Of one file in its manifest.")], responses=FILE)
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The volume as a zip. From the first download on, its numbers are never issued again."""
        volume = presenting.access_volume(self.access, pk)
        return download_volume(self.access, volume, request.query_params.get("path", ""))


class Overlays(ForSupervisors):
    serializer_class = shapes.CustodianOverlayData

    @extend_schema(operation_id="production_overlays_list", responses=shapes.CustodianOverlayData(many=True))
    def get(self, request: Request) -> Response:
        """The overlays of custodians that have been made."""
        return self.page_of(self.access.matter.overlays.all())

    @extend_schema(request=None, responses={202: JobData})
    def post(self, request: Request) -> Response:
        """Make an overlay of the custodians found since their documents were produced."""
        return Response(JobData(asking.start_overlay(self.access.matter, actor=self.access.user)).data, 202)


class OneOverlay(ForSupervisors):
    @extend_schema(responses=FILE)
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """Its DAT."""
        return download_overlay(self.access, get_object_or_404(self.access.matter.overlays, pk=pk))


class Outstanding(ForSupervisors):
    pagination_class = None

    @extend_schema(responses=shapes.CountedSetData(many=True))
    def get(self, request: Request) -> Response:
        """How many responsive documents are neither produced nor logged, by reason."""
        parts = [
            {"name": name, "label": REASONS[name], "count": len(numbers), "query": f"outstanding:{name}"}
            for name, numbers in outstanding_for(self.access).items()
        ]
        return Response(shapes.CountedSetData(parts, many=True).data)


class OutstandingTable(ForSupervisors):
    @extend_schema(operation_id="production_outstanding_download", responses=FILE)
    def get(self, request: Request, ending: str) -> HttpResponseBase:
        """Those documents, as csv or xlsx."""
        return download_outstanding(self.access, ending)


class Appearances(MatterEndpoint):
    pagination_class = None

    @extend_schema(responses=shapes.AppearanceData(many=True))
    def get(self, request: Request, identifier: str) -> Response:
        """Where a document went. Supervisors see staged volumes too."""
        found = appearances(self.access, access_document(self.access, identifier=identifier))
        return Response(shapes.AppearanceData(found, many=True).data)
