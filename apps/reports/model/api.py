from typing import Any

from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.viewing import access_document
from apps.matters.endpoints import MatterEndpoint
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Role
from apps.modeling.models import Review
from apps.modeling.ranking import newest_round
from apps.modeling.replay.replaying import numbered_round
from apps.modeling.reviews import access_review
from apps.reports.api import FILE
from apps.reports.model import downloads, serializers
from apps.reports.model.explaining import explain
from apps.reports.model.inquiries import Kind, answer_for, inquire, newest_inquiry
from apps.reports.model.models import Inquiry
from apps.reports.model.terms import Data, newest_terms


class ModelEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    pagination_class = None

    @property
    def review(self) -> Review:
        return access_review(self.access, self.kwargs["pk"])

    def terms(self) -> Data:
        if not (round_ := newest_round(self.review)):
            raise Conflict("The model has not been trained yet.")
        return {"round": round_.number, "terms": newest_terms(round_)}

    def explanation(self, identifier: str) -> Data:
        return explain(self.access, self.review, access_document(self.access, identifier=identifier))

    def download(self, name: str, sheets: downloads.Sheets) -> HttpResponseBase:
        return downloads.download(self.access, self.review, name, sheets, self.kwargs["ending"])


class Terms(ModelEndpoint):
    @extend_schema(responses=serializers.NewestTerms)
    def get(self, request: Request, pk: int) -> Response:
        """The newest model's strongest terms either way. Supervisors only."""
        return Response(serializers.NewestTerms(self.terms()).data)


class TermsDownload(ModelEndpoint):
    @extend_schema(responses=FILE, operation_id="model_terms_download")
    def get(self, request: Request, pk: int, ending: str) -> HttpResponseBase:
        """The same, as csv or xlsx."""
        newest = self.terms()
        return self.download(f"round-{newest['round']}-terms", downloads.term_sheets(newest["terms"]))


class DocumentExplanation(ModelEndpoint):
    @extend_schema(responses=serializers.Explanation)
    def get(self, request: Request, pk: int, identifier: str) -> Response:
        """Why a document scored as it did in the newest round. Supervisors only."""
        return Response(serializers.Explanation(self.explanation(identifier)).data)


class ExplanationDownload(ModelEndpoint):
    @extend_schema(responses=FILE, operation_id="model_explanation_download")
    def get(self, request: Request, pk: int, identifier: str, ending: str) -> HttpResponseBase:
        """The same, as csv or xlsx."""
        return self.download(f"explanation-{identifier}", downloads.explanation_sheets(self.explanation(identifier)))


class RoundsDownload(ModelEndpoint):
    @extend_schema(responses=FILE, operation_id="model_rounds_download")
    def get(self, request: Request, pk: int, ending: str) -> HttpResponseBase:
        """Every round, as csv or xlsx. Supervisors only."""
        return self.download("rounds", downloads.round_sheets(self.review))


class Asked(ModelEndpoint):
    kind: Kind

    def newest(self) -> Inquiry:
        if inquiry := newest_inquiry(self.review, self.kind, self.kwargs["number"], self.kwargs.get("other")):
            return inquiry
        raise Http404


class Asking(Asked):
    def get(self, request: Request, **_: int) -> Response:
        """The newest job that was asked for, and its answer. 404 if none was. Supervisors only."""
        return self._shown(self.newest(), 200)

    def post(self, request: Request, pk: int, number: int, other: int | None = None) -> Response:
        """Start a job that works it out. Supervisors only."""
        review = self.review
        try:
            for each in (number, number if other is None else other):
                numbered_round(review, each)
        except Refusal as refusal:  # It is part of the address.
            raise NotFound(str(refusal)) from refusal
        return self._shown(inquire(review, self.kind, number, other, actor=self.access.user), 202)

    def _shown(self, inquiry: Inquiry, status: int) -> Response:
        return Response(
            self.get_serializer({"job": inquiry.job, "answer": answer_for(self.access, inquiry)}).data, status
        )


class AnswerDownload(Asked):
    def get(self, request: Request, number: int, other: int | None = None, **_: Any) -> HttpResponseBase:
        """The answer, as csv or xlsx."""
        if not (answer := answer_for(self.access, self.newest())):
            raise Conflict("It has not been worked out yet.")
        name = f"round-{number}-{self.kind}" + ("" if other is None else f"-{other}")
        return self.download(name, downloads.answer_sheets(self.kind, answer))


@extend_schema_view(post=extend_schema(request=None, responses={202: serializers.RoundReplay}))
class Replays(Asking):
    kind, serializer_class = Kind.REPLAY, serializers.RoundReplay


@extend_schema_view(post=extend_schema(request=None, responses={202: serializers.RoundFit}))
class Fits(Asking):
    kind, serializer_class = Kind.FIT, serializers.RoundFit


@extend_schema_view(post=extend_schema(request=None, responses={202: serializers.RoundComparison}))
class Comparisons(Asking):
    kind, serializer_class = Kind.COMPARISON, serializers.RoundComparison


@extend_schema_view(get=extend_schema(responses=FILE, operation_id="round_replay_download"))
class ReplayDownload(AnswerDownload):
    kind = Kind.REPLAY


@extend_schema_view(get=extend_schema(responses=FILE, operation_id="round_fit_download"))
class FitDownload(AnswerDownload):
    kind = Kind.FIT


@extend_schema_view(get=extend_schema(responses=FILE, operation_id="round_comparison_download"))
class ComparisonDownload(AnswerDownload):
    kind = Kind.COMPARISON
