from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.access import signed_in
from apps.matters.endpoints import MatterEndpoint
from apps.matters.matters import matter_named
from apps.matters.models import Role
from apps.matters.signin.api import SiteEndpoint
from apps.workspace.keeping import operations, shelf
from apps.workspace.models import Operation


class OperationData(serializers.ModelSerializer[Operation]):
    kind = serializers.CharField(help_text="archive, restore, delete, download or remove.")
    state = serializers.CharField(help_text="waiting, running, done or failed.")

    class Meta:
        model = Operation
        fields = ["id", "kind", "slug", "name", "file", "actor", "state", "stage", "done", "total", "result", "error"]
        fields += ["created_at", "finished_at"]


class ArchiveFileData(serializers.Serializer[Any]):
    name = serializers.CharField()
    size = serializers.IntegerField()
    changed_at = serializers.DateTimeField()


class NewArchiveData(serializers.Serializer[Any]):
    matter = serializers.SlugField(max_length=64)


class ArchiveUploadData(serializers.Serializer[Any]):
    file = serializers.FileField()


class MatterRestoreData(serializers.Serializer[Any]):
    slug = serializers.CharField(max_length=64, default="", allow_blank=True, help_text="If not the archive's own.")
    name = serializers.CharField(max_length=200, default="", allow_blank=True)
    same = serializers.ListField(
        child=serializers.CharField(max_length=301),
        default=list,
        help_text="People who have an account here: `ann`, or `ann=ann.lee` if it has another name.",
    )
    without_members = serializers.BooleanField(default=False, help_text="Nobody is given a role.")


class MatterDeletionData(serializers.Serializer[Any]):
    confirm = serializers.CharField(max_length=200, help_text="The matter's short name.")


class Archives(SiteEndpoint):
    serializer_class = ArchiveFileData
    pagination_class = None

    @extend_schema(operation_id="archives_list", responses=ArchiveFileData(many=True))
    def get(self, request: Request) -> Response:
        """The archives on the server. Site admins only."""
        return Response(ArchiveFileData(shelf.listed(), many=True).data)

    @extend_schema(request=NewArchiveData, responses={202: OperationData})
    def post(self, request: Request) -> Response:
        """Archive a matter."""
        matter = matter_named(self.valid(NewArchiveData)["matter"])
        return Response(OperationData(operations.start_archive(matter, actor=signed_in(request))).data, 202)


class ArchiveUploads(SiteEndpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ArchiveUploadData, responses={201: ArchiveFileData})
    def post(self, request: Request) -> Response:
        """Put an archive on the server."""
        name = shelf.add(self.valid(ArchiveUploadData)["file"])
        return Response(ArchiveFileData(next(each for each in shelf.listed() if each.name == name)).data, 201)


class OneArchive(SiteEndpoint):
    @extend_schema(responses={(200, "application/x-tar"): OpenApiTypes.BINARY})
    def get(self, request: Request, file: str) -> FileResponse:
        """Download it."""
        return shelf.download(file, actor=signed_in(request))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, file: str) -> Response:
        """Remove it from the server."""
        shelf.remove(file, actor=signed_in(request))
        return Response(status=204)


class Restore(SiteEndpoint):
    @extend_schema(request=MatterRestoreData, responses={202: OperationData})
    def post(self, request: Request, file: str) -> Response:
        """Restore its matter."""
        path, asked = shelf.path_or_404(file), self.valid(MatterRestoreData)
        return Response(OperationData(operations.start_restore(path, **asked, actor=signed_in(request))).data, 202)


class Operations(SiteEndpoint):
    serializer_class = OperationData

    @extend_schema(operation_id="operations_list", responses=OperationData(many=True))
    def get(self, request: Request) -> Response:
        """The record of archives, restores and deletions, newest first. Site admins only."""
        return self.page_of(Operation.objects.all())


class OneOperation(SiteEndpoint):
    serializer_class = OperationData

    def get(self, request: Request, pk: int) -> Response:
        """Its progress and result."""
        return Response(OperationData(get_object_or_404(Operation, pk=pk)).data)

    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Retry one that has failed."""
        operations.retry_operation(operation := get_object_or_404(Operation, pk=pk))
        return Response(OperationData(operation).data)


class Deletion(MatterEndpoint):
    read_role = write_role = Role.ADMIN

    @extend_schema(request=MatterDeletionData, responses={202: OperationData})
    def post(self, request: Request) -> Response:
        """Delete the matter for good, with its files. It is closed to everyone at once. Admins only."""
        typed = self.valid(MatterDeletionData)["confirm"]
        operation = operations.start_deletion(self.access.matter, confirmation=typed, actor=self.access.user)
        return Response(OperationData(operation).data, 202)
