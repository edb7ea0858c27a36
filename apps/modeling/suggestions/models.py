from pathlib import Path

from django.db import models
from django.utils import timezone

from apps.coding.models import Field
from apps.matters.models import Matter


def suggestions_folder(matter: Matter) -> Path:
    return matter.folder / "suggestions"


class Suggester(models.Model):
    """A field's model that has no queue and only suggests. Its predictions are files, and never decisions."""

    field = models.OneToOneField(Field, primary_key=True, on_delete=models.CASCADE, related_name="+")
    active = models.BooleanField(default=True)
    empty_is_no = models.BooleanField(default=False, help_text="A document that was read and left empty has no value.")
    seed = models.PositiveIntegerField()
    due_at = models.DateTimeField(default=timezone.now, help_text="It rests until then, however much is coded.")
    trouble = models.TextField(blank=True, help_text="Why the latest training failed.")

    class Meta:
        ordering = ["pk"]


class Training(models.Model):
    """One training of a suggester, with all that is needed to repeat it."""

    suggester = models.ForeignKey(Suggester, on_delete=models.CASCADE, related_name="trainings")
    ledger_position = models.PositiveBigIntegerField()
    recipe = models.JSONField(help_text="The values, the hold-outs, the features' version, and the setting.")
    evidence = models.JSONField(help_text="For each value: examples, others, modelled, suggested and right.")
    digest = models.CharField(max_length=64, help_text="Of its predictions.")
    seconds = models.FloatField()
    finished_at = models.DateTimeField(default=timezone.now)

    @property
    def path(self) -> Path:
        return suggestions_folder(self.suggester.field.matter) / f"{self.suggester_id}.{self.pk}.npy"
