from typing import Any

from rest_framework import serializers

from apps.matters.api import JobData
from apps.queues.side_queues import MAX_SAMPLE
from apps.validation.agreement.coders import FIRST
from apps.validation.agreement.progress import RecheckProgress
from apps.validation.agreement.recipients import ANYONE
from apps.validation.models import Team

CODER = "A key from `agreement/coders/`."


class TeamData(serializers.ModelSerializer[Team]):
    members = serializers.SlugRelatedField[Any](slug_field="username", many=True, read_only=True)

    class Meta:
        model = Team
        fields = ["id", "name", "members"]


class NewTeam(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    members = serializers.ListField(child=serializers.CharField(), max_length=10_000, help_text="User names.")


class CoderData(serializers.Serializer[Any]):
    key = serializers.CharField()
    name = serializers.CharField()


class CoderPair(serializers.Serializer[Any]):
    first = serializers.CharField(help_text=f"{CODER} It is the standard for precision, recall and d′.")
    second = serializers.CharField(help_text=CODER)


class CoderPairs(CoderPair):
    third = serializers.CharField(
        default="", help_text="With `fourth`, a pair whose agreement is tested against theirs."
    )
    fourth = serializers.CharField(default="")


class Sending(serializers.Serializer[Any]):
    to = serializers.CharField(default=ANYONE, help_text="`anyone`, or a key from `agreement/recipients/`.")


class NewSecondSample(Sending):
    of = serializers.CharField(default=FIRST, help_text=CODER)
    size = serializers.IntegerField(min_value=1, max_value=MAX_SAMPLE)


class NewShare(Sending):
    of = serializers.CharField(default=FIRST, help_text="`first`, a team or a reviewer.")
    percent = serializers.FloatField()
    backlog = serializers.BooleanField(default=True, help_text="Also send this share of what is coded already.")


class NewSecondLevel(Sending):
    fresh_eyes = serializers.BooleanField(default=True, help_text="Nobody is served a document that they have coded.")


class NewRequeue(NewSecondLevel):
    of = serializers.CharField(help_text="A reviewer's key.")
    since = serializers.DateField(default=None, allow_null=True, help_text="The first day, in the matter's time zone.")
    until = serializers.DateField(default=None, allow_null=True, help_text="The last day, which is included.")
    relevant = serializers.BooleanField(default=None, allow_null=True, help_text="Only decisions with this value.")


class NewDoubtsQueue(NewSecondLevel):
    size = serializers.IntegerField(min_value=1, max_value=MAX_SAMPLE)


class DisagreementsToQueue(CoderPair, Sending):
    pass


class RecheckData(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="recheck.pk")
    kind = serializers.CharField(
        source="recheck.kind", help_text="sample, share, adjudication, requeue, doubts or inconsistent."
    )
    name = serializers.CharField(source="recheck.queue.name")
    description = serializers.CharField(source="recheck.description")
    queue = serializers.CharField(source="recheck.queue.key", help_text="What to give `next` as its queue.")
    coder = serializers.CharField(source="recheck.coder", allow_null=True, help_text="Of a second review, its key.")
    of = serializers.CharField(source="recheck.of")
    members = serializers.SerializerMethodField(help_text="Whom it was sent to; empty for anyone.")
    seed = serializers.CharField(source="recheck.shown_seed", allow_null=True, help_text="Null while a share is open.")
    frame = serializers.CharField(source="recheck.frame_id", allow_null=True, help_text="A sample's frame's digest.")
    percent = serializers.FloatField(source="recheck.percent", allow_null=True)
    size = serializers.IntegerField()
    read = serializers.IntegerField()
    created_at = serializers.DateTimeField(source="recheck.queue.created_at")
    closed_at = serializers.DateTimeField(source="recheck.queue.closed_at", allow_null=True)

    def get_members(self, progress: RecheckProgress) -> list[str]:
        return sorted(user.username for user in progress.recheck.queue.members.all())


class CellsData(serializers.Serializer[Any]):
    both = serializers.IntegerField()
    first_only = serializers.IntegerField()
    second_only = serializers.IntegerField()
    neither = serializers.IntegerField()


class AgreementMeasure(serializers.Serializer[Any]):
    """With its 95% interval. A measure that is undefined is null."""

    value = serializers.FloatField()
    standard_error = serializers.FloatField()
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)


class AgreementMeasures(serializers.Serializer[Any]):
    agreement = AgreementMeasure(allow_null=True)
    positive_agreement = AgreementMeasure(allow_null=True)
    negative_agreement = AgreementMeasure(allow_null=True)
    overlap = AgreementMeasure(allow_null=True)
    precision = AgreementMeasure(allow_null=True)
    recall = AgreementMeasure(allow_null=True)
    f1 = AgreementMeasure(allow_null=True)
    kappa = AgreementMeasure(allow_null=True)
    phi = AgreementMeasure(allow_null=True)
    d_prime = AgreementMeasure(allow_null=True)
    chi_square = serializers.FloatField(allow_null=True)
    chi_square_p = serializers.FloatField(allow_null=True)


class PairData(serializers.Serializer[Any]):
    first = CoderData()
    second = CoderData()
    documents = serializers.IntegerField()
    same_decision = serializers.IntegerField(
        source="paired.same_decision", help_text="Left out, as one decision stood on both sides."
    )
    withheld = serializers.IntegerField(help_text="Left out, as you have them to code blind.")
    cells = CellsData()
    measures = AgreementMeasures()


class DifferenceData(serializers.Serializer[Any]):
    difference = serializers.FloatField(help_text="The first pair's agreement less the other's.")
    shared = serializers.IntegerField(help_text="Documents that both pairs coded.")
    z = serializers.FloatField(allow_null=True)
    p = serializers.FloatField()
    method = serializers.CharField()


class ComparisonData(PairData):
    other = PairData(allow_null=True)
    difference = DifferenceData(allow_null=True)


class DisagreementData(serializers.Serializer[Any]):
    document = serializers.CharField()
    first = serializers.BooleanField()
    second = serializers.BooleanField()


class OverturnRate(serializers.Serializer[Any]):
    checked = serializers.IntegerField()
    overturned = serializers.IntegerField()
    disputed = serializers.IntegerField(help_text="A blind reader disagrees, and nobody has ruled.")
    rate = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True, help_text="Of the 95% interval, as if every dispute were lost.")


class ReviewerOverturns(serializers.Serializer[Any]):
    reviewer = serializers.CharField(source="reviewer.username", allow_null=True)
    coded = serializers.IntegerField()
    to_relevant = serializers.IntegerField()
    to_not_relevant = serializers.IntegerField()
    all_checks = OverturnRate()
    random_checks = OverturnRate(help_text="Only what second reviews drew at random.")


class OverturnsData(serializers.Serializer[Any]):
    reviewers = ReviewerOverturns(many=True)
    everyone = ReviewerOverturns()


class ScoringData(serializers.Serializer[Any]):
    latest = JobData(allow_null=True)
    in_use = JobData(allow_null=True, help_text="The job whose scores stand for the model.")


class DoubtData(serializers.Serializer[Any]):
    document = serializers.CharField()
    relevant = serializers.BooleanField(help_text="As it is coded.")
    margin = serializers.FloatField(help_text="Its out-of-fold score less the cut-off, in points.")
