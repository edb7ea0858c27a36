from django.db import models
from django.utils import timezone

from apps.matters.models import Matter, User
from apps.modeling.models import Review


class Seed(models.Model):
    """Something that a review starts from, beside its request. It is retired, never changed, so that rounds replay."""

    class Kind(models.TextChoices):
        SYNTHETIC = "synthetic", "Written for the purpose"
        PASTED = "pasted", "Pasted from elsewhere"
        UPLOADED = "uploaded", "Uploaded"
        MATTER = "matter", "From another matter"
        MODEL = "model", "Portable model"
        SEARCH = "search", "Search hits"
        RANDOM = "random", "Random documents"
        CHOSEN = "chosen", "Chosen documents"

    TEXTS = (Kind.SYNTHETIC, Kind.PASTED, Kind.UPLOADED, Kind.MATTER)

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="seeds")
    kind = models.CharField(max_length=16, choices=Kind)
    title = models.CharField(max_length=200)
    text = models.TextField(blank=True, help_text="What the model learns from; of a portable model, its JSON.")
    digest = models.CharField(max_length=64, blank=True, help_text="The text's SHA-256, which is in the audit log too.")
    relevant = models.BooleanField(null=True, help_text="Of a text. Queued documents get decisions instead.")
    origin = models.TextField(blank=True, help_text="A file's name, a document's id, a query, or the seed of a draw.")
    origin_matter = models.ForeignKey(Matter, null=True, on_delete=models.SET_NULL, related_name="+")
    queue = models.PositiveBigIntegerField(null=True, help_text="The id of the side queue in which they are read.")
    ledger_position = models.PositiveBigIntegerField(help_text="Decisions up to here came before it.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    retired_position = models.PositiveBigIntegerField(null=True, help_text="The ledger's position when it was retired.")
    retired_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    retired_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title
