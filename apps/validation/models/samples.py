from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.documents.models import DocumentSet
from apps.matters.models import User
from apps.modeling.models import Review
from apps.queues.models import SideQueue


class Sample(models.Model):
    """A simple random sample of a fixed size. It ends once, with a result or abandoned, and is never deleted."""

    class Kind(models.TextChoices):
        RICHNESS = "richness", "Richness sample"
        CONTROL = "control", "Control set"
        ELUSION = "elusion", "Elusion test"
        CULLED = "culled", "Sample of the culled"
        SEARCH = "search", "Sample of a search"

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="samples")
    kind = models.CharField(max_length=16, choices=Kind)
    number = models.PositiveIntegerField(help_text="Among those of its kind, in all the reviews of its field.")
    queue = models.OneToOneField(SideQueue, on_delete=models.CASCADE, related_name="+", help_text="It has the draw.")
    frame = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    frame_size = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    seed = models.CharField(max_length=200)
    seed_agreed = models.BooleanField(help_text="A supervisor gave the seed, as one that the parties agreed.")
    confidence = models.FloatField()
    depth = models.FloatField(null=True, help_text="Of a control set, the cut-off to report, in per cent.")
    query = models.TextField(blank=True)
    reading = models.TextField(blank=True, help_text="The query as it was read.")
    families = models.BooleanField(default=False)

    request_version = models.PositiveIntegerField()
    scope_version = models.PositiveIntegerField()
    ledger_position = models.PositiveBigIntegerField(help_text="Decisions up to here came before the draw.")
    read = models.ForeignKey(
        DocumentSet, on_delete=models.RESTRICT, related_name="+", help_text="What a person had read by then."
    )
    read_relevant = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    found = models.PositiveIntegerField(null=True, help_text="Of a sample of the unread: those read as relevant.")
    unread_coded = models.PositiveIntegerField(help_text="In the frame, with only a bulk or imported value.")
    created_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    ended_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    ended_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True, help_text="Why it was abandoned.")
    coded = models.PositiveIntegerField(null=True, help_text="How many had been read when it ended.")
    answers = models.JSONField(null=True, help_text="Once finished: [number, relevant, source], in the order drawn.")
    counted_frame = models.ForeignKey(
        DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+", help_text="Less what was withdrawn."
    )
    counts = models.JSONField(null=True, help_text="Of the answers and that frame.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("sample", args=[self.review.matter.slug, self.review_id, self.pk])

    @property
    def is_of_unread(self) -> bool:
        """Its frame is the scope less what had been read."""
        return self.kind in (self.Kind.CONTROL, self.Kind.ELUSION)


class Look(models.Model):
    """One round's ranking, held against a control set. Each stays on record, since repeated looks bias a result."""

    sample = models.ForeignKey(Sample, on_delete=models.CASCADE, related_name="looks", db_index=False)
    round = models.PositiveIntegerField()
    trained_on = models.PositiveIntegerField()
    cut_offs = models.JSONField(help_text="[depth, score, documents].")
    scores = models.JSONField(help_text="In the order of the sample's answers; null cannot be ranked.")
    created_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["sample", "round"], name="round_looked_at_once")]
