from django.db import models
from django.utils import timezone

from apps.documents.models import Document
from apps.matters.models import Job, Matter, User
from apps.productions.core.redaction.marks import Kind, Mark


class Markup(models.Model):
    """A document that has been opened for redaction, and all that follows from its redactions in force."""

    document = models.OneToOneField(Document, on_delete=models.CASCADE, related_name="+")
    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="+")
    number = models.PositiveIntegerField(help_text="The document's number.")
    job = models.ForeignKey(Job, null=True, on_delete=models.SET_NULL, related_name="+")
    by_cell = models.BooleanField(default=False)
    source = models.CharField(max_length=64, blank=True, help_text="SHA-256 of its frozen image, or of its workbook.")
    prepared_for = models.PositiveBigIntegerField(default=0, help_text="The document's revision that `source` shows.")
    drawn_for = models.PositiveBigIntegerField(default=0, help_text="The revision that the redactions were made on.")
    version = models.PositiveBigIntegerField(default=0, help_text="The audit position of its latest change.")
    count = models.PositiveIntegerField(default=0, help_text="Of redactions in force.")
    privileged = models.BooleanField(default=False, help_text="One of them is for privilege.")
    finished = models.BooleanField(default=False, help_text="Someone has said that these are all that it needs.")
    repeats = models.PositiveIntegerField(default=0, help_text="How many `leftovers` it has.")
    reasons = models.JSONField(default=list)
    passages = models.JSONField(default=list, help_text="The words that are redacted.")
    leftovers = models.JSONField(default=list, help_text="The pages or cells where such words still stand.")
    header_boxes = models.JSONField(default=list, help_text="Where they stand in the imaged header: covered too.")
    released = models.JSONField(default=list, help_text="Redacted words that a supervisor lets stand elsewhere.")
    cleared = models.JSONField(default=dict, help_text="By field, a digest of the value that may go out.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["matter", "number"], name="marked_up_once")]


class Redaction(models.Model):
    """It is never changed or deleted, only marked as removed."""

    markup = models.ForeignKey(Markup, on_delete=models.CASCADE, related_name="redactions")
    source = models.CharField(max_length=64, help_text="SHA-256 of the image or workbook that it was made on.")
    kind = models.CharField(max_length=8, choices=[(kind.value, kind.value) for kind in Kind])
    part = models.PositiveIntegerField(help_text="Its page or sheet, from 1.")
    area = models.JSONField(default=list)
    reason = models.CharField(max_length=200)
    privileged = models.BooleanField()
    made = models.PositiveBigIntegerField(help_text="The position of its audit entry.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    removed = models.PositiveBigIntegerField(null=True, help_text="The position of its removal's audit entry.")
    removed_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")

    class Meta:
        ordering = ["pk"]

    @property
    def mark(self) -> Mark:
        return Mark(Kind(self.kind), self.part, tuple(self.area), self.reason)
