from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param

from apps.documents.viewing import access_document
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.workspace.auditlog.exports import export_log
from apps.workspace.auditlog.finding import NOBODY, Filter
from apps.workspace.auditlog.forms import DAYS, LAST_POSITION
from apps.workspace.auditlog.reading import Page, history_page, log_page
from apps.workspace.auditlog.wording import KINDS


class AuditFilter(serializers.Serializer[Any]):
    person = serializers.CharField(default="", allow_blank=True, help_text=f"A user name, or `{NOBODY}`.")
    kind = serializers.ChoiceField(list(KINDS), default="", allow_blank=True)
    document = serializers.CharField(default="", allow_blank=True, help_text="A document's id.")
    since = serializers.DateField(required=False, validators=DAYS, help_text="The first day, in the matter's zone.")
    until = serializers.DateField(required=False, validators=DAYS, help_text="The last day.")


class AuditPaging(serializers.Serializer[Any]):
    after = serializers.IntegerField(
        default=0, min_value=0, max_value=LAST_POSITION, help_text="Entries after this position, oldest first."
    )
    before = serializers.IntegerField(
        required=False, min_value=0, max_value=LAST_POSITION, help_text="Or those before this one, newest first."
    )
    limit = serializers.IntegerField(default=100, min_value=1, max_value=1000)


class AuditLinkData(serializers.Serializer[Any]):
    text = serializers.CharField()
    link = serializers.CharField(help_text="The path of a page, or empty.")


class AuditEntryData(serializers.Serializer[Any]):
    position = serializers.IntegerField()
    at = serializers.DateTimeField()
    actor = serializers.CharField(help_text="A user name; empty for the system or a command.")
    event = serializers.CharField()
    kind = serializers.CharField(help_text=f"One of {', '.join(KINDS)}.")
    sentence = serializers.CharField()
    parts = AuditLinkData(many=True, help_text="The sentence in pieces, with their links.")
    details = serializers.DictField()
    hash = serializers.CharField(allow_null=True, help_text="Null where any of the details is withheld.")


class AuditPageData(serializers.Serializer[Any]):
    results = AuditEntryData(many=True)
    next = serializers.URLField(allow_null=True)
    head = serializers.IntegerField(help_text="The position of the log's newest entry, whatever the filter.")


class LogEndpoint(MatterEndpoint):
    serializer_class = AuditPageData
    pagination_class = None

    def place(self) -> dict[str, Any]:
        asked = self.asked(AuditPaging)
        return {"beyond": asked.get("before", asked["after"]), "rising": "before" not in asked, "count": asked["limit"]}

    def answer(self, page: Page) -> Response:
        following = None
        if page.more:
            name, other = ("after", "before") if self.place()["rising"] else ("before", "after")
            here = remove_query_param(self.request.build_absolute_uri(), other)
            following = replace_query_param(here, name, page.lines[-1].position)
        return Response(AuditPageData({"results": page.lines, "next": following, "head": page.head}).data)


class AuditLog(LogEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(operation_id="audit_log", parameters=[AuditFilter, AuditPaging])
    def get(self, request: Request) -> Response:
        """The audit log, oldest first unless `before` is given. Supervisors only."""
        return self.answer(log_page(self.access, Filter(**self.asked(AuditFilter)), **self.place()))


class AuditExport(LogEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(operation_id="audit_export", parameters=[AuditFilter], responses={200: OpenApiTypes.BINARY})
    def get(self, request: Request, ending: str) -> HttpResponseBase:
        """What the filter finds as csv or xlsx, or as jsonl the whole chain, to be recomputed. Supervisors only."""
        return export_log(self.access, Filter(**self.asked(AuditFilter)), ending)


class DocumentHistory(LogEndpoint):
    @extend_schema(operation_id="document_history", parameters=[AuditPaging])
    def get(self, request: Request, identifier: str) -> Response:
        """What has happened to a document, oldest first unless `before` is given."""
        document = access_document(self.access, identifier=identifier)
        return self.answer(history_page(self.access, document, **self.place()))
