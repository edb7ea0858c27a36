import uuid
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.coding import history
from apps.coding.blindness import refuse_if_blind
from apps.coding.decisions import VIEWER, code_document, undo, values_in_force
from apps.coding.fields import change_field, create_field
from apps.coding.importing import start_import
from apps.coding.models import Field
from apps.documents.viewing import access_document
from apps.matters.api import JobData
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.matters.writes import writing


class FieldOfMatter(serializers.PrimaryKeyRelatedField[Field]):
    queryset = Field.objects.all()

    def get_queryset(self) -> QuerySet[Field]:
        return Field.objects.filter(matter=self.context["matter"])


class FieldData(serializers.Serializer[Field]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    kind = serializers.ChoiceField(Field.Kind.choices)
    choices = serializers.ListField(child=serializers.CharField(max_length=200), required=False)
    condition_field = FieldOfMatter(allow_null=True, required=False)
    condition_values = serializers.ListField(required=False)
    retired = serializers.BooleanField(required=False)

    def get_fields(self) -> dict[str, Any]:
        required = serializers.BooleanField(required=False, help_text="Always, or on the condition if there is one.")
        return {**super().get_fields(), "required": required}


class Keyed(serializers.Serializer[Any]):
    key = serializers.CharField(
        max_length=200,
        default=lambda: uuid.uuid4().hex,
        help_text="Your own name for this save. Sending it again adds nothing, so a retry is safe.",
    )


class Careful(Keyed):
    seen = serializers.DictField(
        required=False, help_text="The values that you saw, by field name. If one that you change is stale, 409."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if stray := set(self.initial_data) - set(self.fields):
            raise serializers.ValidationError({min(stray): "This is not part of a decision. Fields go in `values`."})
        return attrs


class CodingData(Careful):
    values = serializers.DictField(help_text="By field name. Null clears a field.")


class SaveData(serializers.Serializer[Any]):
    document = serializers.CharField(source="document.identifier")
    author = serializers.CharField(source="author.username", allow_null=True)
    made_at = serializers.DateTimeField()
    how = serializers.CharField(help_text="read, imported, bulk, bulk-training or propagated.")
    values = serializers.DictField()
    in_force = serializers.BooleanField()
    is_undo = serializers.BooleanField()


class DocumentCodingData(serializers.Serializer[Any]):
    values = serializers.DictField(help_text="The values in force, by field name.")
    history = SaveData(many=True)


class SaveKey(serializers.Serializer[Any]):
    key = serializers.CharField(max_length=200, help_text="The key of your save.")


class ImportData(serializers.Serializer[Any]):
    file = serializers.FileField()
    replace = serializers.BooleanField(default=False, help_text="Also replace decisions that people made here.")


class Fields(MatterEndpoint):
    serializer_class = FieldData

    @extend_schema(responses=FieldData(many=True))
    def get(self, request: Request) -> Response:
        """What can be coded."""
        return self.page_of(self.access.matter.fields.all())

    @extend_schema(responses={201: FieldData})
    def post(self, request: Request) -> Response:
        """Define a field. Supervisors only."""
        field = create_field(self.access.matter, **self.valid(FieldData), actor=self.access.user)
        return Response(FieldData(field).data, 201)


class OneField(MatterEndpoint):
    serializer_class = FieldData

    def patch(self, request: Request, pk: int) -> Response:
        """Change or retire a field. Supervisors only."""
        field = get_object_or_404(self.access.matter.fields, pk=pk)
        change_field(field, **self.valid(FieldData, partial=True), actor=self.access.user)
        return Response(FieldData(field).data)


class DocumentCoding(MatterEndpoint):
    serializer_class = DocumentCodingData
    write_role = Role.REVIEWER

    def get(self, request: Request, identifier: str) -> Response:
        """A document's values in force, and every decision behind them. 409 if you have it to code blind."""
        matter, document = self.access.matter, access_document(self.access, identifier=identifier)
        refuse_if_blind(self.access, document)
        values = values_in_force(matter, [document.number])[document.number]
        saves = history.saves(matter, history.document_decisions(matter, document))
        return Response(DocumentCodingData({"values": values, "history": saves}).data)

    @extend_schema(request=CodingData, responses={201: DocumentCodingData})
    def post(self, request: Request, identifier: str) -> Response:
        """Code a document outside any queue. It trains every review of the fields given."""
        document = access_document(self.access, identifier=identifier)
        refuse_if_blind(self.access, document)
        code_document(self.access.matter, document, **self.valid(CodingData), origin=VIEWER, actor=self.access.user)
        return Response(self.get(request, identifier).data, 201)


class OwnDecisions(MatterEndpoint):
    serializer_class = SaveData

    @extend_schema(responses=SaveData(many=True))
    def get(self, request: Request) -> Response:
        """Your own decisions, newest first. Paging counts values; those saved together are shown together."""
        decisions = self.on_page(history.own_decisions(self.access.matter, self.access.user))
        decisions = history.readable(self.access, decisions)
        return self.get_paginated_response(SaveData(history.saves(self.access.matter, decisions), many=True).data)


class UndoCoding(MatterEndpoint):
    write_role = Role.REVIEWER

    @extend_schema(request=SaveKey, responses={204: None})
    def post(self, request: Request) -> Response:
        """Take back a save of yours that was made outside any queue."""
        key = self.valid(SaveKey)["key"]
        with writing(self.access.matter, self.access.user) as write:
            undo(write, queue=VIEWER.queue, key=key)
        return Response(status=204)


class Imports(MatterEndpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ImportData, responses={202: JobData})
    def post(self, request: Request) -> Response:
        """Import decisions from CSV. The job's `result` is the report. Supervisors only."""
        body = self.valid(ImportData)
        job = start_import(self.access.matter, body["file"], replace=body["replace"], actor=self.access.user)
        return Response(JobData(job).data, 202)
