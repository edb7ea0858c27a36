from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.matters.models import Job, Matter, User
from apps.productions.models.volumes import Volume


class Override(models.Model):
    """A supervisor's decision to let documents out despite the check. It covers what had been found, and no more."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="overrides")
    subject = models.CharField(max_length=100, help_text="Names the one production or release that it is for.")
    reason = models.TextField()
    covers = models.JSONField(help_text="By rule: the digests of the sets of documents, and of their causes.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]


class ProductionCheck(models.Model):
    """A production that was asked for on the pages or by the API, with what its latest check found.

    It has no Bates numbers until it is staged. It is checked again then, and once more when it is finalised.
    """

    class Step(models.TextChoices):
        CHECK = "check"
        STAGE = "stage"
        FINALISE = "finalise"

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="production_checks")
    subject = models.CharField(max_length=100, help_text="That of its overrides, and of its volume.")
    query = models.TextField(blank=True)
    specification = models.JSONField(default=dict)
    numbering = models.JSONField(default=dict, help_text="The prefix, padding and start that were asked for.")
    step = models.CharField(max_length=16, choices=Step, default=Step.CHECK, help_text="What its latest job is for.")
    job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+")
    sets = models.JSONField(default=dict, help_text="The digests of the documents in each form, and of those left out.")
    caveats = models.JSONField(default=list)
    findings = models.JSONField(default=list, help_text="Those that have not been overridden.")
    causes = models.JSONField(default=dict, help_text="By rule, then by a document's number: some of its causes.")
    checked = models.PositiveBigIntegerField(null=True, help_text="The audit position of the latest result.")
    checked_at = models.DateTimeField(null=True)
    volume = models.OneToOneField(Volume, null=True, on_delete=models.CASCADE, related_name="asked")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Check of {timezone.localtime(self.created_at):%-d %b %Y, %H:%M}"

    def get_absolute_url(self) -> str:
        return reverse("production-check", args=[self.matter.slug, self.pk])

    @property
    def is_busy(self) -> bool:
        return bool(self.job and self.job.is_active)
