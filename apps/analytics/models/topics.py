from django.db import models

from apps.matters.models import Matter
from apps.validation.models import Closing


class TopicChoice(models.Model):
    matter = models.OneToOneField(Matter, on_delete=models.CASCADE, related_name="+")
    count = models.PositiveSmallIntegerField(null=True, help_text="Of topics. Null leaves it to the matter's size.")


class ClosedTopicCheck(models.Model):
    """Topics are fitted again as a matter grows, so a closed review keeps its check whole."""

    closing = models.OneToOneField(Closing, on_delete=models.CASCADE, related_name="+")
    found = models.JSONField(help_text="The numbers of those found other than by sampling, in the order read.")
    samples = models.JSONField(help_text="[name, page, the numbers of its misses].")
    figures = models.JSONField(null=True, help_text="Null if there were no topics yet.")
