from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.ingest import forms
from apps.ingest.api import LoadData, OrderData
from apps.ingest.core.loadfiles.columns import MEANINGS
from apps.ingest.loads import ordering
from apps.ingest.models import Preview
from apps.ingest.previews import change_preview, discard_preview, load_preview, look_at, open_preview
from apps.ingest.transfers import upload_named
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.matters.parsing import StorableJSONParser


class ReadingChoices(serializers.Serializer[Any]):
    load_files = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False), max_length=1000, help_text="With none, files load loose."
    )
    columns = serializers.DictField(
        child=serializers.ChoiceField(list(MEANINGS)),
        help_text="Fields by column, where they differ from the proposal.",
    )
    dates = serializers.ChoiceField(forms.DATE_ORDERS[1:], allow_blank=True)
    no_header = serializers.BooleanField()
    overlay = serializers.BooleanField(help_text="Update the documents that have these ids.")

    def validate_columns(self, columns: dict[str, str]) -> dict[str, str]:
        return {serializers.CharField(trim_whitespace=False).run_validation(name): columns[name] for name in columns}


class ColumnData(serializers.Serializer[Any]):
    name = serializers.CharField()
    field = serializers.CharField()
    examples = serializers.ListField(child=serializers.CharField())


class SampleRowData(serializers.Serializer[Any]):
    line = serializers.IntegerField()
    id = serializers.CharField()
    date = serializers.DateTimeField(allow_null=True)
    custodians = serializers.ListField(child=serializers.CharField())
    subject = serializers.CharField()
    text = serializers.CharField(help_text="Its start, or the path of the file that it will come from.")
    problem = serializers.CharField()


class SampleData(serializers.Serializer[Any]):
    load_file = serializers.CharField()
    image_lists = serializers.ListField(child=serializers.CharField())
    columns = ColumnData(many=True)
    rows = SampleRowData(many=True)
    ambiguous_date = serializers.CharField(help_text="A date that could be day-first or month-first, if there is one.")
    files_named = serializers.IntegerField(help_text="By its first rows.")
    files_missing = serializers.ListField(child=serializers.CharField())


class LookData(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    problem = serializers.CharField(help_text="Why it cannot be loaded as it stands. Empty if it can.")
    found = serializers.ListField(child=serializers.CharField(), help_text="The load files in its folders and zips.")
    choices = ReadingChoices(source="order")
    sample = SampleData(allow_null=True)


class PreviewData(serializers.Serializer[Preview]):
    id = serializers.IntegerField()
    labels = serializers.ListField(child=serializers.CharField(), source="order.labels")
    created_at = serializers.DateTimeField()


class PreviewEndpoint(MatterEndpoint):
    serializer_class: type[serializers.BaseSerializer] = LookData
    read_role = write_role = Role.ADMIN

    def preview(self, pk: int) -> Preview:
        return get_object_or_404(self.access.matter.previews, pk=pk)

    def look(self, preview: Preview, status: int = 200) -> Response:
        return Response(LookData({"id": preview.pk, **vars(look_at(preview))}).data, status)


class Previews(PreviewEndpoint):
    serializer_class = PreviewData
    parser_classes = [MultiPartParser, StorableJSONParser]

    @extend_schema(responses=PreviewData(many=True))
    def get(self, request: Request) -> Response:
        """The loads that wait to be confirmed. Admins only."""
        return self.page_of(self.access.matter.previews.all())

    @extend_schema(request=OrderData, responses={201: LookData})
    def post(self, request: Request) -> Response:
        """As starting a load, but nothing is loaded: the answer has the first rows and the proposed columns."""
        asked, matter = self.valid(OrderData), self.access.matter
        asked["upload"] = upload_named(self.access, asked.get("upload", ""))
        with ordering(matter, **asked) as order:
            return self.look(open_preview(matter, order, self.access.user), 201)


class OnePreview(PreviewEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        """How it would be read."""
        return self.look(self.preview(pk))

    @extend_schema(request=ReadingChoices)
    def patch(self, request: Request, pk: int) -> Response:
        """Change how it is to be read."""
        change_preview(preview := self.preview(pk), **self.valid(ReadingChoices, partial=True))
        return self.look(preview)

    def delete(self, request: Request, pk: int) -> Response:
        """Discard it, with its upload."""
        discard_preview(self.preview(pk), actor=self.access.user)
        return Response(status=204)


class LoadPreview(PreviewEndpoint):
    @extend_schema(request=None, responses={202: LoadData})
    def post(self, request: Request, pk: int) -> Response:
        """Have a worker load it as it is shown."""
        return Response(LoadData(load_preview(self.preview(pk), actor=self.access.user)).data, 202)
