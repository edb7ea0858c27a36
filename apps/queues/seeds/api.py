from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.spreadsheets import table_response
from apps.matters.endpoints import MatterEndpoint
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.parsing import StorableJSONParser
from apps.modeling.reviews import access_review
from apps.modeling.seeds.models import Seed
from apps.modeling.seeds.seeding import MAX_TEXT
from apps.queues.api import Verdict
from apps.queues.seeds.adding import NEEDS, add_seeds
from apps.queues.seeds.listing import seed_rows, seeds_of
from apps.queues.seeds.queueing import MAX_QUEUED, retire_seed

KINDS = "; ".join(f"{kind} needs {', '.join(needs)}" for kind, needs in NEEDS.items())


class NewSeed(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text=f"{KINDS}.")
    title = serializers.CharField(max_length=200, required=False, allow_blank=True)
    text = serializers.CharField(max_length=MAX_TEXT, required=False)
    relevant = Verdict(required=False)
    file = serializers.FileField(required=False, help_text="Send the call as multipart/form-data.")
    matter = serializers.CharField(required=False, help_text="The other matter's slug.")
    documents = serializers.ListField(child=serializers.CharField(), required=False, max_length=MAX_QUEUED)
    query = serializers.CharField(max_length=MAX_TEXT, required=False)
    count = serializers.IntegerField(min_value=1, max_value=MAX_QUEUED, required=False)
    best = Verdict(default=True, help_text="The best hits by BM25; false for a random sample of the hits.")


class SeedQueueData(serializers.Serializer[Any]):
    key = serializers.CharField(source="queue.key", help_text="What `next` takes as `queue`.")
    size = serializers.IntegerField()
    coded = serializers.IntegerField()
    relevant = serializers.IntegerField()


class SeedData(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="seed.pk")
    kind = serializers.CharField(source="seed.kind")
    title = serializers.CharField(source="seed.title")
    opening = serializers.CharField(help_text="How a text begins, or how a model fits this matter.")
    relevant = serializers.BooleanField(source="seed.relevant", allow_null=True)
    origin = serializers.CharField(source="seed.origin")
    matter = serializers.CharField(help_text="The name of the matter that it came from, if you may open that.")
    digest = serializers.CharField(source="seed.digest")
    queue = SeedQueueData(source="tally", allow_null=True)
    created_by = serializers.CharField(source="seed.created_by", allow_null=True)
    created_at = serializers.DateTimeField(source="seed.created_at")
    ledger_position = serializers.IntegerField(source="seed.ledger_position")
    retired_at = serializers.DateTimeField(source="seed.retired_at", allow_null=True)
    retired_position = serializers.IntegerField(source="seed.retired_position", allow_null=True)


class WholeSeed(SeedData):
    text = serializers.CharField(source="seed.text", help_text="Of a portable model, its JSON.")


class SeedEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class = SeedData


class Seeds(SeedEndpoint):
    parser_classes = [StorableJSONParser, MultiPartParser]
    pagination_class = None

    @extend_schema(responses=SeedData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A review's seeds, beside its request: those in force, then the retired. Supervisors only."""
        return Response(SeedData(seeds_of(access_review(self.access, pk), self.access.user), many=True).data)

    @extend_schema(request=NewSeed, responses={201: SeedData(many=True)})
    def post(self, request: Request, pk: int) -> Response:
        """Add seeds of one kind. Supervisors only."""
        review, body = access_review(self.access, pk), self.valid(NewSeed)
        if body["kind"] not in NEEDS:
            raise Refusal(f"The kind is one of: {', '.join(NEEDS)}.")
        added = [seed.pk for seed in add_seeds(review, **body, actor=self.access.user)]
        return Response(SeedData(seeds_of(review, self.access.user, pk__in=added), many=True).data, 201)


class OneSeed(SeedEndpoint):
    @extend_schema(responses=WholeSeed)
    def get(self, request: Request, pk: int, seed: int) -> Response:
        """A seed with its whole text. Supervisors only."""
        review = access_review(self.access, pk)
        get_object_or_404(Seed.objects.only("pk"), review=review, pk=seed)
        return Response(WholeSeed(seeds_of(review, self.access.user, pk=seed)[0]).data)

    def delete(self, request: Request, pk: int, seed: int) -> Response:
        """Retire a seed. It stays on record, and earlier rounds still replay. Supervisors only."""
        review = access_review(self.access, pk)
        retire_seed(get_object_or_404(Seed, review=review, pk=seed), actor=self.access.user)
        return Response(status=204)


class SeedTable(SeedEndpoint):
    @extend_schema(responses={200: OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, ending: str) -> HttpResponseBase:
        """The seeds as csv or xlsx. Supervisors only."""
        review = access_review(self.access, pk)
        return table_response(f"{review.name} seeds", seed_rows(review, self.access.user), ending)
