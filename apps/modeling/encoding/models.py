from collections.abc import Sequence

from django.db import models

from apps.matters.models import Matter


class Vector(models.Model):
    """What the encoder made of a document or a request. Rows are only added, so a past round can be replayed.

    They are rows and not files because making them again would take hours.
    """

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="+", db_index=False)
    position = models.PositiveIntegerField(help_text="From 1, in the order of commits. A later row overrides.")
    encoder = models.CharField(max_length=16, help_text="The start of the SHA-256 of its model.")
    number = models.PositiveIntegerField(null=True, help_text="Of a document,")
    revised = models.PositiveBigIntegerField(default=0, help_text="as it then stood;")
    request = models.CharField(max_length=64, blank=True, help_text="or the SHA-256 of a request's text.")
    values = models.BinaryField(help_text="Signed bytes. Emptied when the document is withdrawn.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["matter", "position"], name="vector_position_once")]
        indexes = [models.Index(fields=["matter", "number"], name="vector_by_number")]


def displace_vectors(matter: Matter, numbers: Sequence[int]) -> None:
    """By empty rows, so that later rounds find none and earlier ones still replay. The caller holds the lock."""
    vectors = Vector.objects.filter(matter=matter)
    if not (encoded := set(vectors.filter(number__in=numbers).values_list("number", flat=True))):
        return
    last = vectors.latest("position")
    Vector.objects.bulk_create(
        Vector(matter=matter, position=position, encoder=last.encoder, number=number, values=b"")
        for position, number in enumerate(encoded, last.position + 1)
    )


def erase_vectors(matter: Matter, numbers: Sequence[int]) -> None:
    """Much of a text can be worked out from its vector. The caller holds the matter's lock."""
    Vector.objects.filter(matter=matter, number__in=numbers).update(values=b"")
    displace_vectors(matter, numbers)  # Processes read only new rows, and remember the old.
