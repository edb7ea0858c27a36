from pathlib import Path
from uuid import uuid4

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower
from django.utils import timezone
from pyroaring import BitMap

from apps.documents.models import DocumentSet
from apps.documents.sets import stored_set
from apps.matters.models import Job, Matter, User
from apps.productions.core.bates import bates
from apps.productions.core.outgoing import Form, Outgoing
from apps.productions.core.specification import Specification


class SavedSpecification(models.Model):
    """The form of production that the parties agreed, kept for each volume to start from."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="specifications")
    name = models.CharField(max_length=100)
    choices = models.JSONField(default=dict)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint("matter", Lower("name"), name="specification_name_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def agreed(self) -> Specification:
        return Specification.from_json(self.choices)


class Volume(models.Model):
    """One delivery of numbered documents to the other side."""

    class State(models.TextChoices):
        BUILDING = "building"
        STAGED = "staged", "Staged for checking"
        FINAL = "final"
        DISCARDED = "discarded"

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="volumes")
    name = models.CharField(max_length=64, help_text="Of its folder, such as VOL001.")
    uuid = models.UUIDField(default=uuid4, editable=False, help_text="Names the folder that it is kept in.")
    state = models.CharField(max_length=16, choices=State, default=State.BUILDING)
    query = models.TextField(blank=True)
    specification = models.JSONField(default=dict, help_text="As it stood when the volume was begun.")
    prefix = models.CharField(max_length=64)
    padding = models.PositiveSmallIntegerField()
    start = models.PositiveBigIntegerField(null=True, help_text="The first counter asked for. Null goes on.")
    first = models.PositiveBigIntegerField(null=True, help_text="Its first counter, once its numbers are reserved.")
    pages = models.PositiveIntegerField(default=0)
    # Its documents, by the form in which they go out.
    images = models.ForeignKey(DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+")
    native = models.ForeignKey(DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+")
    redacted = models.ForeignKey(DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+")
    withheld = models.ForeignKey(DocumentSet, null=True, on_delete=models.RESTRICT, related_name="+")
    ledger_position = models.PositiveBigIntegerField(default=0, help_text="It shows the coding as it stood here.")
    audit_position = models.PositiveBigIntegerField(default=0, help_text="And documents and redactions as here.")
    manifest_sha256 = models.CharField(max_length=64, blank=True)
    size = models.PositiveBigIntegerField(default=0, help_text="Of all its files, in bytes.")
    subject = models.CharField(max_length=100, blank=True, help_text="Its name to the check, and to overrides.")
    request = models.CharField(max_length=64, blank=True, help_text="Names the `produce` that has yet to deliver it.")
    job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    recipient = models.CharField(max_length=200, blank=True)
    produced_on = models.DateField(null=True)
    left_at = models.DateTimeField(null=True, help_text="When any of it was first downloaded or copied out.")
    blocked_by = models.CharField(max_length=200, blank=True, help_text="Why it may no longer be downloaded.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                "matter",
                Lower("name"),
                condition=~Q(state="discarded") | Q(left_at__isnull=False),
                name="volume_name_once",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> Path:
        return self.matter.folder / "productions" / "volumes" / self.uuid.hex

    @property
    def root(self) -> Path:
        """What is handed over: DATA, IMAGES, TEXT, NATIVES and the manifest."""
        return self.folder / self.name

    @property
    def agreed(self) -> Specification:
        return Specification.from_json(self.specification)

    @property
    def outgoing(self) -> Outgoing:
        digests = {form.value: getattr(self, f"{form}_id") for form in Form}
        return Outgoing(**{form: BitMap(stored_set(digest)) for form, digest in digests.items() if digest})

    @property
    def last(self) -> int | None:
        return None if self.first is None else self.first + self.pages - 1

    @property
    def bates_range(self) -> str:
        return "" if self.first is None else f"{self.bates(self.first)} to {self.bates(self.first + self.pages - 1)}"

    def bates(self, counter: int) -> str:
        return bates(self.prefix, self.padding, counter)


class BatesRange(models.Model):
    """Numbers that are taken. Those of a discarded volume are void.

    Each range begins after the end of the one before, and only one may follow any other, so no two can overlap.
    """

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="bates_ranges")
    volume = models.OneToOneField(Volume, on_delete=models.CASCADE, related_name="reserved")
    series = models.CharField(max_length=64, help_text="The prefix, in lower case.")
    after = models.PositiveBigIntegerField(help_text="The last counter of the range before it, or 0.")
    first = models.PositiveBigIntegerField()
    last = models.PositiveBigIntegerField()

    class Meta:
        ordering = ["series", "first"]
        constraints = [
            models.UniqueConstraint(fields=["matter", "series", "after"], name="bates_issued_once"),
            models.CheckConstraint(condition=Q(first__gt=F("after"), last__gte=F("first")), name="bates_count_up"),
        ]


class Produced(models.Model):
    """One document of a volume, once it has its numbers. A discarded volume keeps these only if any of it left."""

    volume = models.ForeignKey(Volume, on_delete=models.CASCADE, related_name="documents", db_index=False)
    number = models.PositiveIntegerField(db_index=True, help_text="The document's number.")
    form = models.CharField(max_length=16, choices=[(form.value, form.value) for form in Form])
    first = models.PositiveBigIntegerField(help_text="The counter of its first page's Bates number.")
    pages = models.PositiveIntegerField()
    custodians = models.TextField(blank=True, help_text="As the other side was last told them.")
    warning = models.TextField(blank=True, help_text="What to look at before finalising. It never goes out.")
    replaced_as = models.CharField(max_length=16, blank=True, help_text="The form of its replacement pages, if any.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["volume", "number"], name="produced_once_a_volume"),
            models.UniqueConstraint(fields=["volume", "first"], name="one_document_a_number"),
        ]
        indexes = [models.Index(fields=["volume"], condition=~Q(replaced_as=""), name="produced_and_replaced")]

    @property
    def last(self) -> int:
        return self.first + self.pages - 1


class Overlay(models.Model):
    """A DAT that tells the other side of custodians found since their documents were produced."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="overlays")
    name = models.CharField(max_length=64)
    documents = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    rows = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["matter", "name"], name="overlay_name_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return self.matter.folder / "productions" / "overlays" / f"{self.name}.dat"
