from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.documents.models import DocumentSet
from apps.matters.models import Job, User
from apps.modeling.models import Review


class Study(models.Model):
    """Protocols, learners and baselines, tried on a set whose answers are known. It changes nothing in its review."""

    class State(models.TextChoices):
        READY = "ready", "Ready to start"
        RUNNING = "running"
        CANCELLED = "cancelled"
        FAILED = "failed"
        DONE = "done"

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="studies")
    name = models.CharField(max_length=200)
    source = models.TextField(help_text="Where the answers came from.")
    notes = models.JSONField(default=list)
    document_set = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    relevant_set = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    documents = models.PositiveIntegerField()
    relevant = models.PositiveIntegerField()

    request = models.TextField()
    keywords = models.TextField()
    keywords_made = models.BooleanField(help_text="From the request, as nobody wrote a query.")
    protocols = models.JSONField()
    learners = models.JSONField()
    repeats = models.PositiveSmallIntegerField(help_text="Each method runs with the random seeds 0, 1 and so on.")
    seed_hits = models.PositiveIntegerField()
    batch = models.PositiveIntegerField()
    control_size = models.PositiveIntegerField(null=True)
    round_size = models.PositiveIntegerField(null=True)
    misses = models.FloatField()
    false_alarms = models.FloatField()

    seconds = models.JSONField(help_text="The least and most that one run should take, by method.")
    job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+", help_text="The latest.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    cancelled_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.review.matter.slug, self.review_id, self.pk])

    @property
    def state(self) -> State:
        if self.finished_at:
            return self.State.DONE
        if self.cancelled_at:
            return self.State.CANCELLED
        if self.job and self.job.state == Job.State.FAILED:
            return self.State.FAILED
        return self.State.RUNNING if self.job else self.State.READY

    @property
    def has_errors(self) -> bool:
        return bool(self.misses or self.false_alarms)


class StudyRun(models.Model):
    """One method with one random seed. The arrays are of little-endian uint32."""

    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="runs", db_index=False)
    method = models.CharField(max_length=64)
    seed = models.PositiveSmallIntegerField()
    lineage = models.CharField(max_length=32, help_text="Of the features that it ran on.")
    order = models.BinaryField(help_text="Document numbers, as read.")
    finds = models.BinaryField(help_text="How many had been read as each relevant document was.")
    kept = models.BinaryField(help_text="The same, of those that the simulated reviewer coded relevant.")
    control = models.PositiveIntegerField()
    training = models.PositiveIntegerField()
    stop = models.PositiveIntegerField(null=True, help_text="Where the method would itself have stopped.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "method", "seed"], name="study_run_once")]
