from dataclasses import asdict
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.reviews import MAX_REASON, MAX_REQUEST, access_review
from apps.protocols import figures
from apps.protocols.choosing import OPTIONS, choose_protocol
from apps.protocols.core.protocol import NAMES, Stage
from apps.protocols.freezing import cut_off, unfreeze
from apps.protocols.models import TrainingRound
from apps.protocols.state import State
from apps.protocols.steps import take_step
from apps.protocols.wording import sentence_of
from apps.validation.samples.api import CutOffData, SampleIntervalData, Share

USUAL: dict[str, Any] = {"required": False, "allow_null": True}


class ProtocolSettings(serializers.Serializer[Any]):
    kind = serializers.CharField(required=False, help_text=f"One of {', '.join(NAMES)}.")
    mix = serializers.ListField(
        child=serializers.IntegerField(), min_length=3, max_length=3, help_text="Ranked, uncertain, diverse.", **USUAL
    )
    by_hand = serializers.BooleanField(
        help_text="SPL trains on the hits of searches, not on random documents.", **USUAL
    )
    round_size = serializers.IntegerField(**USUAL)
    rounds = serializers.IntegerField(help_text="The most rounds of training.", **USUAL)
    tolerance = Share(
        help_text="Training is stable once F1 has gained no more than this in `patience` rounds.", **USUAL
    )
    patience = serializers.IntegerField(**USUAL)
    target = Share(help_text="The recall of the suggested cut-off.", **USUAL)


class NewTrainingRound(serializers.Serializer[Any]):
    source = serializers.RegexField(  # type: ignore[assignment]
        f"^({'|'.join(TrainingRound.Source.values)})$",
        default=TrainingRound.Source.PROTOCOL.value,
        help_text="protocol, search, or coded for what has been coded already.",
        error_messages={"invalid": "Give protocol, search or coded."},
    )
    query = serializers.CharField(default="", allow_blank=True, max_length=MAX_REQUEST)


class NewCut(serializers.Serializer[Any]):
    depth = Share(default=None, allow_null=True, help_text="One of the curve's, in per cent. Not for similarity.")
    near_relevant = Share(default=None, allow_null=True, help_text="For similarity: a cosine.")
    near_irrelevant = Share(default=None, allow_null=True)
    accept = serializers.BooleanField(default=False, help_text="Take what is predicted relevant, unread.")


class Unfreezing(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=MAX_REASON)


class TrainingRoundData(serializers.Serializer[Any]):
    number = serializers.IntegerField(source="round.number")
    chosen = serializers.CharField(source="round.source")
    query = serializers.CharField(source="round.query")
    size = serializers.IntegerField()
    relevant = serializers.IntegerField()
    ended_at = serializers.DateTimeField(source="round.ended_at", allow_null=True)
    trained_on = serializers.IntegerField(source="round.trained_on", allow_null=True)
    f1 = SampleIntervalData(allow_null=True, help_text="On the control set, at the depth where it is highest.")
    depth = serializers.FloatField(allow_null=True)


class FrozenCurveData(serializers.Serializer[Any]):
    measured = CutOffData()
    uncoded = serializers.IntegerField()
    suggested = serializers.BooleanField()


class SeedNearnessData(serializers.Serializer[Any]):
    cosine = serializers.FloatField()
    relevant = serializers.IntegerField(help_text="Uncoded documents at least so near to a relevant seed.")
    irrelevant = serializers.IntegerField()
    grey = serializers.IntegerField(help_text="Left to review if this cosine is picked for both.")


class FreezeData(serializers.Serializer[Any]):
    round = serializers.IntegerField()
    trained_on = serializers.IntegerField()
    digest = serializers.CharField(help_text="SHA-256 of its scores.")
    agreement = serializers.FloatField(allow_null=True, help_text="Of the model that scored later documents, with it.")
    created_at = serializers.DateTimeField()


class ProtocolCutData(serializers.Serializer[Any]):
    depth = serializers.FloatField(allow_null=True)
    levels = serializers.ListField(child=serializers.FloatField(), help_text="The learner's own score, or two cosines.")
    accept = serializers.BooleanField()
    created_at = serializers.DateTimeField()


class ProtocolStepData(serializers.Serializer[Any]):
    id = serializers.IntegerField(help_text="The job's.")
    state = serializers.CharField()
    error = serializers.CharField()


class ProtocolValidationData(serializers.Serializer[Any]):
    recall = SampleIntervalData(allow_null=True, help_text="Of what was read as relevant and what was accepted.")
    precision = SampleIntervalData(allow_null=True, help_text="Of what was accepted.")
    missed = SampleIntervalData(source="left.total")


