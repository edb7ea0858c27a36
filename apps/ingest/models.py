from django.db import models
from django.urls import reverse

from apps.documents.models import Document
from apps.matters.models import Job, Matter


class Load(models.Model):
    """One run of `load`, or one upload. Each of its files and rows is counted under exactly one of `OUTCOMES`."""

    OUTCOMES = ("documents", "duplicates", "exceptions", "already_loaded", "rejected")

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="loads")
    job = models.OneToOneField(Job, on_delete=models.CASCADE, related_name="load")
    all_read = models.BooleanField(default=False, help_text="Its inputs have been read to their end.")
    files = models.PositiveBigIntegerField(default=0, help_text="Files and rows read, those inside archives too.")
    documents = models.PositiveBigIntegerField(default=0, help_text="Those that became readable documents.")
    duplicates = models.PositiveBigIntegerField(default=0, help_text="Those kept as a further copy of a document.")
    exceptions = models.PositiveBigIntegerField(default=0, help_text="Those that became unreadable documents.")
    already_loaded = models.PositiveBigIntegerField(default=0, help_text="Those that had been loaded before.")
    rejected = models.PositiveBigIntegerField(default=0, help_text="Rows that were not loaded.")
    attachments = models.PositiveBigIntegerField(default=0, help_text="Further documents found inside the files.")
    attachment_exceptions = models.PositiveBigIntegerField(default=0, help_text="The unreadable ones among those.")

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("load", args=[self.matter.slug, self.pk])

    @property
    def reconciles(self) -> bool:
        return self.files == sum(getattr(self, outcome) for outcome in self.OUTCOMES)


class Problem(models.Model):
    """Something that a load's report lists by name."""

    class Kind(models.TextChoices):
        EXCEPTION = "exception"
        REJECTED = "rejected"
        WARNING = "warning"

    load = models.ForeignKey(Load, on_delete=models.CASCADE, related_name="problems")
    kind = models.CharField(max_length=16, choices=Kind)
    source = models.TextField()
    reason = models.TextField()
    document = models.ForeignKey(Document, null=True, on_delete=models.CASCADE, related_name="+")

    class Meta:
        ordering = ["pk"]
