import uuid
from typing import Any

from django.db import models
from django.utils import timezone

from apps.matters.models import Job


class Operation(models.Model):
    """Something done to a whole matter or its archive. It is the job while that runs, and the record ever after."""

    class Kind(models.TextChoices):
        ARCHIVE = "archive"
        RESTORE = "restore"
        DELETE = "delete"
        DOWNLOAD = "download"
        REMOVE = "remove", "Remove file"

    State = Job.State

    # No foreign keys: it outlives the matter, and the account.
    kind = models.CharField(max_length=16, choices=Kind)
    slug = models.CharField(max_length=64, blank=True)
    name = models.CharField(max_length=200, blank=True)
    matter_uuid = models.UUIDField(default=uuid.uuid4)
    file = models.CharField(max_length=255, blank=True)
    arguments = models.JSONField(default=dict)
    actor = models.CharField(max_length=150, blank=True, help_text="A user name; empty for a command.")
    state = models.CharField(max_length=16, choices=Job.State, default=Job.State.WAITING, db_index=True)
    stage = models.CharField(max_length=100, blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(null=True)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    attempts = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    @property
    def is_active(self) -> bool:
        return self.state in (self.State.WAITING, self.State.RUNNING)

    @property
    def can_be_retried(self) -> bool:
        """A command's restore only to take out what it has left, since no worker knows its file."""
        return self.state == self.State.FAILED and bool(self.result or not self.arguments.get("here"))

    @property
    def hidden_slug(self) -> str:
        """What its matter is called while it is away. No address matches it."""
        return f"~{self.matter_uuid.hex}"

    def finish(self, result: dict[str, Any], *, error: str = "") -> None:
        self.state, self.finished_at = self.State.FAILED if error else self.State.DONE, timezone.now()
        self.result, self.error, self.stage, self.done, self.total = result, error, "", 0, None
        self.save()
