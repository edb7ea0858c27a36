from django.db import models

from apps.matters.models import Job
from apps.modeling.models import Review


class Inquiry(models.Model):
    """A slow question about past rounds, and its answer. Asking again adds another; the newest is shown."""

    class Kind(models.TextChoices):
        REPLAY = "replay"
        FIT = "fit", "Check for overfitting"
        COMPARISON = "comparison"

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="inquiries", db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    round = models.PositiveIntegerField()
    other = models.PositiveIntegerField(null=True, help_text="The round that it is compared with.")
    job = models.OneToOneField(Job, on_delete=models.CASCADE, related_name="+")
    # Not the job's result, which any supervisor can read whole: this names documents that they may have to code blind.
    answer = models.JSONField(null=True)

    class Meta:
        indexes = [models.Index(fields=["review", "kind", "round"], name="inquiries_by_round")]
