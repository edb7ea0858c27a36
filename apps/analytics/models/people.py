from django.db import models

from apps.matters.models import Matter, User


class IdentityRuling(models.Model):
    """A supervisor's word on who is who. Rulings are only added, and apply in order to whatever the analysis finds."""

    class Action(models.TextChoices):
        MERGE = "merge", "The people who have these addresses are one"
        SPLIT = "split", "These addresses are a person apart"

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="+")
    action = models.CharField(max_length=8, choices=Action)
    addresses = models.JSONField()
    actor = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    made = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
