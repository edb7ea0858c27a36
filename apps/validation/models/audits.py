from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.documents.models import DocumentSet
from apps.matters.models import User
from apps.modeling.models import Review
from apps.queues.models import SideQueue


class BlindAudit(models.Model):
    """A stratified sample of a review as it stood at one moment, coded again by people who see nothing of it."""

    class State(models.TextChoices):
        CODING = "coding", "Unfinished"
        FINISHED = "finished"
        ABANDONED = "abandoned"

    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="blind_audits", db_index=False)
    number = models.PositiveIntegerField()
    state = models.CharField(max_length=16, choices=State, default=State.CODING)
    confidence = models.FloatField()
    seed = models.CharField(max_length=64, help_text="Secret until the audit ends: it tells each document's stratum.")
    request_version = models.PositiveIntegerField()
    queue = models.OneToOneField(SideQueue, on_delete=models.CASCADE, related_name="blind_audit")
    adjudication = models.ForeignKey(SideQueue, null=True, on_delete=models.SET_NULL, related_name="+")
    reason = models.TextField(blank=True, help_text="Why it was abandoned.")
    drawn_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    drawn_at = models.DateTimeField(default=timezone.now)
    ended_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["review", "number"], name="audit_number_once"),
            models.UniqueConstraint(fields=["review"], condition=models.Q(state="coding"), name="one_audit_at_a_time"),
        ]

    def __str__(self) -> str:
        return f"Audit {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("blind-audit", args=[self.review.matter.slug, self.review_id, self.number])


class AuditStratum(models.Model):
    class Kind(models.TextChoices):
        RELEVANT = "relevant", "Coded relevant"
        NOT_RELEVANT = "not_relevant", "Coded not relevant"
        UNREAD = "unread", "Unread"

    audit = models.ForeignKey(BlindAudit, on_delete=models.CASCADE, related_name="strata", db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    frame = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    frame_size = models.PositiveIntegerField()
    drawn = models.JSONField(help_text="Numbers, in the order drawn.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["audit", "kind"], name="stratum_once")]

    @property
    def label(self) -> str:
        """In the word that the review's screen uses."""
        return self.get_kind_display().replace("relevant", self.audit.review.sought)


class AuditResult(models.Model):
    """Frozen when it is first shown, so that nobody can change an answer after seeing what it does to the figures."""

    class Stage(models.TextChoices):
        BLIND = "blind", "Before adjudication"
        ADJUDICATED = "adjudicated", "After adjudication"

    audit = models.ForeignKey(BlindAudit, on_delete=models.CASCADE, related_name="results", db_index=False)
    stage = models.CharField(max_length=16, choices=Stage)
    ledger_position = models.PositiveBigIntegerField(help_text="Later decisions do not count.")
    relevant = models.JSONField(help_text="The numbers of the sampled documents that were judged relevant.")
    unjudged = models.JSONField(help_text="Those that were withdrawn or set aside before anyone judged them.")
    own_work = models.PositiveIntegerField(help_text="How many were judged by someone who had read them before.")
    figures = models.JSONField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["audit", "stage"], name="audit_result_once")]
