from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request as Call
from rest_framework.response import Response

from apps.coding.api import FieldOfMatter
from apps.coding.blindness import refuse_if_blind
from apps.documents.viewing import access_document
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.core.protocol_names import CAL, NAMES
from apps.modeling.models import CONFIDENCE, MODEL, TARGET, Request, Round
from apps.modeling.ranking import scores_of
from apps.modeling.reviews import (
    MAX_BATCH,
    MAX_RATE,
    MAX_REQUEST,
    access_review,
    change_review,
    create_review,
    reviews_open_to,
    revise_request,
    settings_of,
)
from apps.modeling.status import status_of


class Wording(serializers.Serializer[Any]):
    request = serializers.CharField(max_length=MAX_REQUEST, help_text="What is sought. The model starts from it.")
    guidance = serializers.CharField(max_length=MAX_REQUEST, default="", allow_blank=True, help_text="For reviewers.")


class ReviewSettings(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    batch = serializers.IntegerField(min_value=1, max_value=MAX_BATCH, default=1, help_text="Decisions per round.")
    families = serializers.BooleanField(
        default=True, help_text="Serve a family together, its best-ranked member first."
    )
    order = serializers.CharField(max_length=32, default=MODEL, help_text="model, plain, bm25, or another ranking.")
    order_argument = serializers.CharField(
        max_length=MAX_REQUEST, default="", allow_blank=True, help_text="For bm25, the query; for rules, their id."
    )
    hourly_rate = serializers.FloatField(
        min_value=0, max_value=MAX_RATE, default=None, allow_null=True, help_text="Only the dashboard shows it."
    )
    currency = serializers.CharField(max_length=8, default="", allow_blank=True, help_text="Such as $ or EUR.")


class CertificateSettings(serializers.Serializer[Any]):
    certify = serializers.BooleanField(default=True, help_text="Mix random draws into the queue, to bound recall.")
    target = serializers.FloatField(default=TARGET, help_text="The recall to certify, from 0.5 to 0.999.")
    confidence = serializers.FloatField(default=CONFIDENCE, help_text="From 0.5 to 0.999.")
    complete = serializers.BooleanField(
        default=False, help_text="No more documents are to come, so certifying may begin."
    )


class NewReview(ReviewSettings, Wording, CertificateSettings):
    field = FieldOfMatter(required=False, help_text="By default Responsive or, if a review has that, a new field.")
    scope = serializers.IntegerField(default=None, allow_null=True, help_text="A saved search's id. By default, all.")
    protocol = serializers.CharField(default=CAL, help_text=f"One of {', '.join(NAMES)}. Only cal has a certificate.")


class Revision(Wording):
    guidance = serializers.CharField(max_length=MAX_REQUEST, required=False, allow_blank=True, help_text="Or as it is.")
    change = serializers.ChoiceField(Request.Change.choices)


class RequestData(serializers.ModelSerializer[Request]):
    request = serializers.CharField(source="text")

    class Meta:
        model = Request
        fields = ["version", "request", "guidance", "change", "created_at"]


class ReviewData(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="review.pk")
    name = serializers.CharField(source="review.name")
    field = serializers.IntegerField(source="review.field_id")
    batch = serializers.IntegerField(source="review.batch")
    families = serializers.BooleanField(source="review.families")
    learner = serializers.CharField(source="review.learner")
    request = serializers.CharField(source="review.request.text")
    request_version = serializers.IntegerField(source="review.request_version")
    order = serializers.CharField(source="review.order")
    order_argument = serializers.CharField(source="review.order_argument")
    protocol = serializers.CharField(source="review.protocol")
    scope_version = serializers.IntegerField(source="review.scope_version")
    closed_at = serializers.DateTimeField(source="review.closed_at", allow_null=True)
    collected = serializers.IntegerField(help_text="The matter's documents.")
    culled = serializers.IntegerField()
    documents = serializers.IntegerField(help_text="Those in scope. `coded`, `relevant` and `in_doubt` are of these.")
    coded = serializers.IntegerField(help_text="Documents with a value in force that is not in doubt.")
    relevant = serializers.IntegerField()
    in_doubt = serializers.IntegerField(help_text="Coded under an earlier request, and queued again.")
    rounds = serializers.IntegerField()
    trained_on = serializers.IntegerField(help_text="The decisions behind the ranking being served.")


class RoundData(serializers.ModelSerializer[Round]):
    class Meta:
        model = Round
        exclude = ["id", "review", "head", "manifest"]


class ScoreData(serializers.Serializer[Any]):
    review = serializers.IntegerField()
    score = serializers.FloatField(help_text="In points, not per cent: above 50, the model leans to relevant.")
    rank = serializers.IntegerField()


class Reviews(MatterEndpoint):
    serializer_class = ReviewData

    @extend_schema(responses=ReviewData(many=True))
    def get(self, request: Call) -> Response:
        """The reviews open to you."""
        reviews = self.on_page(reviews_open_to(self.access))
        return self.get_paginated_response(ReviewData(list(map(status_of, reviews)), many=True).data)

    @extend_schema(request=NewReview, responses={201: ReviewData})
    def post(self, request: Call) -> Response:
        """Start a review. Supervisors only."""
        review = create_review(self.access.matter, **self.valid(NewReview), actor=self.access.user)
        return Response(ReviewData(status_of(review)).data, 201)


class OneReview(MatterEndpoint):
    serializer_class = ReviewData

    def get(self, request: Call, pk: int) -> Response:
        """How far a review has come."""
        return Response(ReviewData(status_of(access_review(self.access, pk))).data)

    @extend_schema(request=ReviewSettings)
    def patch(self, request: Call, pk: int) -> Response:
        """Change a review's settings. Supervisors only."""
        review = access_review(self.access, pk)
        changes = self.valid(ReviewSettings, partial=True)
        new_order = changes.get("order", review.order) != review.order
        settings: dict[str, Any] = settings_of(review) | ({"order_argument": ""} if new_order else {}) | changes
        change_review(review, **settings, actor=self.access.user)
        return Response(ReviewData(status_of(review)).data)


class Requests(MatterEndpoint):
    serializer_class = RequestData

    @extend_schema(responses=RequestData(many=True))
    def get(self, request: Call, pk: int) -> Response:
        """Every version of the request, newest first."""
        return self.page_of(access_review(self.access, pk).requests.order_by("-version"))

    @extend_schema(request=Revision, responses={201: RequestData})
    def post(self, request: Call, pk: int) -> Response:
        """Issue a new version of the request. Supervisors only."""
        revised = revise_request(access_review(self.access, pk), **self.valid(Revision), actor=self.access.user)
        return Response(RequestData(revised).data, 201)


class Rounds(MatterEndpoint):
    serializer_class = RoundData
    read_role = Role.SUPERVISOR

    @extend_schema(responses=RoundData(many=True))
    def get(self, request: Call, pk: int) -> Response:
        """The record of each training, newest first. Supervisors only."""
        return self.page_of(access_review(self.access, pk).rounds.defer("head", "manifest").order_by("-number"))


class Scores(MatterEndpoint):
    read_role = Role.SUPERVISOR
    pagination_class = None

    @extend_schema(responses=ScoreData(many=True))
    def get(self, request: Call, identifier: str) -> Response:
        """A document's score and rank in each review. Supervisors only."""
        refuse_if_blind(self.access, document := access_document(self.access, identifier=identifier))
        scores = scores_of(self.access.matter, document.number)
        return Response([{"review": review.pk, **vars(score)} for review, score in scores.items()])
