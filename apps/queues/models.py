from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.coding.models import Decision, Field, Level
from apps.documents.models import DocumentSet
from apps.matters.models import User
from apps.modeling.models import Review


class Queue(models.TextChoices):
    RANKED = "ranked", "Likeliest first"
    NO_TEXT = "no-text", "Documents without text"


class SideQueue(models.Model):
    """Documents coded in a review beside its own queue: a search's hits, or a list, such as a sample."""

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="side_queues")
    name = models.CharField(max_length=200)
    documents = models.ForeignKey(
        DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+", help_text="A search's hits."
    )
    scope_version = models.PositiveIntegerField()
    reading = models.TextField(blank=True, help_text="Of a search, its query as it was read.")
    drawn = models.JSONField(default=list, help_text="A list's numbers, in the order served.")
    level = models.PositiveSmallIntegerField(choices=Level, default=Level.FIRST)
    purpose = models.CharField(max_length=16, choices=Decision.Purpose, default=Decision.Purpose.REVIEW)
    blind = models.BooleanField(default=False, help_text="It shows no earlier decision, and nothing from the model.")
    scoped = models.BooleanField(default=True, help_text="It serves only what is in the review's scope.")
    fresh_eyes = models.BooleanField(default=False, help_text="Nobody is served a document that they have coded.")
    members = models.ManyToManyField(User, related_name="+", help_text="Who may code in it; empty for anyone.")
    ledger_position = models.PositiveBigIntegerField(default=0, help_text="Decisions up to here came before it.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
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
    def is_list(self) -> bool:
        """Its documents are served in order, without their families, and each must be read by a person."""
        return self.documents_id is None

    @property
    def changes_nothing(self) -> bool:
        return self.purpose == Decision.Purpose.BLIND

    @property
    def reads_again(self) -> bool:
        """An earlier decision does not settle its documents."""
        return self.changes_nothing or self.level > Level.FIRST

    @property
    def lane(self) -> int:
        return self.pk if self.changes_nothing else 0

    @property
    def ledger_name(self) -> str:
        return f"review:{self.review_id}/{self.key}"

    @property
    def title(self) -> str:
        """For reviewers. A search's name may tell of scores, and that a sample is of culled documents would sway."""
        if self.is_list:
            return self.name
        return f"Selection {self.review.side_queues.exclude(documents=None).filter(pk__lte=self.pk).count()}"


class Assignment(models.Model):
    """The one row for a field, level and document, kept after coding. It keeps two people off one document."""

    class State(models.TextChoices):
        LEASED = "leased"
        ASKED = "asked", "Waiting for a supervisor's answer"
        CLOSED = "closed", "Coded, skipped or given back"

    field = models.ForeignKey(Field, on_delete=models.CASCADE, related_name="assignments", db_index=False)
    level = models.PositiveSmallIntegerField(choices=Level, default=Level.FIRST)
    lane = models.PositiveBigIntegerField(default=0, help_text="A blind re-review has its own: its queue's id.")
    number = models.PositiveIntegerField()
    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="assignments", db_index=False)
    queue = models.CharField(max_length=32, help_text="A Queue, or the key of a SideQueue.")
    holder = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    state = models.CharField(max_length=16, choices=State)
    turn = models.BigIntegerField(help_text="The holder gets the lowest first.")
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["field", "level", "lane", "number"], name="assigned_once")]
        # With the lane, or SQLite would take the constraint's index for the better one and read every closed row.
        indexes = [models.Index(fields=["field", "level", "state", "lane", "holder"], name="assignments_by_state")]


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
