from typing import Any

from django.http import FileResponse, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents import viewing
from apps.documents.downloads import download_native
from apps.documents.families import SHOWN
from apps.documents.numbers import documents_numbered, numbers_for_review
from apps.documents.pages import page_image
from apps.documents.reach import within_reach
from apps.matters.endpoints import FILE, MatterEndpoint
from apps.matters.readings import record_reading, record_view


class TextData(serializers.Serializer[Any]):
    text = serializers.CharField(source="part.text", help_text=f"Up to {viewing.PART:,} characters.")
    next_offset = serializers.IntegerField(
        source="part.next_offset", allow_null=True, help_text="If the text goes on, where `text/?offset=` continues it."
    )


class DocumentData(TextData):
    id = serializers.CharField(source="document.identifier")
    kind = serializers.CharField(source="document.kind")
    name = serializers.CharField(source="document.name")
    subject = serializers.CharField(source="document.subject")
    to = serializers.CharField(source="document.to")
    cc = serializers.CharField(source="document.cc")
    bcc = serializers.CharField(source="document.bcc")
    date = serializers.DateTimeField(source="document.date", allow_null=True)
    exception = serializers.CharField(source="document.exception")
    hidden = serializers.CharField(source="document.hidden", help_text="What its text holds that a printout would not.")
    pages = serializers.IntegerField(source="document.page_count", help_text="How many `pages/N/` can draw.")
    family = serializers.ListField(
        source="family.identifiers", child=serializers.CharField(), help_text=f"Up to {SHOWN} ids; none if it is alone."
    )

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "from": serializers.CharField(source="document.sender")}


class TextQuery(serializers.Serializer[Any]):
    offset = serializers.IntegerField(min_value=0, default=0)


class Documents(MatterEndpoint):
    serializer_class = DocumentData

    @extend_schema(responses=DocumentData(many=True))
    def get(self, request: Request) -> Response:
        """The documents that you may reach, in the order of loading."""
        every = within_reach(self.access, numbers_for_review(self.access.matter))  # No page needs OFFSET.
        numbers = self.on_page(every)
        opened = viewing.open_documents(documents_numbered(self.access.matter, numbers))
        if numbers:
            record_reading(self.access.matter, self.access.user, "documents.listed", numbers=list(numbers))
        return self.get_paginated_response(DocumentData(opened, many=True).data)


class OneDocument(MatterEndpoint):
    serializer_class = DocumentData

    def get(self, request: Request, identifier: str) -> Response:
        """A document, with the first part of its text."""
        (opened,) = viewing.open_documents([viewing.access_document(self.access, identifier=identifier)])
        record_view(self.access, opened.document)
        return Response(DocumentData(opened).data)


class DocumentText(MatterEndpoint):
    serializer_class = TextData

    @extend_schema(parameters=[TextQuery])
    def get(self, request: Request, identifier: str) -> Response:
        """A part of a long text."""
        offset = self.asked(TextQuery)["offset"]
        document = viewing.access_document(self.access, identifier=identifier)
        record_view(self.access, document, "text")
        return Response(TextData(viewing.open_documents([document], offset)[0]).data)


class DocumentNative(MatterEndpoint):
    @extend_schema(responses=FILE)
    def get(self, request: Request, identifier: str) -> FileResponse:
        """The original file. For supervisors, and reviewers who are allowed to download."""
        return download_native(self.access, viewing.access_document(self.access, identifier=identifier))


class DocumentPage(MatterEndpoint):
    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, identifier: str, page: int) -> HttpResponse:
        """A picture of one page, counted from 1."""
        return page_image(self.access, viewing.access_document(self.access, identifier=identifier), page)
