"""Resumable uploads. Admins only, and each sees only their own."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.ingest import transfers
from apps.ingest.models import Upload, UploadFile
from apps.matters.endpoints import MatterEndpoint
from apps.matters.errors import Refusal
from apps.matters.models import Role


class PlannedFileData(serializers.Serializer[Any]):
    path = serializers.CharField(trim_whitespace=False, help_text="A name, or a path such as ann/inbox/1.eml.")
    size = serializers.IntegerField(min_value=0)
    modified = serializers.CharField(
        required=False, max_length=100, help_text="Any stamp. If all have one, the same list resumes its upload."
    )


class PlanData(serializers.Serializer[Any]):
    files = PlannedFileData(many=True, allow_empty=False)


class UploadFileData(serializers.ModelSerializer[UploadFile]):
    received = serializers.SerializerMethodField()

    class Meta:
        model = UploadFile
        fields = ["index", "path", "size", "received"]

    def get_received(self, file: UploadFile) -> int:
        return transfers.received(file)


class UploadData(serializers.ModelSerializer[Upload]):
    id = serializers.CharField(source="name")

    class Meta:
        model = Upload
        fields = ["id", "labels", "size", "created_at"]


class UploadStateData(UploadData):
    files = UploadFileData(many=True)

    class Meta(UploadData.Meta):
        fields = [*UploadData.Meta.fields, "files"]


class UploadEndpoint(MatterEndpoint):
    serializer_class: type[serializers.BaseSerializer] = UploadStateData
    read_role = write_role = Role.ADMIN

    def upload(self, name: str) -> Upload:
        return get_object_or_404(transfers.uploads_of(self.access), name=name)


class Uploads(UploadEndpoint):
    serializer_class = UploadData

    @extend_schema(responses=UploadData(many=True))
    def get(self, request: Request) -> Response:
        """Your uploads that have not been loaded."""
        return self.page_of(transfers.uploads_of(self.access))

    @extend_schema(request=PlanData, responses={201: UploadStateData})
    def post(self, request: Request) -> Response:
        """Announce files. Then send each in pieces, and give the upload's id to `loads/`."""
        upload = transfers.begin_upload(self.access.matter, self.valid(PlanData)["files"], actor=self.access.user)
        return Response(UploadStateData(upload).data, 201)


class OneUpload(UploadEndpoint):
    def get(self, request: Request, name: str) -> Response:
        """How much of each file has come."""
        return Response(UploadStateData(self.upload(name)).data)

    def delete(self, request: Request, name: str) -> Response:
        """Discard it."""
        transfers.discard_upload(self.upload(name))
        return Response(status=204)


class Pieces(UploadEndpoint):
    serializer_class = UploadFileData

    def file(self, name: str, index: int) -> UploadFile:
        return get_object_or_404(self.upload(name).files, index=index)

    def get(self, request: Request, name: str, index: int) -> Response:
        """How much of one file has come, which is where its next piece starts."""
        return Response(UploadFileData(self.file(name, index)).data)

    @extend_schema(request={"application/octet-stream": bytes}, parameters=[OpenApiParameter("offset", int)])
    def put(self, request: Request, name: str, index: int) -> Response:
        """Send the bytes from `offset` on, as many as you like. Answers 409 unless `offset` is what has come."""
        file = self.file(name, index)
        offset = serializers.IntegerField(min_value=0).run_validation(request.query_params.get("offset", 0))
        if not (length := request.headers.get("Content-Length", "")).isdecimal():
            raise Refusal("Send a piece with its Content-Length.")
        transfers.receive_piece(file, offset, request.stream, int(length))
        return Response(UploadFileData(file).data)
