from pathlib import Path

from django.db import models
from django.utils import timezone

from apps.matters.models import Job, Matter, User
from apps.reports.core.pack.material import WORK_PRODUCT, WorkProduct


class DisclosurePack(models.Model):
    """A report and its data, as they stood when it was made. It is never changed or deleted."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="packs", db_index=False)
    number = models.PositiveIntegerField(help_text="From 1, within the matter.")
    included = models.JSONField(help_text="The kinds of work product that were put in.")
    left_out = models.JSONField(help_text="The places, from 1, of the reviews that it was told to leave out.")
    job = models.ForeignKey(Job, on_delete=models.RESTRICT, related_name="+")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    sha256 = models.CharField(max_length=64, blank=True, help_text="Of its zip; empty until it is made.")
    fingerprint = models.CharField(max_length=64, blank=True, help_text="Of its data, however they are zipped.")
    size = models.PositiveBigIntegerField(default=0)
    interim = models.BooleanField(default=False, help_text="A review that it covers was open.")

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["matter", "number"], name="pack_number_once")]

    def __str__(self) -> str:
        return f"Pack {self.number}"

    @property
    def path(self) -> Path:
        return self.matter.folder / "packs" / f"{self.number}.zip"

    @property
    def work_product(self) -> list[str]:
        return [WORK_PRODUCT[WorkProduct(kind)] for kind in self.included]

    @property
    def record(self) -> dict[str, object]:
        """As the audit log has it."""
        return {"pack": self.number, "sha256": self.sha256, "fingerprint": self.fingerprint, "included": self.included}
