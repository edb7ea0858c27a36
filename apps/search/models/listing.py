from django.db import models

from apps.matters.models import Matter, User


class ColumnChoice(models.Model):
    """The columns that a person has chosen for a matter's list."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    keys = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["matter", "user"], name="columns_chosen_once")]


class LongQuery(models.Model):
    """A query too long for an address. Links name it by its digest."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=32)
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["matter", "digest"], name="long_query_once")]
