from django.db import models
from django.utils import timezone

from apps.documents.models import DocumentSet
from apps.matters.models import Job, User
from apps.modeling.models import Review
from apps.validation.core.drawing import sealed


class Certificate(models.Model):
    """One run of random draws, from a frozen scope under one meaning of the request."""

    class Cause(models.TextChoices):
        FIRST = "first", "The review began"
        SCOPE = "scope", "Documents came into the scope or left it"
        REQUEST = "request", "The request changed in meaning"

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="certificates", db_index=False)
    number = models.PositiveIntegerField(help_text="From 1. The highest is the review's own.")
    cause = models.CharField(max_length=16, choices=Cause)
    target = models.FloatField()
    confidence = models.FloatField()
    scope = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    request_version = models.PositiveIntegerField(help_text="The latest that changed the meaning, or 1.")
    begun_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    figures = models.JSONField(null=True, help_text="As they stood when it ended.")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["review", "number"], name="certificate_number_once")]


class Seed(models.Model):
    """Whoever knew it could tell which documents are draws, so nothing shows it until the review is closed."""

    certificate = models.ForeignKey(Certificate, on_delete=models.CASCADE, related_name="seeds")
    first_turn = models.PositiveIntegerField()
    secret = models.CharField(max_length=64)
    revealed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    @property
    def sha256(self) -> str:
        return sealed(self.secret)


class Draw(models.Model):
    """One document taken at random. Its outcome is not stored: that follows from the ledger."""

    certificate = models.ForeignKey(Certificate, on_delete=models.CASCADE, related_name="draws", db_index=False)
    turn = models.PositiveIntegerField(help_text="From 1.")
    number = models.PositiveIntegerField()
    ledger_position = models.PositiveBigIntegerField(help_text="Its frame is as of here.")
    vouchings = models.PositiveIntegerField(help_text="How many the review had by then.")
    frame = models.PositiveIntegerField(help_text="How many documents it was drawn from.")
    pilot = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["certificate", "turn"], name="draw_turn_once"),
            models.UniqueConstraint(fields=["certificate", "number"], name="drawn_once"),
        ]


class Decoy(models.Model):
    """A document that the ranked queue would never serve, served as a draw is so that draws of its kind blend in."""

    certificate = models.ForeignKey(Certificate, on_delete=models.CASCADE, related_name="decoys", db_index=False)
    number = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["certificate", "number"], name="decoy_once")]


class Vouching(models.Model):
    """A supervisor's word that people read the documents whose decisions an import brought in."""

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="vouchings", db_index=False)
    job = models.ForeignKey(Job, on_delete=models.RESTRICT, related_name="+")
    statement = models.TextField()
    ledger_position = models.PositiveBigIntegerField()
    created_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["review", "job"], name="vouched_once")]


class Unopenable(models.Model):
    """A document that nobody can open. Any may be marked, so that marking one does not tell whether it is a draw."""

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="unopenable", db_index=False)
    number = models.PositiveIntegerField()
    reason = models.TextField()
    created_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["review", "number"], name="unopenable_once")]


class Closing(models.Model):
    """A review's figures as they stood when it was closed. It is kept after a reopening."""

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="closings")
    ledger_position = models.PositiveBigIntegerField()
    figures = models.JSONField()
    closed_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    closed_at = models.DateTimeField()
    reopened_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
