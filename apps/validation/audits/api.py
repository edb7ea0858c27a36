from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.spreadsheets import FORMATS
from apps.matters.endpoints import FILE, MatterEndpoint
from apps.matters.models import Role, User
from apps.modeling.reviews import access_review
from apps.validation.audits import auditing, downloads, findings
from apps.validation.models import BlindAudit


class People(serializers.ListField):
    child = serializers.CharField()

    def to_internal_value(self, data: Any) -> list[User]:
        known = {user.username.casefold(): user for user in auditing.people_of(self.context["matter"])}
        names = super().to_internal_value(data)
        if unknown := [name for name in names if name.casefold() not in known]:
            raise serializers.ValidationError(f"Nobody named {unknown[0][:100]!r} works on this matter.")
        return list({known[name.casefold()] for name in names})


class Length(serializers.IntegerField):
    def to_representation(self, value: Any) -> int:
        return len(value)


class Auditors(serializers.Serializer[Any]):
    auditors = People(help_text="User names.")


class NewAudit(Auditors):
    relevant = serializers.IntegerField(default=auditing.SIZES["relevant"], help_text="How many to draw.")
    not_relevant = serializers.IntegerField(default=auditing.SIZES["not_relevant"])
    unread = serializers.IntegerField(default=auditing.SIZES["unread"])
    confidence = serializers.FloatField(default=0.95)


class Adjudicators(serializers.Serializer[Any]):
    adjudicators = People(default=list, help_text="User names. With none, any supervisor.")


class AuditAbandonment(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=auditing.MAX_REASON)


class AuditList(serializers.Serializer[Any]):
    which = serializers.ChoiceField(downloads.LISTS, default="misses")


class AuditTable(serializers.Serializer[Any]):
    table = serializers.ChoiceField(downloads.TABLES, default="figures")
    file = serializers.ChoiceField(list(FORMATS), default="csv")


class AuditIntervalData(serializers.Serializer[Any]):
    low = serializers.FloatField()
    estimate = serializers.FloatField()
    high = serializers.FloatField()


class AuditStratumData(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text="relevant, not_relevant or unread.")
    frame = serializers.CharField(source="frame_id", help_text="The digest of the documents drawn from.")
    frame_size = serializers.IntegerField()
    sample_size = Length(source="drawn")


class AuditLineData(serializers.Serializer[Any]):
    kind = serializers.CharField(source="stratum.kind")
    hits = serializers.IntegerField(help_text="How many of its sample were judged relevant.")
    relevant = AuditIntervalData(help_text="How many relevant documents the whole stratum holds.")


class AuditResultData(serializers.Serializer[Any]):
    stage = serializers.CharField(source="result.stage", help_text="blind; or adjudicated, which favours the review.")
    sentence = serializers.CharField()
    recall = AuditIntervalData(allow_null=True)
    precision = AuditIntervalData(allow_null=True)
    missed = AuditIntervalData()
    strata = AuditLineData(many=True)
    unjudged = Length(source="result.unjudged", help_text="Withdrawn or set aside first.")
    own_work = serializers.IntegerField(source="result.own_work", help_text="Judged by someone who had read them.")
    ledger_position = serializers.IntegerField(source="result.ledger_position")


class BlindAuditData(serializers.Serializer[Any]):
    number = serializers.IntegerField(source="audit.number")
    state = serializers.CharField(source="audit.state", help_text="coding, finished or abandoned.")
    confidence = serializers.FloatField(source="audit.confidence")
    drawn_by = serializers.CharField(source="audit.drawn_by.username")
    drawn_at = serializers.DateTimeField(source="audit.drawn_at")
    ended_at = serializers.DateTimeField(source="audit.ended_at", allow_null=True)
    reason = serializers.CharField(source="audit.reason", help_text="Why it was abandoned.")
    request_version = serializers.IntegerField(source="audit.request_version")
    seed = serializers.CharField(allow_null=True, help_text="Null while it is being coded.")
    seed_sha256 = serializers.CharField()
    strata = AuditStratumData(many=True)
    auditors = serializers.ListField(source="usernames", child=serializers.CharField())
    queue = serializers.CharField(source="audit.queue.key", help_text="The auditors give it to `next/`.")
    size = serializers.IntegerField()
    left = serializers.IntegerField()
    results = AuditResultData(source="findings", many=True, help_text="Empty until it is finished.")
    disagreements = serializers.IntegerField(allow_null=True)
    adjudication_queue = serializers.CharField(source="audit.adjudication.key", allow_null=True)
    left_to_adjudicate = serializers.IntegerField(allow_null=True)


