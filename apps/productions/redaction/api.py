from collections.abc import Sequence
from typing import Any

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.models import Document
from apps.matters.endpoints import FILE, MatterEndpoint
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.readings import record_view
from apps.productions.core.redaction.marks import Kind, Layout, Mark, marks_over, typed_cells, typed_pages
from apps.productions.core.redaction.surveying import picture_path
from apps.productions.models import Redaction
from apps.productions.redaction import changing, preparing, showing
from apps.productions.redaction import serializers as data
from apps.productions.redaction.proposals import proposals_for
from apps.productions.redaction.rendering import order_for
from apps.productions.redaction.shelves import rows_of, shelves_for
from apps.productions.redaction.workings import PREPARE, PREVIEW, open_working, source_folder

PICTURE = {(200, "image/jpeg"): OpenApiTypes.BINARY}


class RedactionEndpoint(MatterEndpoint):
    write_role = Role.REVIEWER
    serializer_class: Any = data.RedactionStateData

    def document(self, identifier: str) -> Document:
        return showing.access_for_redaction(self.access, identifier=identifier)

    def state(self, document: Document, added: Sequence[Redaction] = ()) -> Response:
        state = showing.state_of(open_working(document), [each.pk for each in added])
        return Response(data.RedactionStateData(state).data)

    def call_for(self, kind: str, identifier: str) -> Response:
        job = preparing.call_for(kind, self.document(identifier), actor=self.access.user)
        return Response({"ready": job is None, "job": job and job.pk}, 202 if job else 200)


class RedactedDocuments(RedactionEndpoint):
    serializer_class = data.RedactedDocumentData

    @extend_schema(parameters=[data.RedactionListQuery], responses=data.RedactedDocumentData(many=True))
    def get(self, request: Request) -> Response:
        """The documents that wait for redaction, are redacted, have words left over, or are stale."""
        documents = shelves_for(self.access)[self.asked(data.RedactionListQuery)["show"]].documents.to_array()
        rows = rows_of(self.access.matter, self.on_page(documents))
        return self.get_paginated_response(self.get_serializer(rows, many=True).data)


class Preparation(RedactionEndpoint):
    @extend_schema(request=None, responses={200: data.RedactionReadinessData, 202: data.RedactionReadinessData})
    def post(self, request: Request, identifier: str) -> Response:
        """Freeze a document's pages and find their words. Until that is done, its other routes answer 409."""
        return self.call_for(PREPARE, identifier)


class Redactions(RedactionEndpoint):
    def get(self, request: Request, identifier: str) -> Response:
        """A document's redactions in force, where their words recur, and what of its metadata may go out."""
        return self.state(self.document(identifier))

    @extend_schema(request=data.RedactionRequest)
    def post(self, request: Request, identifier: str) -> Response:
        """Redact boxes, words, pages or cells, or accept all proposals of one kind."""
        document, body = self.document(identifier), self.valid(data.RedactionRequest)
        if "find" in body:
            added = changing.redact_found(self.access, document, body["reason"], find=body["find"], query=body["q"])
        else:
            marks = _marks(body, open_working(document).layout)
            added = changing.add_redactions(self.access, document, marks, source=body["source"])
        return self.state(document, added)


class Removal(RedactionEndpoint):
    @extend_schema(request=data.RedactionIdsData)
    def post(self, request: Request, identifier: str) -> Response:
        """Remove redactions. They stay on record. Only a supervisor removes another person's."""
        document = self.document(identifier)
        changing.remove_redactions(self.access, document, self.valid(data.RedactionIdsData)["ids"])
        return self.state(document)


class Confirmation(RedactionEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, identifier: str) -> Response:
        """Keep stale redactions where they are, on the document as it was revised."""
        changing.confirm_redactions(self.access, document := self.document(identifier))
        return self.state(document)


class Finishing(RedactionEndpoint):
    @extend_schema(request=data.RedactionVersionData)
    def post(self, request: Request, identifier: str) -> Response:
        """Say that these are all the redactions it needs. Adding or removing one reopens it."""
        document = self.document(identifier)
        changing.finish_redacting(self.access, document, **self.valid(data.RedactionVersionData))
        return self.state(document)


class ClearedMetadata(RedactionEndpoint):
    @extend_schema(request=data.RedactionKeysData)
    def put(self, request: Request, identifier: str) -> Response:
        """Set which fields may go out. Supervisors only."""
        document = self.document(identifier)
        changing.clear_metadata(self.access, document, self.valid(data.RedactionKeysData)["keys"])
        return self.state(document)


