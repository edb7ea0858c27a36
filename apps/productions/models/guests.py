from pathlib import Path
from uuid import uuid4

from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.documents.models import DocumentSet
from apps.matters.models import Job, Matter, User
from apps.modeling.models import Review
from apps.queues.models import SideQueue


class Release(models.Model):
    """Training and sample documents of one review, as they stood when they were shown to the other side."""

    class State(models.TextChoices):
        BUILDING = "building", "Being checked"
        BLOCKED = "blocked"
        OPEN = "open"
        CLOSED = "closed"
        DISCARDED = "discarded"

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="releases")
    review = models.ForeignKey(Review, on_delete=models.CASCADE, related_name="releases")
    number = models.PositiveIntegerField(help_text="From 1, within the matter.")
    name = models.CharField(max_length=200, help_text="Guests see it.")
    uuid = models.UUIDField(default=uuid4, editable=False, help_text="Names its folder.")
    state = models.CharField(max_length=16, choices=State, default=State.BUILDING)
    guests = models.ManyToManyField(User, related_name="+")
    training = models.BooleanField(help_text="It takes the documents that the model learns from.")
    samples = models.BooleanField(help_text="It takes those of samples that have ended.")
    query = models.TextField(blank=True, help_text="Narrows those. Guests never see it.")
    whole = models.ForeignKey(DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+")
    redacted = models.ForeignKey(DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+")
    claimed = models.ForeignKey(
        DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+", help_text="Privileged when it was checked."
    )
    held_back = models.JSONField(default=dict, help_text="How many were left out, by cause.")
    findings = models.JSONField(default=list, help_text="What blocks it: each rule, with the digests of its sets.")
    ledger_position = models.PositiveBigIntegerField(default=0, help_text="Its coding is as of here.")
    audit_position = models.PositiveBigIntegerField(default=0, help_text="And its redactions as of here.")
    job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["matter", "number"], name="release_number_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.matter.slug, self.number])

    @property
    def has_opened(self) -> bool:
        return self.state in (self.State.OPEN, self.State.CLOSED)

    @property
    def folder(self) -> Path:
        return self.matter.folder / "productions" / "releases" / self.uuid.hex

    @property
    def sieve_path(self) -> Path:
        return self.matter.folder / "sieves" / f"{self.uuid.hex}.npz"


class Released(models.Model):
    """One document of a release. A guest is shown this row and its file, and never the document itself."""

    release = models.ForeignKey(Release, on_delete=models.CASCADE, related_name="documents", db_index=False)
    place = models.PositiveIntegerField(help_text="From 1, in a shuffled order. Guests know it by this alone.")
    number = models.PositiveIntegerField(db_index=True, help_text="The document's number.")
    relevant = models.BooleanField()
    trains = models.BooleanField()
    sampled = models.BooleanField()
    redacted = models.BooleanField()
    heading = models.JSONField(default=dict, help_text="Its title, correspondents and date, as far as they go out.")
    text = models.TextField(blank=True)
    pages = models.PositiveIntegerField(default=0, help_text="Of its PDF. With none, it is shown as text.")
    sha256 = models.CharField(max_length=64, blank=True, help_text="Of that PDF.")
    digest = models.CharField(max_length=64, blank=True, help_text="Of all that guests see. It outlasts a withdrawal.")
    withdrawn_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["release", "place"], name="release_place_once"),
            models.UniqueConstraint(fields=["release", "number"], name="released_once"),
        ]

    @property
    def label(self) -> str:
        return f"R{self.release.number}-{self.place:05}"

    @property
    def path(self) -> Path:
        return self.release.folder / f"{self.place}.pdf"


class Dispute(models.Model):
    """A guest's objection to one relevance decision. Its outcome is not stored: that follows from the ledger."""

    released = models.ForeignKey(Released, on_delete=models.CASCADE, related_name="disputes", db_index=False)
    guest = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    reason = models.TextField()
    queue = models.ForeignKey(SideQueue, on_delete=models.CASCADE, related_name="+")
    ledger_position = models.PositiveBigIntegerField(help_text="Only a later adjudication answers it.")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["released", "guest"], name="disputed_once")]
