from django.db import models
from django.db.models.functions import Lower

from apps.coding.models import Field
from apps.documents.models import DocumentSet
from apps.matters.models import Job, Matter, User
from apps.queues.models import SideQueue


class Team(models.Model):
    """Some of a matter's members, who are sent work and compared as one."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="teams")
    name = models.CharField(max_length=100)
    members = models.ManyToManyField(User, related_name="+")

    class Meta:
        ordering = [Lower("name")]
        constraints = [models.UniqueConstraint("matter", Lower("name"), name="team_name_once")]

    def __str__(self) -> str:
        return self.name


class Recheck(models.Model):
    """Coded documents that were sent to be read again, and how they were chosen."""

    class Kind(models.TextChoices):
        SAMPLE = "sample", "Blind sample"
        SHARE = "share", "Blind standing share"
        ADJUDICATION = "adjudication", "Adjudication"
        REQUEUE = "requeue", "One reviewer's work"
        DOUBTS = "doubts", "The model's doubts"
        INCONSISTENT = "inconsistent", "Coded inconsistently"

    queue = models.OneToOneField(SideQueue, on_delete=models.CASCADE, related_name="+")
    kind = models.CharField(max_length=16, choices=Kind)
    description = models.TextField(help_text="For supervisors. Reviewers see only the queue's name.")
    team = models.ForeignKey(Team, null=True, on_delete=models.SET_NULL, related_name="rechecks")
    of = models.CharField(max_length=32, blank=True, help_text="The coder whose documents a second review draws from.")
    seed = models.CharField(max_length=32, blank=True)
    frame = models.ForeignKey(DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+")
    percent = models.FloatField(null=True, help_text="Of a standing share.")
    caught_up = models.PositiveBigIntegerField(default=0, help_text="The ledger position that a share has reached.")

    class Meta:
        ordering = ["-pk"]

    @property
    def is_second_review(self) -> bool:
        return self.kind in (self.Kind.SAMPLE, self.Kind.SHARE)

    @property
    def coder(self) -> str | None:
        return f"second:{self.pk}" if self.is_second_review else None

    @property
    def shown_seed(self) -> str | None:
        """An open share's seed would tell which decisions are going to be checked."""
        return None if self.kind == self.Kind.SHARE and not self.queue.closed_at else self.seed or None


class ImportedValues(models.Model):
    """All that an imported file says of a yes/no field. The ledger lacks the values that changed nothing."""

    job = models.ForeignKey(Job, on_delete=models.CASCADE, related_name="+", db_index=False)
    field = models.ForeignKey(Field, on_delete=models.CASCADE, related_name="+")
    yes = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    no = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "field"], name="import_read_once")]