class AuditedDocumentData(serializers.Serializer[Any]):
    id = serializers.CharField(source="document.identifier")
    stratum = serializers.CharField(source="stratum.kind")
    auditor = serializers.CharField(source="auditor.username", allow_null=True)
    relevant = serializers.BooleanField(allow_null=True, help_text="The auditor's answer.")
    is_miss = serializers.BooleanField()
    adjudicator = serializers.CharField(source="adjudicator.username", allow_null=True)
    ruling = serializers.BooleanField(allow_null=True)


class AuditEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class: Any = BlindAuditData

    def audit(self, pk: int, number: int) -> BlindAudit:
        return auditing.access_audit(access_review(self.access, pk), number)

    def report(self, audit: BlindAudit, status: int = 200) -> Response:
        return Response(BlindAuditData(findings.report_of(audit)).data, status)


class Audits(AuditEndpoint):
    @extend_schema(responses=BlindAuditData(many=True), operation_id="blind_audits_list")
    def get(self, request: Request, pk: int) -> Response:
        """Every blind audit drawn, abandoned ones too. Supervisors only, as are all routes below."""
        audits = self.on_page(access_review(self.access, pk).blind_audits.all())
        return self.get_paginated_response(BlindAuditData(map(findings.report_of, audits), many=True).data)

    @extend_schema(request=NewAudit, responses={201: BlindAuditData})
    def post(self, request: Request, pk: int) -> Response:
        """Draw a blind audit."""
        review, sizes = access_review(self.access, pk), self.valid(NewAudit)
        terms = {name: sizes.pop(name) for name in ("auditors", "confidence")}
        return self.report(auditing.draw_audit(review, sizes=sizes, **terms, actor=self.access.user), 201)


class OneAudit(AuditEndpoint):
    def get(self, request: Request, pk: int, number: int) -> Response:
        """An audit's record, progress and results."""
        return self.report(self.audit(pk, number))


class ChangeAuditors(AuditEndpoint):
    @extend_schema(request=Auditors)
    def put(self, request: Request, pk: int, number: int) -> Response:
        """Change who codes the rest."""
        auditing.change_auditors(audit := self.audit(pk, number), **self.valid(Auditors), actor=self.access.user)
        return self.report(audit)


class Abandon(AuditEndpoint):
    @extend_schema(request=AuditAbandonment)
    def post(self, request: Request, pk: int, number: int) -> Response:
        """Give up an unfinished audit. It stays on record."""
        auditing.abandon_audit(audit := self.audit(pk, number), **self.valid(AuditAbandonment), actor=self.access.user)
        return self.report(audit)


class Finish(AuditEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int, number: int) -> Response:
        """Freeze the answers and give the result. 409 while a document is uncoded."""
        auditing.finish_audit(audit := self.audit(pk, number), actor=self.access.user)
        return self.report(audit)


class Adjudicate(AuditEndpoint):
    @extend_schema(request=Adjudicators)
    def post(self, request: Request, pk: int, number: int) -> Response:
        """Send the unsettled disagreements to an adjudication queue."""
        audit = self.audit(pk, number)
        auditing.send_to_adjudication(audit, **self.valid(Adjudicators), actor=self.access.user)
        return self.report(audit)


class FinishAdjudication(AuditEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int, number: int) -> Response:
        """Freeze the rulings and give the second result. 409 while a disagreement is unsettled."""
        auditing.finish_adjudication(audit := self.audit(pk, number), actor=self.access.user)
        return self.report(audit)


class Documents(AuditEndpoint):
    @extend_schema(parameters=[AuditList], responses=AuditedDocumentData(many=True))
    def get(self, request: Request, pk: int, number: int) -> Response:
        """The misses, all disagreements, or the whole sample. Empty until the audit is finished."""
        audit = self.audit(pk, number)
        every = findings.listed(audit, self.access.user, **self.asked(AuditList))
        numbers = self.on_page(every)
        return self.get_paginated_response(AuditedDocumentData(findings.rows_of(audit, numbers), many=True).data)


class Download(AuditEndpoint):
    @extend_schema(parameters=[AuditTable], responses=FILE)
    def get(self, request: Request, pk: int, number: int) -> HttpResponseBase:
        """The figures or a list of documents, as a file."""
        audit, asked = self.audit(pk, number), self.asked(AuditTable)
        return downloads.download(audit, self.access.user, table=asked["table"], format=asked["file"])
