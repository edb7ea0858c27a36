"""Exceptions and what was set aside. Supervisors read, and admins act."""

from typing import Any

from django.http import FileResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.models import Document
from apps.documents.viewing import access_document
from apps.ingest import exceptions, retries
from apps.ingest.core.limits import Reason
from apps.ingest.downloads import download_exceptions, download_original
from apps.ingest.exceptions import Listed, Selection
from apps.ingest.forms import PASSWORDS_HELP
from apps.ingest.models import Attempt, Replacement
from apps.ingest.transfers import upload_named
from apps.matters.api import JobData
from apps.matters.endpoints import MatterEndpoint
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.parsing import StorableJSONParser


class SelectionData(serializers.Serializer[Any]):
    reason = serializers.ChoiceField([reason.value for reason in Reason], required=False)
    kind = serializers.CharField(required=False, max_length=32)
    load = serializers.IntegerField(required=False, min_value=1, max_value=1 << 62)
    custodian = serializers.CharField(required=False, max_length=255, trim_whitespace=False)


class ChoiceData(SelectionData):
    documents = serializers.ListField(
        child=serializers.CharField(), required=False, allow_empty=False, max_length=500, help_text="Only these ids."
    )


class PasswordsData(serializers.Serializer[Any]):
    passwords = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False), default=list, help_text=PASSWORDS_HELP.partition(". ")[2]
    )


class RetryData(ChoiceData, PasswordsData):
    pass


class NewFileData(PasswordsData):
    document = serializers.CharField()
    file = serializers.FileField(required=False, help_text="Sent as multipart.")
    upload = serializers.CharField(default="", help_text="Or the id of a finished upload of one file.")


class ListedData(serializers.Serializer[Listed]):
    id = serializers.CharField(source="document.identifier")
    parent = serializers.CharField(source="document.parent.identifier", allow_null=True)  # type: ignore[assignment]
    name = serializers.CharField(source="document.name")
    kind = serializers.CharField(source="document.kind")
    size = serializers.IntegerField(source="document.size", allow_null=True)
    reason = serializers.CharField()
    detail = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    custodians = serializers.ListField(child=serializers.CharField())
    loads = serializers.ListField(child=serializers.IntegerField())


class AttemptData(serializers.ModelSerializer[Attempt]):
    document = serializers.CharField(source="identifier")
    coded_while_unreadable = serializers.BooleanField(source="coded")

    class Meta:
        model = Attempt
        fields = ["document", "source", "outcome", "detail", "added", "coded_while_unreadable"]


class ReplacementData(serializers.ModelSerializer[Replacement]):
    document = serializers.CharField(source="identifier")

    class Meta:
        model = Replacement
        fields = ["id", "document", "job", "name", "sha256", "exception", "new_name", "new_sha256"]


class ExceptionEndpoint(MatterEndpoint):
    serializer_class: type[serializers.BaseSerializer] = ListedData
    read_role = Role.SUPERVISOR
    write_role = Role.ADMIN
    set_aside = False

    def selection(self) -> Selection:
        return Selection(self.set_aside, **self.asked(SelectionData))

    def chosen(self, documents: list[str] | None = None, **narrowing: Any) -> Selection:
        found = Document.objects.filter(matter=self.access.matter, identifier__in=documents or [])
        numbers = dict(found.values_list("identifier", "number"))
        if missing := set(documents or []) - set(numbers):
            raise Refusal(f"There is no document {min(missing)!r}.")
        return Selection(numbers=sorted(numbers.values()), **narrowing)


class Exceptions(ExceptionEndpoint):
    @extend_schema(parameters=[SelectionData], responses=ListedData(many=True))
    def get(self, request: Request) -> Response:
        """The documents, with where each was found."""
        documents = exceptions.for_listing(self.selection().documents(self.access.matter))
        page = exceptions.listed(self.on_page(documents))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class Counts(ExceptionEndpoint):
    @extend_schema(parameters=[SelectionData], responses=dict[str, int])
    def get(self, request: Request) -> Response:
        """How many there are: exceptions by reason, and what is set aside by kind."""
        count = exceptions.counts_by_kind if self.set_aside else exceptions.counts_by_reason
        return Response(count(self.selection().documents(self.access.matter)))


class ExceptionsFile(ExceptionEndpoint):
    @extend_schema(parameters=[SelectionData], responses={(200, "text/csv"): str})
    def get(self, request: Request) -> HttpResponseBase:
        """The list as CSV."""
        return download_exceptions(self.access, self.selection())


class BringBack(ExceptionEndpoint):
    @extend_schema(request=ChoiceData, responses={202: JobData})
    def post(self, request: Request) -> Response:
        """Have a worker read these into the review. An empty body means all that is set aside."""
        job = retries.bring_back(self.access.matter, self.chosen(**self.valid(ChoiceData)), actor=self.access.user)
        return Response(JobData(job).data, 202)


class Retries(ExceptionEndpoint):
    serializer_class = JobData

    @extend_schema(responses=JobData(many=True))
    def get(self, request: Request) -> Response:
        """The jobs that retried, replaced or brought back, newest first."""
        return self.page_of(retries.retries_of(self.access.matter))

    @extend_schema(request=RetryData, responses={202: JobData})
    def post(self, request: Request) -> Response:
        """Have a worker read exceptions again. An empty body means all of them."""
        asked = self.valid(RetryData)
        passwords = asked.pop("passwords")
        selection = self.chosen(**asked)
        job = retries.retry_exceptions(self.access.matter, selection, passwords=passwords, actor=self.access.user)
        return Response(JobData(job).data, 202)


class Attempts(ExceptionEndpoint):
    serializer_class = AttemptData

    @extend_schema(responses=AttemptData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """What one of those jobs made of each document, starting with any that were coded while unreadable."""
        job = get_object_or_404(retries.retries_of(self.access.matter), pk=pk)
        return self.page_of(job.readings.order_by("-coded", "pk"))


class Replacements(ExceptionEndpoint):
    serializer_class = ReplacementData
    parser_classes = [MultiPartParser, StorableJSONParser]

    @extend_schema(responses=ReplacementData(many=True))
    def get(self, request: Request) -> Response:
        """The files that were replaced."""
        return self.page_of(Replacement.objects.filter(job__matter=self.access.matter))

    @extend_schema(request=NewFileData, responses={202: JobData})
    def post(self, request: Request) -> Response:
        """Have a worker read another file in place of an exception's."""
        asked = self.valid(NewFileData)
        document = access_document(self.access, identifier=asked.pop("document"))
        asked["upload"] = upload_named(self.access, asked["upload"])
        return Response(JobData(retries.replace_file(document, actor=self.access.user, **asked)).data, 202)


class Original(ExceptionEndpoint):
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, pk: int) -> FileResponse:
        """The file as it was before it was replaced."""
        return download_original(self.access, get_object_or_404(Replacement, job__matter=self.access.matter, pk=pk))
