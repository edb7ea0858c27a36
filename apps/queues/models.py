from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.coding.models import Field, Level
from apps.documents.models import DocumentSet
from apps.matters.models import User
from apps.modeling.models import Review


class Queue(models.TextChoices):
    RANKED = "ranked", "Likeliest first"
    NO_TEXT = "no-text", "Documents without text"


class SideQueue(models.Model):
    """A fixed set of documents, coded in a review beside its own queue: a search's hits, or a sample of the culled."""

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="side_queues")
    name = models.CharField(max_length=200)
    documents = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    scope_version = models.PositiveIntegerField()
    reading = models.TextField(blank=True, help_text="Of a search, its query as it was read.")
    frame = models.ForeignKey(
        DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+", help_text="What a sample was drawn from."
    )
    seed = models.PositiveIntegerField(null=True)
    drawn = models.JSONField(default=list, help_text="A sample's numbers, in the order drawn and served.")
    created_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def get_absolute_url(self) -> str:
        return f"{reverse('review', args=[self.review.matter.slug, self.review_id])}?queue={self.key}"

    @property
    def key(self) -> str:
        return f"side-{self.pk}"

    @property
    def is_sample(self) -> bool:
        return self.frame_id is not None

    @property
    def title(self) -> str:
        """For reviewers. A search's name may tell of scores, and that a sample is of culled documents would sway."""
        return self.name if self.is_sample else f"Selection {self.pk}"


class Assignment(models.Model):
    """The one row for a field, level and document, kept after coding. It keeps two people off one document."""

    class State(models.TextChoices):
        LEASED = "leased"
        ASKED = "asked", "Waiting for a supervisor's answer"
        CLOSED = "closed", "Coded, skipped or given back"

    field = models.ForeignKey(Field, on_delete=models.CASCADE, related_name="assignments", db_index=False)
    level = models.PositiveSmallIntegerField(choices=Level, default=Level.FIRST)
    number = models.PositiveIntegerField()
    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="assignments", db_index=False)
    queue = models.CharField(max_length=16, help_text="A Queue, or the key of a SideQueue.")
    holder = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    state = models.CharField(max_length=16, choices=State)
    turn = models.BigIntegerField(help_text="The holder gets the lowest first.")
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["field", "level", "number"], name="assigned_once")]
        indexes = [models.Index(fields=["field", "level", "state", "holder"], name="assignments_by_state")]


class Skip(models.Model):
    """A skipped document goes to other people. It returns to the one who skipped it only after `until`."""

    field = models.ForeignKey(Field, on_delete=models.CASCADE, related_name="skips", db_index=False)
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveIntegerField()
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["field", "user", "number"], name="skipped_once")]


class Question(models.Model):
    """A reviewer's question about a document. The whole team reads the answer."""

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="questions", db_index=False)
    number = models.PositiveIntegerField()
    text = models.TextField()
    asked_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    asked_at = models.DateTimeField(default=timezone.now)
    answer = models.TextField(blank=True)
    answered_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    answered_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["review", "number"], name="questions_by_document")]


class Briefing(models.Model):
    """The latest version of a review's request that a person has confirmed reading."""

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="briefings", db_index=False)
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    version = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "user"], name="briefed_once")]
