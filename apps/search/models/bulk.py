from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.coding.models import Decision
from apps.matters.models import Job, Matter, User


class BulkAction(models.Model):
    """The same values for a set of documents. It is a preview until it has a `job`."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="bulk_actions")
    created_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    query = models.TextField(null=True, help_text="For the record: it is never run again. Null for ticked rows.")  # noqa: DJ001
    families = models.BooleanField(default=False)
    values = models.JSONField(help_text="Pairs of a field's id and its value. Null clears the field.")
    train = models.BooleanField(default=False)
    source = models.PositiveIntegerField(null=True, help_text="The number of the document whose values it propagates.")
    propagation = models.JSONField(null=True, help_text="With `source`: its id, and how the others were chosen.")
    selected = models.PositiveIntegerField(help_text="How many documents were previewed.")

    counting = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+")
    counts = models.JSONField(null=True, help_text="What the preview found; null while it is being counted.")
    ledger_position = models.PositiveBigIntegerField(default=0, help_text="The preview saw the decisions up to here.")

    allowed = models.JSONField(default=list, help_text="The obstacles that the supervisor chose to overrule.")
    job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+")
    next_number = models.PositiveIntegerField(default=0, help_text="Documents below this have been dealt with.")
    coded = models.PositiveIntegerField(default=0)
    passed_over = models.PositiveIntegerField(default=0, help_text="Coded by others or withdrawn since the preview.")

    undo_job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+")
    next_to_undo = models.PositiveIntegerField(default=0)
    undone = models.PositiveIntegerField(default=0)
    decided_since = models.PositiveIntegerField(default=0, help_text="Of those undone: a later decision stands.")

    def get_absolute_url(self) -> str:
        return reverse("bulk-actions", args=[self.matter.slug]) + f"#action-{self.pk}"

    @property
    def queue(self) -> str:
        """How the ledger names it."""
        return f"bulk:{self.pk}"

    @property
    def how(self) -> str:
        if self.source is not None:
            return Decision.How.PROPAGATED
        return Decision.How.BULK_TRAINING if self.train else Decision.How.BULK

    @property
    def latest_job(self) -> Job | None:
        return self.undo_job or self.job or self.counting

    @property
    def state(self) -> str:
        job = self.latest_job
        if job and job.state == Job.State.FAILED:
            return "failed"
        if self.undo_job:
            return "undoing" if self.undo_job.is_active else "undone"
        if self.job:
            return "coding" if self.job.is_active else "coded"
        return "counting" if self.counts is None else "preview"


class BulkSet(models.Model):
    """One of an action's sets of documents: those selected, those that differ, or those behind an obstacle."""

    action = models.ForeignKey(BulkAction, on_delete=models.CASCADE, related_name="sets", db_index=False)
    name = models.CharField(max_length=16)
    bitmap = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["action", "name"], name="bulk_set_once")]
