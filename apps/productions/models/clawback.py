from pathlib import Path
from uuid import uuid4

from django.db import models
from django.urls import reverse
from django.utils import timezone
from pyroaring import BitMap

from apps.documents.models import DocumentSet
from apps.matters.models import Job, Matter, User
from apps.productions.core.outgoing import Outgoing
from apps.productions.models.volumes import Volume


class Relation(models.TextChoices):
    """Why a document is offered with those that were named."""

    NAMED = "named", "Named"
    DUPLICATE = "duplicate", "Duplicate"
    PASSAGE = "passage", "Quotes it, or has its text"
    QUOTATION = "quotation", "Quotes what it quotes"
    ATTACHMENT = "attachment", "Attached to it"
    PARENT = "parent", "Has it attached"


class Clawback(models.Model):
    """Our demand for the return of privileged documents that went out."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="clawbacks")
    number = models.PositiveIntegerField(help_text="From 1, within the matter.")
    uuid = models.UUIDField(default=uuid4, editable=False, help_text="Names its folder.")
    reason = models.TextField(help_text="For our own record. It never goes out.")
    created_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    compared = models.ForeignKey(
        DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+", help_text="All that had gone out by then."
    )
    findings = models.JSONField(default=list, help_text="What blocks its replacement pages.")
    confirmed_position = models.PositiveBigIntegerField(default=0, help_text="In the audit log.")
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
        IMAGE = "image", "Made again without its attachment"
        LEAVE = "leave", "Leave as produced"

    clawback = models.ForeignKey(Clawback, on_delete=models.CASCADE, related_name="documents", db_index=False)
    number = models.PositiveIntegerField(db_index=True, help_text="The document's number.")
    relation = models.CharField(max_length=16, choices=Relation)
    source = models.PositiveIntegerField(null=True, help_text="The number of the document that it is so related to.")
    treatment = models.CharField(max_length=16, choices=Treatment, blank=True, help_text="Empty until confirmed.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["clawback", "number"], name="clawed_once")]


class Correction(models.Model):
    """The replacement pages and overlay that one clawback makes for one volume."""

    clawback = models.ForeignKey(Clawback, on_delete=models.CASCADE, related_name="corrections", db_index=False)
    volume = models.ForeignKey(Volume, on_delete=models.CASCADE, related_name="corrections")
    forms = models.JSONField(default=dict, help_text="The numbers of the documents that it replaces, by new form.")
    manifest_sha256 = models.CharField(max_length=64, blank=True, help_text="Empty until it is made.")
    whole_sha256 = models.CharField(max_length=64, blank=True, help_text="Of the corrected volume's, if made with it.")
    audit_position = models.PositiveBigIntegerField(default=0, help_text="It shows redactions as they stood here.")
    made_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["clawback", "volume"], name="corrected_once")]

    @property
    def root(self) -> Path:
        return self.clawback.folder / self.volume.name

    @property
    def whole_root(self) -> Path:
        return self.clawback.folder / "whole" / self.volume.name

    @property
    def outgoing(self) -> Outgoing:
        return Outgoing(**{form: BitMap(numbers) for form, numbers in self.forms.items()})


class Sequestration(models.Model):
    """The other side's demand for the return of documents that they produced to us."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="sequestrations")
    number = models.PositiveIntegerField(help_text="From 1, within the matter.")
    claimant = models.CharField(max_length=200)
    notice = models.TextField(blank=True, help_text="Their letter, such as its date and the privilege claimed.")
    offered = models.JSONField(default=list, help_text="Until it is confirmed: [number, relation, source's number].")
    confirmed_at = models.DateTimeField(null=True)
    cancelled_at = models.DateTimeField(null=True)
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

    @property
    def is_draft(self) -> bool:
        return not (self.confirmed_at or self.cancelled_at)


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
    """A way to know a sequestered document when a load brings it again."""

    class Kind(models.TextChoices):
        IDENTIFIER = "identifier"
        BATES = "bates"
        NATIVE = "native"
        WORDS = "words"
        HOLDER = "holder", "The native of a document that it is attached to"

    sealed = models.ForeignKey(Sealed, on_delete=models.CASCADE, related_name="marks")
    kind = models.CharField(max_length=16, choices=Kind)
    value = models.CharField(max_length=64, db_index=True, help_text="A SHA-256.")


class FormerPlace(models.Model):
    """A member of a family that has a sequestered document, as it was before."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveIntegerField()
    head = models.PositiveIntegerField(help_text="A number, as `parent` is.")
    parent = models.PositiveIntegerField(null=True)
    native = models.JSONField(help_text="The columns that lead to its native.")
    fingerprint = models.BinaryField(null=True)
    holds = models.JSONField(default=list, help_text="Sequestered documents inside its native, though not below it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["matter", "number"], name="former_place_once")]
