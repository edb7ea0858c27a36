"""The privilege log and its reconciliation, for supervisors."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pyroaring import BitMap
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.models import Document
from apps.matters.api import JobData
from apps.matters.errors import Refusal
from apps.matters.models import Job
from apps.productions.privilege import log_editing
from apps.productions.privilege.api import Supervised
from apps.productions.privilege.log import logged_claims
from apps.productions.privilege.log_editing import AT_ONCE, LONGEST, digest_of
from apps.productions.privilege.log_export import access_export, download_export, export_log, found_in_log
from apps.productions.privilege.log_lines import Drafter
from apps.productions.privilege.reconciling import export_reconciliation, reconciliation_for


class LogLineData(serializers.Serializer[Any]):
    document = serializers.CharField(source="document.identifier")
    log_id = serializers.CharField(help_text="Empty until it is first exported.")
    bates = serializers.CharField()
    attached_to = serializers.CharField()
    date = serializers.DateTimeField(allow_null=True)
    author = serializers.CharField(help_text="* marks an attorney, and † a person at a law firm.")
    to = serializers.CharField()
    cc = serializers.CharField()
    bcc = serializers.CharField()
    type = serializers.CharField()
    treatment = serializers.CharField(help_text="Withheld or Redacted.")
    basis = serializers.CharField()
    description = serializers.CharField()
    is_draft = serializers.BooleanField(help_text="Nobody has written its description.")
    subject = serializers.CharField(help_text="Empty unless it is approved.")
    own_subject = serializers.CharField(help_text="The subject line or file name that could be approved.")


class LoggedDocuments(serializers.Serializer[Any]):
    documents = serializers.ListField(child=serializers.CharField(), default=list, max_length=AT_ONCE, help_text="Ids.")


class LogDescription(LoggedDocuments):
    query = serializers.CharField(default="", help_text="Or every entry that this search finds.")
    description = serializers.CharField(allow_blank=True, max_length=LONGEST, help_text="Empty for the draft.")


class LogSubjects(serializers.Serializer[Any]):
    subjects = serializers.DictField(
        child=serializers.CharField(trim_whitespace=False), help_text="By id, the exact text that you approve."
    )


class LogFormat(serializers.Serializer[Any]):
    format = serializers.CharField(default="xlsx", help_text="xlsx or csv.")


class LogExport(LogFormat):
    query = serializers.CharField(default="", allow_blank=True, help_text="Only the entries that this search finds.")


class LogCountData(serializers.Serializer[Any]):
    name = serializers.CharField(source="label")
    withheld = serializers.IntegerField()
    redacted = serializers.IntegerField()


class LogMismatchData(serializers.Serializer[Any]):
    name = serializers.CharField()
    sentence = serializers.CharField()
    remedy = serializers.CharField()
    documents = serializers.IntegerField(source="size")


class LogReconciliationData(serializers.Serializer[Any]):
    counts = LogCountData(many=True)
    volumes = LogCountData(many=True)
    mismatches = LogMismatchData(many=True)


class UntalliedData(serializers.Serializer[Any]):
    document = serializers.CharField(source="document.identifier")
    log_id = serializers.CharField()
    bates = serializers.CharField()
    mismatch = serializers.CharField(source="mismatch.name")


class LogEndpoint(Supervised):
    def numbers(self, identifiers: list[str]) -> dict[str, int]:
        documents = Document.objects.filter(matter=self.access.matter, identifier__in=identifiers[:AT_ONCE])
        found = dict(documents.values_list("identifier", "number"))
        if unknown := [each for each in identifiers if each not in found]:
            raise Refusal(f"There is no document {unknown[0]!r} among the first {AT_ONCE} named.")
        return found


class Log(LogEndpoint):
    serializer_class = LogLineData

    @extend_schema(parameters=[OpenApiParameter("q", description="A search.")], responses=LogLineData(many=True))
    def get(self, request: Request) -> Response:
        """The privilege log as it stands."""
        claims = logged_claims(self.access.matter)
        every = found_in_log(self.access, claims, request.query_params.get("q", ""))
        numbers = self.on_page(every)
        lines = Drafter(self.access.matter, claims).lines(numbers)
        return self.get_paginated_response(LogLineData(lines, many=True).data)


class Descriptions(LogEndpoint):
    @extend_schema(request=LogDescription, responses={204: None})
    def post(self, request: Request) -> Response:
        """Give one description to one entry or many."""
        said, matter = self.valid(LogDescription), self.access.matter
        numbers = BitMap(self.numbers(said["documents"]).values())
        if said["query"]:
            numbers |= found_in_log(self.access, logged_claims(matter), said["query"])
        log_editing.describe(matter, numbers, said["description"], actor=self.access.user)
        return Response(status=204)


class Subjects(LogEndpoint):
    @extend_schema(request=LogSubjects, responses={204: None})
    def post(self, request: Request) -> Response:
        """Approve subject lines or file names for the log. 409 if one is not what its document has now."""
        subjects = self.valid(LogSubjects)["subjects"]
        seen = {number: digest_of(subjects[identifier]) for identifier, number in self.numbers(list(subjects)).items()}
        log_editing.approve_subjects(self.access.matter, seen, actor=self.access.user)
        return Response(status=204)


class WithdrawSubjects(LogEndpoint):
    @extend_schema(request=LoggedDocuments, responses={204: None})
    def post(self, request: Request) -> Response:
        """Take approved subjects out of the log."""
        numbers = BitMap(self.numbers(self.valid(LoggedDocuments)["documents"]).values())
        log_editing.withdraw_subjects(self.access.matter, numbers, actor=self.access.user)
        return Response(status=204)


class Export(LogEndpoint):
    @extend_schema(request=LogExport, responses={200: OpenApiTypes.BINARY, 202: JobData})
    def post(self, request: Request) -> HttpResponseBase:
        """The log, for the other side; or, for a long one, the job that makes it. New entries get their log ids."""
        made = export_log(self.access, **self.valid(LogExport))
        return Response(JobData(made).data, 202) if isinstance(made, Job) else made


class Exported(LogEndpoint):
    @extend_schema(responses={200: OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The file that an export's job made. It answers 409 until the job is done, and once the log has changed."""
        return download_export(self.access, access_export(self.access, pk))


class Reconciliation(LogEndpoint):
    serializer_class = LogReconciliationData

    def get(self, request: Request) -> Response:
        """Withheld and redacted counts, against the log and the volumes."""
        return Response(LogReconciliationData(reconciliation_for(self.access)).data)


class Untallied(LogEndpoint):
    serializer_class = UntalliedData

    @extend_schema(responses=UntalliedData(many=True))
    def get(self, request: Request) -> Response:
        """Each document that does not tally."""
        found: Any = reconciliation_for(self.access)
        return self.page_of(found)


class ExportReconciliation(LogEndpoint):
    @extend_schema(request=LogFormat, responses={200: OpenApiTypes.BINARY})
    def post(self, request: Request) -> HttpResponseBase:
        """The reconciliation as a spreadsheet, for our own side."""
        return export_reconciliation(self.access, **self.valid(LogFormat))