class ProtocolData(serializers.Serializer[Any]):
    settings = ProtocolSettings(help_text="With the usual values filled in.")
    stage = serializers.CharField(help_text=f"One of {', '.join(Stage)}.")
    sentence = serializers.CharField()
    step = ProtocolStepData(allow_null=True, help_text="The latest step, while it runs or if it failed.")
    to_read = serializers.IntegerField(help_text="Of the open round, or of what the cut-off sent to reviewers.")
    rounds = TrainingRoundData(many=True)
    freeze = FreezeData(allow_null=True)
    curve = FrozenCurveData(many=True)
    nearness = SeedNearnessData(many=True)
    cut = ProtocolCutData(allow_null=True)
    sizes = serializers.DictField(child=serializers.IntegerField(), allow_null=True, help_text="Of the cut's sets.")
    unclassed = serializers.IntegerField(help_text="Uncoded documents that have come in since the cut-off.")
    validation = ProtocolValidationData(allow_null=True)


class ProtocolEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class = ProtocolData

    def answer(self, pk: int, status: int = 200) -> Response:
        state = State(access_review(self.access, pk))
        job = state.job  # First: once it has ended, all that is read afterwards has its effects.
        settings = asdict(state.protocol) | {"mix": state.protocol.mix and state.protocol.mix.parts}
        data = {name: getattr(state, name) for name in ("stage", "freeze", "cut", "validation")} | {
            "settings": {name: settings[name] for name in ("kind", *OPTIONS[state.protocol.kind])},
            "sentence": sentence_of(state),
            "step": job,
            "to_read": len(state.to_read),
            "rounds": list(figures.round_rows(state)),
            "curve": figures.curve_rows(state),
            "nearness": figures.nearness_rows(state),
            "sizes": figures.sizes_of(state),
            "unclassed": len(state.unclassed),
        }
        return Response(ProtocolData(data).data, status)

    def step(self, pk: int, step: str, **arguments: Any) -> Response:
        take_step(access_review(self.access, pk), step, actor=self.access.user, **arguments)
        return self.answer(pk, 202)


class ReviewProtocol(ProtocolEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        """The review's protocol, and how far it has come. Supervisors only."""
        return self.answer(pk)

    @extend_schema(request=ProtocolSettings)
    def patch(self, request: Request, pk: int) -> Response:
        """Change its settings or, before the first decision, its kind. Null is the usual value. Supervisors only."""
        changes = self.valid(ProtocolSettings, partial=True)
        choose_protocol(access_review(self.access, pk), **changes, actor=self.access.user)
        return self.answer(pk)


class StartRound(ProtocolEndpoint):
    @extend_schema(request=NewTrainingRound, responses={202: ProtocolData})
    def post(self, request: Request, pk: int) -> Response:
        """Choose the seed set or a round of training, which the ranked queue then serves. Supervisors only."""
        return self.step(pk, "start-round", **self.valid(NewTrainingRound))


class FinishRound(ProtocolEndpoint):
    @extend_schema(request=None, responses={202: ProtocolData})
    def post(self, request: Request, pk: int) -> Response:
        """Train on a round that is read, measure the model, and start the next if one is due. Supervisors only."""
        return self.step(pk, "finish-round")


class FreezeModel(ProtocolEndpoint):
    @extend_schema(request=None, responses={202: ProtocolData})
    def post(self, request: Request, pk: int) -> Response:
        """End training, and record every document's score. Supervisors only."""
        return self.step(pk, "freeze")


class ExtendFreeze(ProtocolEndpoint):
    @extend_schema(request=None, responses={202: ProtocolData})
    def post(self, request: Request, pk: int) -> Response:
        """Apply the frozen model and its cut-off to documents that have come in since. Supervisors only."""
        return self.step(pk, "extend")


class CutRanking(ProtocolEndpoint):
    @extend_schema(request=NewCut)
    def post(self, request: Request, pk: int) -> Response:
        """Pick the cut-off, and have what is above it reviewed or accepted as predicted. Supervisors only."""
        cut_off(access_review(self.access, pk), **self.valid(NewCut), actor=self.access.user)
        return self.answer(pk)


class Unfreeze(ProtocolEndpoint):
    @extend_schema(request=Unfreezing)
    def post(self, request: Request, pk: int) -> Response:
        """Take up training again. The cut-off and its predictions lapse. Supervisors only."""
        unfreeze(access_review(self.access, pk), **self.valid(Unfreezing), actor=self.access.user)
        return self.answer(pk)


class ProtocolTable(ProtocolEndpoint):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, table: str) -> HttpResponseBase:
        """`rounds`, `curve`, `predictions` or `validation`. Supervisors only."""
        return figures.download(State(access_review(self.access, pk)), table, actor=self.access.user)
