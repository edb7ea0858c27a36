from django.db import models
from django.utils import timezone

from apps.documents.models import DocumentSet
from apps.matters.models import User
from apps.modeling.models import Review
from apps.validation.models import Look


class TrainingRound(models.Model):
    """A set of documents that is read to train the model. The first is the seed set."""

    class Source(models.TextChoices):
        PROTOCOL = "protocol", "Chosen by the protocol"
        SEARCH = "search", "Picked by a search"
        CODED = "coded", "Coded already"

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="training_rounds", db_index=False)
    number = models.PositiveIntegerField()
    source = models.CharField(max_length=16, choices=Source)
    query = models.TextField(blank=True)
    numbers = models.JSONField(help_text="In the order served.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    ended_at = models.DateTimeField(null=True)
    trained_on = models.PositiveIntegerField(null=True, help_text="Null if the model was frozen before it was read.")
    look = models.ForeignKey(Look, null=True, on_delete=models.RESTRICT, related_name="+")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["review", "number"], name="training_round_once")]


class Freeze(models.Model):
    """A ranking that no longer changes. It is kept whole, as a change of text preparation could not make it again."""

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="freezes")
    round = models.PositiveIntegerField(help_text="The model's round, which records what it learned from.")
    request_version = models.PositiveIntegerField()
    trained_on = models.PositiveIntegerField()
    look = models.ForeignKey(Look, null=True, on_delete=models.RESTRICT, related_name="+")
    scores = models.BinaryField(help_text="Little-endian float32 by number: one row or, for similarity, two.")
    digest = models.CharField(max_length=64)
    extends = models.ForeignKey("self", null=True, on_delete=models.RESTRICT, related_name="+")
    agreement = models.FloatField(null=True, help_text="Of the model that scored the documents added, with the frozen.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, help_text="When it was extended, or training was taken up again.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["review"], condition=models.Q(ended_at=None), name="one_freeze_in_force")
        ]


class Cut(models.Model):
    """A cut-off, and the sets that it made of the uncoded documents. A freeze's latest is in force."""

    freeze = models.ForeignKey(Freeze, on_delete=models.CASCADE, related_name="cuts")
    depth = models.FloatField(null=True, help_text="The top of the ranking, in per cent. Null for similarity.")
    levels = models.JSONField(help_text="The least score or, for similarity, the two cosines.")
    accept = models.BooleanField(help_text="What is predicted relevant is taken unread.")
    to_review = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    accepted = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    rejected = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    last_sample = models.PositiveBigIntegerField(help_text="Only a sample with a higher id can validate it.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
