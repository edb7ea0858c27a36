from pathlib import Path

from django.db import models
from django.utils import timezone

from apps.matters.models import Job, Matter, User
from apps.productions.core.outgoing import Form


class Volume(models.Model):
    """One delivery of numbered documents to the other side."""

    class State(models.TextChoices):
        BUILDING = "building"
        STAGED = "staged", "Staged for checking"
        FINAL = "final"
        DISCARDED = "discarded"

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="volumes")
    name = models.CharField(max_length=64, help_text="Of its folder, such as VOL001.")
    state = models.CharField(max_length=16, choices=State, default=State.BUILDING)
    query = models.TextField(blank=True)
    specification = models.JSONField(default=dict, help_text="As it stood when the volume was begun.")
    prefix = models.CharField(max_length=64)
    padding = models.PositiveSmallIntegerField()
    job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    recipient = models.CharField(max_length=200, blank=True)
    produced_on = models.DateField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> Path:
        return self.matter.folder / "productions" / str(self.pk)

    def bates(self, counter: int) -> str:
        return f"{self.prefix}{counter:0{self.padding}}"


class Produced(models.Model):
    """One document of a volume."""

    volume = models.ForeignKey(Volume, on_delete=models.CASCADE, related_name="documents")
    number = models.PositiveIntegerField(db_index=True, help_text="The document's number.")
    form = models.CharField(max_length=16, choices=[(form.value, form.value) for form in Form])
    first = models.PositiveBigIntegerField(help_text="The counter of its first page's Bates number.")
    pages = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["volume", "number"], name="produced_once_a_volume")]

    @property
    def last(self) -> int:
        return self.first + self.pages - 1
