from django.db import models
from django.utils import timezone

from apps.matters.models import Job, Matter, User


class Clustering(models.Model):
    """One that someone asked for, beside the default. Its clusters are files, which follow from this row."""

    class Distance(models.TextChoices):
        COSINE = "cosine", "Cosine"
        EUCLIDEAN = "euclidean", "Euclidean"
        MANHATTAN = "manhattan", "Manhattan"

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="clusterings")
    name = models.CharField(max_length=200)
    k = models.PositiveSmallIntegerField()
    distance = models.CharField(max_length=16, choices=Distance)
    starts = models.JSONField(default=list, help_text="The numbers of the documents that were picked as centres.")
    seed = models.PositiveIntegerField()
    job = models.OneToOneField(Job, on_delete=models.CASCADE, related_name="+")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
