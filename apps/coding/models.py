from typing import Any

from django.db import models
from django.db.models.functions import Lower

from apps.documents.models import DocumentSet
from apps.matters.models import Matter, User


class Field(models.Model):
    """Something that attorneys code."""

    class Kind(models.TextChoices):
        YES_NO = "yes_no", "Yes or no"
        CHOICE = "choice", "One choice"
        CHOICES = "choices", "Several choices"
        TEXT = "text", "Text"

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="fields")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=16, choices=Kind)
    choices = models.JSONField(default=list)
    required = models.BooleanField(default=False, help_text="Always, or only on the condition if there is one.")
    condition_field = models.ForeignKey("self", null=True, on_delete=models.RESTRICT, related_name="+")
    condition_values = models.JSONField(default=list, help_text="The condition holds if that field has any of these.")
    retired = models.BooleanField(default=False, help_text="No longer offered; its decisions are kept.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("matter", Lower("name"), name="field_name_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def rule(self) -> dict[str, Any]:
        """What the coding panel needs in order to check a value before it is sent."""
        condition = self.condition_field and {"field": self.condition_field.name, "values": self.condition_values}
        return {"name": self.name, "kind": self.kind, "required": self.required, "condition": condition}

    @property
    def options(self) -> list[Any]:
        return [True, False] if self.kind == self.Kind.YES_NO else self.choices


class Level(models.IntegerChoices):
    FIRST = 1
    SECOND = 2
    ADJUDICATION = 3


class Decision(models.Model):
    """One person's value for one field of one document. The ledger is only ever appended to."""

    class How(models.TextChoices):
        READ = "read"
        IMPORTED = "imported"
        BULK = "bulk", "Bulk"
        BULK_TRAINING = "bulk-training", "Bulk, to train on"
        PROPAGATED = "propagated", "Propagated"

    class Purpose(models.TextChoices):
        REVIEW = "review"
        CONTROL = "control", "Control set: its document never trains a model"
        BLIND = "blind", "Blind re-review: changes nothing"

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="decisions", db_index=False)
    position = models.PositiveBigIntegerField()
    field = models.ForeignKey(Field, on_delete=models.RESTRICT, related_name="decisions", db_index=False)
    number = models.PositiveIntegerField(help_text="The document's number.")
    value = models.JSONField(null=True, help_text="Null clears the field.")
    undoes = models.PositiveBigIntegerField(null=True, help_text="The position of the decision that this takes back.")
    level = models.PositiveSmallIntegerField(choices=Level)
    how = models.CharField(max_length=16, choices=How)
    purpose = models.CharField(max_length=16, choices=Purpose)
    author = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+", db_index=False)
    made_at = models.DateTimeField()
    queue = models.CharField(max_length=64, help_text="Where it was made: review:7, bulk:3, viewer or import.")
    request_version = models.PositiveIntegerField(null=True, help_text="The version that the queue's review showed.")
    key = models.CharField(max_length=200, help_text="The client's name for the save; sent again, it adds nothing.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["matter", "position"], name="ledger_position_once"),
            models.UniqueConstraint(
                fields=["matter", "author", "queue", "key", "field"], condition=models.Q(undoes=None), name="saved_once"
            ),
        ]
        indexes = [
            models.Index(fields=["field", "number"], name="decisions_by_document"),
            models.Index(fields=["matter", "author", "position"], name="decisions_by_author"),
        ]


# Nobody chose these for the document itself, so a model learns as if they had not been made.
UNTAUGHT = (Decision.How.BULK, Decision.How.PROPAGATED)


class Coding(models.Model):
    """The value in force for one field of one document. It follows from the ledger, and `verify` checks that."""

    field = models.ForeignKey(Field, on_delete=models.CASCADE, related_name="codings", db_index=False)
    number = models.PositiveIntegerField()
    value = models.JSONField(null=True)
    decision = models.ForeignKey(Decision, null=True, on_delete=models.CASCADE, related_name="+")
    trains = models.BooleanField(help_text="Whether a model learns from this value.")
    trains_instead = models.ForeignKey(
        Decision,
        null=True,
        on_delete=models.DO_NOTHING,
        related_name="+",
        db_index=False,
        db_constraint=False,
        help_text="The decision that a model goes on learning from, where a bulk value that does not train covers it.",
    )
    first_read = models.PositiveBigIntegerField(null=True, help_text="The position at which a person first read it.")
    changed = models.PositiveBigIntegerField(help_text="The position of the latest decision that touched this row.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["field", "number"], name="one_value_in_force")]
        indexes = [models.Index(fields=["field", "changed"], name="codings_by_change")]


class HoldOut(models.Model):
    """Documents that never train a model of this field, such as a control set, whatever `Coding.trains` says."""

    field = models.ForeignKey(Field, on_delete=models.CASCADE, related_name="hold_outs")
    documents = models.ForeignKey(DocumentSet, on_delete=models.RESTRICT, related_name="+")
    ledger_position = models.PositiveBigIntegerField(help_text="Decisions up to here came before it.")
