from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.spreadsheets import FORMATS
from apps.documents.viewing import access_document
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.api import CertificateSettings
from apps.modeling.models import Review
from apps.modeling.reviews import MAX_REASON, access_review
from apps.validation.certificates import changing, closing, listing
from apps.validation.certificates.standing import Stage, certificate_status


class CertificateRange(serializers.Serializer[Any]):
    low = serializers.FloatField()
    estimate = serializers.FloatField()
    high = serializers.FloatField()


class CertificatePoint(CertificateRange):
    read = serializers.IntegerField()


class CertificateCost(serializers.Serializer[Any]):
    relevant = serializers.IntegerField(help_text="About how many there are in all.")
    richness = serializers.FloatField()
    by_richness = serializers.IntegerField(help_text="The draws that this richness calls for.")
    draws = serializers.IntegerField(help_text="Fewer, since each draw shrinks the frame; and only if none is a hit.")
    unread = serializers.IntegerField()


class CertificateFigures(serializers.Serializer[Any]):
    target = serializers.FloatField()
    confidence = serializers.FloatField()
    documents = serializers.IntegerField(help_text="In its scope.")
    read = serializers.IntegerField(help_text="By a person, under the request in force.")
    vouched = serializers.IntegerField(help_text="Of those, the ones read only by a supervisor's word on an import.")
    found = serializers.IntegerField()
    provisos = serializers.CharField(help_text="What must be said beside the bound, or empty.")
    most_relevant = serializers.IntegerField(allow_null=True)
    bound = serializers.FloatField(allow_null=True, help_text="Recall is at least this: found / most_relevant.")
    estimate = serializers.FloatField(allow_null=True)
    may_stop = serializers.BooleanField()
    draws = serializers.IntegerField(source="coded_draws", help_text="Up to the first that is not coded.")
    pilot_draws = serializers.IntegerField(source="pilots", help_text="Of those, the ones for the estimate alone.")
    hits = serializers.IntegerField()
    unopenable_draws = serializers.IntegerField(source="unopened", help_text="They count as misses.")
    ledger_position = serializers.IntegerField()


class CertificateSeed(serializers.Serializer[Any]):
    first_turn = serializers.IntegerField()
    sha256 = serializers.CharField()
    seed = serializers.CharField(allow_null=True, help_text="Null until the review is closed.")


class BegunCertificate(serializers.Serializer[Any]):
    number = serializers.IntegerField(source="certificate.number")
    cause = serializers.CharField(source="certificate.cause", help_text="first, scope or request.")
    begun_at = serializers.DateTimeField(source="certificate.begun_at")
    request_version = serializers.IntegerField(source="certificate.request_version")
    in_force = serializers.BooleanField()
    figures = CertificateFigures(source="status")
    seeds = CertificateSeed(many=True)


class CertificateNow(CertificateFigures):
    stage = serializers.CharField(help_text=f"One of: {', '.join(Stage)}.")
    number = serializers.IntegerField(allow_null=True, help_text="Null if it has yet to begin.")
    complete = serializers.BooleanField()
    unread = serializers.IntegerField()
    richness = CertificateRange(allow_null=True)
    left = CertificateRange(allow_null=True, help_text="Relevant documents not yet found.")
    series = CertificatePoint(many=True, help_text="Recall over the review, by all that is known now.")
    draws_needed = serializers.IntegerField(allow_null=True, help_text="About how many more would certify.")
    costly = CertificateCost(allow_null=True, help_text="Given if draws would save little over reading the rest.")
    waiting = serializers.CharField(help_text="What holds the bound up or, once closed, puts it in doubt.")


class CertificateData(CertificateNow):
    certify = serializers.BooleanField()
    closed_at = serializers.DateTimeField(allow_null=True)
    certificates = BegunCertificate(many=True)
    caution = serializers.CharField(help_text="What having begun several does to the confidence.")


class NewVouching(serializers.Serializer[Any]):
    job = serializers.IntegerField(min_value=1, max_value=2**62, help_text="The id of the import's job.")
    statement = serializers.CharField(max_length=MAX_REASON, help_text="Who read the documents, and for what request.")


class Openable(serializers.Serializer[Any]):
    document = serializers.CharField(help_text="The document's id.", trim_whitespace=False)


class NewUnopenable(Openable):
    reason = serializers.CharField(max_length=MAX_REASON)


class CertificateEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR

    def review(self, pk: int) -> Review:
        return access_review(self.access, pk)

    def standing(self, review: Review) -> Response:
        status = certificate_status(review)
        listed = listing.certificates_of(review, status)
        more = {"certify": review.certify, "closed_at": review.closed_at, "caution": listing.caution(listed)}
        return Response(
            {**CertificateNow(status).data, **more, "certificates": BegunCertificate(listed, many=True).data}
        )


class OneCertificate(CertificateEndpoint):
    @extend_schema(responses=CertificateData)
    def get(self, request: Request, pk: int) -> Response:
        """The bound on recall, and every certificate begun. Supervisors only."""
        return self.standing(self.review(pk))

    @extend_schema(request=CertificateSettings, responses=CertificateData)
    def patch(self, request: Request, pk: int) -> Response:
        """Say that the collection is complete, switch draws off or on, or before the first draw change the goal."""
        review = self.review(pk)
        changing.change_settings(review, **self.valid(CertificateSettings, partial=True), actor=self.access.user)
        return self.standing(review)


class CertificateDraws(CertificateEndpoint):
    @extend_schema(responses={(200, kind.partition(";")[0]): OpenApiTypes.BINARY for kind in FORMATS.values()})
    def get(self, request: Request, pk: int, number: int, ending: str) -> HttpResponseBase:
        """A certificate's draws as csv or xlsx, up to the first that is not coded."""
        review = self.review(pk)
        return listing.download_draws(review, get_object_or_404(review.certificates, number=number), ending)


class Vouchings(CertificateEndpoint):
    @extend_schema(request=NewVouching, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Put on record that people read the documents of an import, which then count as read."""
        changing.vouch(self.review(pk), **self.valid(NewVouching), actor=self.access.user)
        return Response(status=204)


class MarkUnopenable(CertificateEndpoint):
    @extend_schema(request=NewUnopenable, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Mark a document that nobody can open. The answer is the same whether or not it is a draw."""
        review, body = self.review(pk), self.valid(NewUnopenable)
        document = access_document(self.access, identifier=body["document"])
        changing.mark_unopenable(review, document, reason=body["reason"], actor=self.access.user)
        return Response(status=204)


class UnmarkUnopenable(CertificateEndpoint):
    @extend_schema(request=Openable, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Take that mark off, so that the document is served again."""
        review, document = self.review(pk), access_document(self.access, identifier=self.valid(Openable)["document"])
        changing.unmark_unopenable(review, document, actor=self.access.user)
        return Response(status=204)


class CloseReview(CertificateEndpoint):
    @extend_schema(request=None, responses=CertificateData)
    def post(self, request: Request, pk: int) -> Response:
        """Freeze the figures, reveal the seeds and stop the review's own queues."""
        closing.close_review(review := self.review(pk), actor=self.access.user)
        return self.standing(review)


class ReopenReview(CertificateEndpoint):
    @extend_schema(request=None, responses=CertificateData)
    def post(self, request: Request, pk: int) -> Response:
        """Go on with the same certificate and a new seed."""
        closing.reopen_review(review := self.review(pk), actor=self.access.user)
        return self.standing(review)
