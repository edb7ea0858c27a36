from pathlib import Path
from uuid import uuid4

from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.matters.models import Job, Matter, User
from apps.productions.models.volumes import Volume


class Clawback(models.Model):
    """Our demand for the return of privileged documents that went out."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="clawbacks")
    number = models.PositiveIntegerField(help_text="From 1, within the matter.")
    uuid = models.UUIDField(default=uuid4, editable=False, help_text="Names its folder.")
    reason = models.TextField(help_text="For our own record. It never goes out.")
    created_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    confirmed_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    confirmed_at = models.DateTimeField(null=True)
    cancelled_at = models.DateTimeField(null=True)
    job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["matter", "number"], name="clawback_number_once")]

    def __str__(self) -> str:
        return f"Clawback {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("clawback", args=[self.matter.slug, self.number])

    @property
    def is_draft(self) -> bool:
        return not (self.confirmed_at or self.cancelled_at)

    @property
    def folder(self) -> Path:
        return self.matter.folder / "productions" / "clawbacks" / self.uuid.hex


class Clawed(models.Model):
    """One document of a clawback: one that was named, or one that carries its text."""

    class Treatment(models.TextChoices):
        WITHHOLD = "withhold"
        REDACT = "redact"
        IMAGE = "image", "Replace its native with pages"
        LEAVE = "leave", "Leave as produced"

    clawback = models.ForeignKey(Clawback, on_delete=models.CASCADE, related_name="documents", db_index=False)
    number = models.PositiveIntegerField(db_index=True, help_text="The document's number.")
    relation = models.CharField(max_length=32, help_text="How it carries a named document; 'named' if it is one.")
    source = models.PositiveIntegerField(null=True, help_text="The number of that document.")
    treatment = models.CharField(max_length=16, choices=Treatment, blank=True, help_text="Empty until confirmed.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["clawback", "number"], name="clawed_once")]


class Correction(models.Model):
    """The replacement pages and overlay that one clawback makes for one volume."""

    clawback = models.ForeignKey(Clawback, on_delete=models.CASCADE, related_name="corrections", db_index=False)
    volume = models.ForeignKey(Volume, on_delete=models.CASCADE, related_name="corrections")
    forms = models.JSONField(default=dict, help_text="The new form of each document that it replaces, by number.")
    files = models.JSONField(default=dict, help_text="The SHA-256 of each of its files, by name.")
    made_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["clawback", "volume"], name="corrected_once")]

    @property
    def folder(self) -> Path:
        return self.clawback.folder / self.volume.name


class Sequestration(models.Model):
    """The other side's demand for the return of documents that they produced to us."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="sequestrations")
    number = models.PositiveIntegerField(help_text="From 1, within the matter.")
    claimant = models.CharField(max_length=200)
    notice = models.TextField(blank=True, help_text="Their letter, such as its date and the privilege claimed.")
    job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+")
    created_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["matter", "number"], name="sequestration_number_once")]

    def __str__(self) -> str:
        return f"Sequestration {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("sequestration", args=[self.matter.slug, self.number])


class Sealed(models.Model):
    """All that a sequestered document held. The rest of the platform sees only its tombstone."""

    sequestration = models.ForeignKey(Sequestration, on_delete=models.CASCADE, related_name="documents")
    number = models.PositiveIntegerField(help_text="The document's number.")
    identifier = models.CharField(max_length=255)
    bates = models.CharField(max_length=520, blank=True, help_text="Their range.")
    reloaded = models.BooleanField(default=False, help_text="A later load brought it, and it was sealed at once.")
    content = models.BinaryField(help_text="Compressed JSON. Only a restoration reads it, and then empties it.")
    digest = models.CharField(max_length=64, help_text="Of that content. It is in the audit log too.")
    sealed_at = models.DateTimeField(default=timezone.now)
    restored_at = models.DateTimeField(null=True)
    ruling = models.TextField(blank=True, help_text="Why it was restored.")

    class Meta:
        ordering = ["pk"]


class SealedMark(models.Model):
    """A way to know a sequestered document again, or a stored file that it needs if it is restored."""

    class Kind(models.TextChoices):
        IDENTIFIER = "identifier"
        BATES = "bates"
        NATIVE = "native"
        WORDS = "words"
        PAGE = "page"

    sealed = models.ForeignKey(Sealed, on_delete=models.CASCADE, related_name="marks")
    kind = models.CharField(max_length=16, choices=Kind)
    value = models.CharField(max_length=255)
