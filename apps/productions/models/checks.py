from uuid import uuid4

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


class Proposal(models.Model):
    """A production that has been asked for, with what its latest check found. It has no Bates numbers yet."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="production_proposals")
    uuid = models.UUIDField(default=uuid4, editable=False)
    query = models.TextField(blank=True)
    specification = models.JSONField(default=dict)
    options = models.JSONField(default=dict, help_text="The volume's name and numbering.")
    job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+")
    forms = models.JSONField(default=dict, help_text="The digest of the set of documents planned in each form.")
    remarks = models.JSONField(default=dict, help_text="That of each other set worth knowing of, which blocks nothing.")
    findings = models.JSONField(default=list)
    checked_at = models.DateTimeField(null=True)
    volume = models.ForeignKey(Volume, null=True, on_delete=models.SET_NULL, related_name="+")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def get_absolute_url(self) -> str:
        return reverse("production-check", args=[self.matter.slug, self.pk])
