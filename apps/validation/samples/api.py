import math
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.reviews import MAX_REASON, access_review
from apps.queues.side_queues import MAX_SAMPLE
from apps.validation.core.control import DEPTHS
from apps.validation.models import Look, Sample
from apps.validation.samples import planning, wording
from apps.validation.samples.downloads import download
from apps.validation.samples.drawing import MAX_SEED, start_sample
from apps.validation.samples.ending import Progress, Stage, abandon_sample, finish_sample, progress_of
from apps.validation.samples.looks import measured, take_look
from apps.validation.samples.records import access_sample
from apps.validation.samples.results import Result, result_of


class Share(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if math.isnan(share := super().to_internal_value(data)):
            self.fail("invalid")
        return share


class NewSample(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text=f"One of {', '.join(Sample.Kind.values)}.")
    size = serializers.IntegerField(min_value=1, max_value=MAX_SAMPLE)
    confidence = Share(min_value=0.5, max_value=0.999, default=0.95)
    seed = serializers.CharField(
        max_length=MAX_SEED, default="", allow_blank=True, help_text="If the parties agreed one."
    )
    depth = Share(default=None, allow_null=True, help_text=f"A control set's cut-off, in per cent: one of {DEPTHS}.")
    query = serializers.CharField(default="", allow_blank=True, help_text="Of a sample of a search.")
    families = serializers.BooleanField(default=False)


class SampleAbandonment(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=MAX_REASON)


class SampleSizeQuestion(serializers.Serializer[Any]):
    margin = Share(min_value=planning.LEAST_MARGIN, max_value=planning.MOST_MARGIN, help_text="0.05 for ±5%.")
    confidence = Share(min_value=0.5, max_value=0.999, default=0.95)
    population = serializers.IntegerField(min_value=1, max_value=planning.MAX_POPULATION, default=None, allow_null=True)
    expected = Share(min_value=planning.LEAST_EXPECTED, max_value=1 - planning.LEAST_EXPECTED, default=0.5)


class SampleIntervalData(serializers.Serializer[Any]):
    low = serializers.FloatField()
    estimate = serializers.FloatField()
    high = serializers.FloatField()


class SampleSizeData(serializers.Serializer[Any]):
    size = serializers.IntegerField()
    relevant = serializers.IntegerField(help_text="If the sample turns out as expected.")
    share = SampleIntervalData(help_text="The exact interval that it would then give.")
    recall = SampleIntervalData(allow_null=True, help_text="And that of a search which finds 80% of those.")
    warning = serializers.CharField(help_text="That the size is too small for its margin to hold, or empty.")


class SampleResultData(serializers.Serializer[Any]):
    frame = serializers.IntegerField(help_text="Less what was withdrawn; and so is `sample`.")
    sample = serializers.IntegerField()
    relevant = serializers.IntegerField()
    count = SampleIntervalData(help_text="Relevant documents in the frame.")
    share = SampleIntervalData()
    recall = SampleIntervalData(allow_null=True, help_text="Of an elusion test.")


class SampleRecordData(serializers.ModelSerializer[Sample]):
    kind = serializers.CharField()
    created_by = serializers.CharField()
    ended_by = serializers.CharField(allow_null=True)

    class Meta:
        model = Sample
        exclude = ["review", "queue", "answers", "coded"]


class FixedSampleData(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="sample.pk")
    name = serializers.CharField(source="sample")
    queue = serializers.CharField(source="sample.queue.key", help_text="What to give `next` and `decisions`.")
    stage = serializers.CharField(source="progress.stage", help_text=f"One of {', '.join(Stage.values)}.")
    coded = serializers.IntegerField(source="progress.coded")
    left = serializers.IntegerField(source="progress.left")
    sentence = serializers.CharField()
    notes = serializers.ListField(child=serializers.CharField())
    result = SampleResultData(allow_null=True, help_text="Null until it is finished.")
    record = SampleRecordData(source="sample")


class CutOffData(serializers.Serializer[Any]):
    depth = serializers.FloatField(source="cut_off.depth", help_text="The top of the ranking, in per cent.")
    score = serializers.FloatField(source="cut_off.points")
    documents = serializers.IntegerField(source="cut_off.documents")
    sampled = serializers.IntegerField(help_text="Control documents at or above that score.")
    relevant = serializers.IntegerField()
    precision = SampleIntervalData(allow_null=True)
    recall = SampleIntervalData(allow_null=True)
    f1 = SampleIntervalData(allow_null=True)


class ControlLookData(serializers.Serializer[Any]):
    round = serializers.IntegerField()
    trained_on = serializers.IntegerField()
    created_by = serializers.CharField()
    created_at = serializers.DateTimeField()
    sentence = serializers.CharField()
    warning = serializers.CharField()
    cut_offs = CutOffData(many=True)

    def to_representation(self, instance: Look) -> dict[str, Any]:
        told = {"sentence": wording.look_sentence(instance), "warning": wording.REPEATED_LOOKS}
        figures = {"cut_offs": measured(instance), "created_by": instance.created_by}
        return super().to_representation(vars(instance) | told | figures)


@dataclass(frozen=True)
class Shown:
    sample: Sample
    progress: Progress
    result: Result | None
    sentence: str
    notes: list[str]


def shown(sample: Sample) -> Shown:
    progress = progress_of(sample)
    return Shown(
        sample, progress, result_of(sample), wording.sentence_of(sample, progress), [*wording.notes_of(sample)]
    )


class SampleEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class: type[serializers.Serializer[Any]] = FixedSampleData

    def sample(self, pk: int, sample: int) -> Sample:
        return access_sample(access_review(self.access, pk), sample)


class SampleSize(SampleEndpoint):
    @extend_schema(parameters=[SampleSizeQuestion], responses=SampleSizeData)
    def get(self, request: Request) -> Response:
        """How many documents to draw for a margin and confidence. Supervisors only."""
        return Response(SampleSizeData(planning.plan_sample(**self.asked(SampleSizeQuestion))).data)


class Samples(SampleEndpoint):
    @extend_schema(responses=FixedSampleData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Every sample of the review, abandoned ones too. Supervisors only."""
        samples = access_review(self.access, pk).samples.select_related("queue", "created_by", "ended_by")
        page = [shown(sample) for sample in self.on_page(samples)]
        return self.get_paginated_response(FixedSampleData(page, many=True).data)

    @extend_schema(request=NewSample, responses={201: FixedSampleData})
    def post(self, request: Request, pk: int) -> Response:
        """Draw a sample, which gets a blind queue of its own. Supervisors only."""
        sample = start_sample(access_review(self.access, pk), **self.valid(NewSample), actor=self.access.user)
        return Response(FixedSampleData(shown(sample)).data, 201)


class OneSample(SampleEndpoint):
    def get(self, request: Request, pk: int, sample: int) -> Response:
        """Its record and, once it is finished, its result. Supervisors only."""
        return Response(FixedSampleData(shown(self.sample(pk, sample))).data)


class FinishSample(SampleEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int, sample: int) -> Response:
        """Freeze the answers of a sample that is fully coded, and give its result. Supervisors only."""
        finish_sample(found := self.sample(pk, sample), actor=self.access.user)
        return Response(FixedSampleData(shown(found)).data)


class AbandonSample(SampleEndpoint):
    @extend_schema(request=SampleAbandonment)
    def post(self, request: Request, pk: int, sample: int) -> Response:
        """Give it up. It stays on record, and other results of its kind mention it. Supervisors only."""
        abandon_sample(found := self.sample(pk, sample), **self.valid(SampleAbandonment), actor=self.access.user)
        return Response(FixedSampleData(shown(found)).data)


class Looks(SampleEndpoint):
    serializer_class = ControlLookData

    @extend_schema(responses=ControlLookData(many=True))
    def get(self, request: Request, pk: int, sample: int) -> Response:
        """Every ranking that was measured against a control set. Supervisors only."""
        return self.page_of(self.sample(pk, sample).looks.select_related("created_by"))

    @extend_schema(request=None, responses={201: ControlLookData})
    def post(self, request: Request, pk: int, sample: int) -> Response:
        """Measure the newest ranking against a finished control set. Each look stays on record. Supervisors only."""
        return Response(ControlLookData(take_look(self.sample(pk, sample), actor=self.access.user)).data, 201)


class SampleTable(SampleEndpoint):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, sample: int, table: str) -> HttpResponseBase:
        """Of a finished sample: `result`, `documents` or `cut-offs`. Supervisors only."""
        return download(self.sample(pk, sample), table, actor=self.access.user)