class ReleasedWords(RedactionEndpoint):
    @extend_schema(request=data.RedactionKeysData)
    def put(self, request: Request, identifier: str) -> Response:
        """Set which redacted words may stand elsewhere in the document and its metadata. Supervisors only."""
        document = self.document(identifier)
        changing.release_words(self.access, document, self.valid(data.RedactionKeysData)["keys"])
        return self.state(document)


class Record(RedactionEndpoint):
    serializer_class = data.RedactionRecordData

    @extend_schema(responses=data.RedactionRecordData(many=True))
    def get(self, request: Request, identifier: str) -> Response:
        """Every redaction that the document has had, removed ones too."""
        redactions = Redaction.objects.filter(markup__document=self.document(identifier))
        return self.page_of(redactions.select_related("created_by", "removed_by"))


class Proposals(RedactionEndpoint):
    @extend_schema(parameters=[data.RedactionFindQuery], responses=data.RedactionProposalsData)
    def get(self, request: Request, identifier: str) -> Response:
        """A query's hits, personal data, or repeats of redacted words: up to 500 wordings that are not yet covered."""
        working, asked = open_working(self.document(identifier)), self.asked(data.RedactionFindQuery)
        found = showing.described(working.layout, proposals_for(working, asked["find"], asked["q"]), asked["find"])
        return Response(data.RedactionProposalsData({"proposals": found}).data)


class Part(RedactionEndpoint):
    @extend_schema(parameters=[data.RedactionWindowQuery], responses=data.RedactionItemsData)
    def get(self, request: Request, identifier: str, part: int) -> Response:
        """A page's words, or a sheet's cells."""
        layout = open_working(document := self.document(identifier)).layout
        record_view(self.access, document, "redaction")
        return Response({"items": showing.items_of(layout, part, **self.asked(data.RedactionWindowQuery))})


class PartImage(RedactionEndpoint):
    @extend_schema(responses=PICTURE)
    def get(self, request: Request, identifier: str, part: int) -> FileResponse:
        """A page of the frozen image, with nothing redacted."""
        markup = open_working(document := self.document(identifier)).markup
        record_view(self.access, document, "redaction")
        return showing.picture_response(picture_path(source_folder(markup.matter, markup.number, markup.source), part))


class Preview(RedactionEndpoint):
    serializer_class = data.RedactionPreviewData

    def get(self, request: Request, identifier: str) -> Response:
        """The text and metadata that will go out."""
        record_view(self.access, document := self.document(identifier), "redacted")
        return Response(self.get_serializer(showing.previewed(document)).data)

    @extend_schema(request=None, responses={200: data.RedactionReadinessData, 202: data.RedactionReadinessData})
    def post(self, request: Request, identifier: str) -> Response:
        """Make the redacted copy."""
        return self.call_for(PREVIEW, identifier)


class PreviewImage(RedactionEndpoint):
    @extend_schema(operation_id="redaction_preview_page", responses=PICTURE)
    def get(self, request: Request, identifier: str, part: int) -> FileResponse:
        """A page of the redacted copy."""
        folder = preparing.preview_folder(order_for(document := self.document(identifier)))
        record_view(self.access, document, "redacted")
        return showing.picture_response(picture_path(folder, part))


class PreviewFile(RedactionEndpoint):
    @extend_schema(responses=FILE)
    def get(self, request: Request, identifier: str) -> FileResponse:
        """The redacted copy, as an unstamped PDF or a workbook."""
        return showing.download_preview(self.access, self.document(identifier))


def _marks(body: dict[str, Any], layout: Layout) -> list[Mark]:
    reason = body["reason"]
    if "marks" in body:
        return [Mark(Kind(m["kind"]), m["part"], tuple(m["area"]), m["reason"] or reason) for m in body["marks"]]
    if "words" in body:
        if max(body["words"], default=-1) >= len(layout.items):
            raise Refusal("The document has no word at that position.")
        return marks_over(layout, body["words"], reason)
    try:
        if "pages" in body:
            return [Mark(Kind.PAGE, page, (), reason) for page in typed_pages(body["pages"], len(layout.sizes))]
        return [Mark(Kind.CELLS, body["sheet"], area, reason) for area in typed_cells(body["cells"])]
    except ValueError as error:
        raise Refusal(str(error)) from error
