from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request as Call
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.core.learners import LEARNERS
from apps.modeling.learning.choosing import choices_of, choose_learner
from apps.modeling.reviews import access_review


class LearnerChoice(serializers.Serializer[Any]):
    learner = serializers.CharField(max_length=32, help_text=f"One of {', '.join(LEARNERS)}.")
    accept_slow = serializers.BooleanField(default=False, help_text="Needed for a learner whose verdict is `slow`.")


class LearnerEstimate(serializers.Serializer[Any]):
    name = serializers.CharField(source="learner.name")
    title = serializers.CharField(source="learner.label")
    summary = serializers.CharField(source="learner.summary")
    linear = serializers.BooleanField(source="learner.linear")
    seconds_now = serializers.FloatField(source="now", help_text="A round's estimated time at `decisions`.")
    seconds_later = serializers.FloatField(source="later", help_text="And at `later_decisions`.")
    verdict = serializers.CharField(help_text="`keeps up`, `slow`, or `too slow`, which is refused.")


class LearnerChoices(serializers.Serializer[Any]):
    learner = serializers.CharField(help_text="The one in force.")
    documents = serializers.IntegerField()
    decisions = serializers.IntegerField()
    later_decisions = serializers.IntegerField()
    estimates = LearnerEstimate(many=True)


class ReviewLearner(MatterEndpoint):
    serializer_class = LearnerChoices
    read_role = Role.SUPERVISOR

    def get(self, request: Call, pk: int) -> Response:
        """The review's learner, and what a round of each learner would take. Supervisors only."""
        return Response(LearnerChoices(choices_of(access_review(self.access, pk))).data)

    @extend_schema(request=LearnerChoice)
    def put(self, request: Call, pk: int) -> Response:
        """Choose the learner, from the next round on. Supervisors only."""
        choose_learner(access_review(self.access, pk), **self.valid(LearnerChoice), actor=self.access.user)
        return self.get(request, pk)
