from django.db import models
from django.db.models.functions import Lower

from apps.matters.models import Matter


class HighlightList(models.Model):
    """Terms that are marked in every document of a matter, for everyone."""

    class Colour(models.TextChoices):
        RED = "red"
        ORANGE = "orange"
        GREEN = "green"
        TEAL = "teal"
        BLUE = "blue"
        PURPLE = "purple"
        PINK = "pink"
        GREY = "grey"

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="highlight_lists")
    name = models.CharField(max_length=60)
    colour = models.CharField(max_length=16, choices=Colour)
    terms = models.TextField(help_text="One a line, in the query language.")
    revision = models.PositiveBigIntegerField(help_text="The position of the audit entry that last changed it.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("matter", Lower("name"), name="highlight_list_name_once")]

    def __str__(self) -> str:
        return self.name
