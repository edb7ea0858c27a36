import hashlib
import json
from typing import Any

from django.db import models
from django.utils import timezone

from apps.documents.models import DocumentSet
from apps.matters.models import Matter, User


class PrivilegeScreen(models.Model):
    """One version of the lists of attorneys, firms and terms. It is never changed."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="privilege_screens", db_index=False)
    version = models.PositiveIntegerField()
    entries = models.JSONField(help_text="Each has its kind, its text, and the queries that look for it.")
    since = models.JSONField(help_text="By query, the ledger's position when it joined the screen.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["version"]
        constraints = [models.UniqueConstraint(fields=["matter", "version"], name="screen_version_once")]

    @property
    def digest(self) -> str:
        """What the audit log holds, since the lists themselves are work product."""
        return hashlib.sha256(json.dumps([self.entries, self.since], sort_keys=True).encode()).hexdigest()


class PrivilegeReader(models.Model):
    """A reviewer who may do second-level privilege review, as supervisors always may."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="privilege_readers", db_index=False)
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["matter", "user"], name="privilege_reader_once")]


class Clearance(models.Model):
    """A decision on privilege that was made at second level or above, by a reader who was allowed to."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="clearances", db_index=False)
    position = models.PositiveBigIntegerField(help_text="The decision's, in the ledger.")
    audit = models.PositiveBigIntegerField(help_text="Its audit entry's position, by which revisions are dated too.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["matter", "position"], name="clearance_once")]


class PrivilegeLease(models.Model):
    """Keeps two people off one document, in all privilege queues."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="privilege_leases", db_index=False)
    number = models.PositiveIntegerField()
    holder = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    turn = models.BigIntegerField(help_text="The holder gets the lowest first.")
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["matter", "number"], name="privilege_leased_once")]


class PrivilegeSample(models.Model):
    """A random sample of what would be produced with no claim of privilege. It is never deleted."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="privilege_samples", db_index=False)
    serial = models.PositiveIntegerField(help_text="From 1, within the matter.")
    query = models.TextField(blank=True, help_text="What would be produced; empty for responsive documents.")
    frame = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    seed = models.CharField(max_length=64)
    drawn = models.JSONField(help_text="Document numbers, in the order drawn.")
    confidence = models.FloatField(help_text="Of its one-sided bound.")
    screen_version = models.PositiveIntegerField(help_text="0 if there was no screen.")
    ledger_position = models.PositiveBigIntegerField(help_text="Decisions up to here came before it.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)
    read = models.JSONField(default=list, help_text="Once it is closed: the numbers that had been read.")
    privileged = models.JSONField(default=list, help_text="Once it is closed: those of them found privileged.")
    abandoned = models.TextField(blank=True, help_text="Why it was closed before all of it was read.")

    class Meta:
        ordering = ["serial"]
        constraints = [
            models.UniqueConstraint(fields=["matter", "serial"], name="privilege_sample_once"),
            models.UniqueConstraint(fields=["matter"], condition=models.Q(closed_at=None), name="one_open_sample"),
        ]

    def __str__(self) -> str:
        return f"Privilege sample {self.serial}"

    @property
    def queue(self) -> str:
        return f"sample:{self.serial}"

    @property
    def design(self) -> dict[str, Any]:
        """As the audit log has it."""
        draw = {"seed": self.seed, "frame": self.frame_id, "size": len(self.drawn), "confidence": self.confidence}
        return {"sample": self.serial, "query": self.query, "screen_version": self.screen_version, **draw}


class PrivilegeLogEntry(models.Model):
    """What people have added to a document's line in the log. Whether it has a line follows from other records."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="log_entries", db_index=False)
    number = models.PositiveIntegerField()
    serial = models.PositiveIntegerField(null=True, help_text="Of its log id: given at its first export, for good.")
    description = models.TextField(blank=True, help_text="Empty for the draft.")
    subject = models.TextField(blank=True, help_text="The subject line or file name, exactly as it was approved.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["matter", "number"], name="logged_once"),
            models.UniqueConstraint(fields=["matter", "serial"], name="log_id_once"),
        ]
