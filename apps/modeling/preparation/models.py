from django.db import models
from django.utils import timezone

from apps.matters.models import Job, Matter, User
from apps.modeling.core.preparation import Preparation
from apps.modeling.core.text.boilerplate import Passage

JOB = "preparation"


class PreparationVersion(models.Model):
    """One version of how a matter's text is prepared. Version 0, the defaults, has no row."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="preparations", db_index=False)
    version = models.PositiveIntegerField()
    options = models.JSONField(default=dict)
    passages = models.JSONField(default=list, help_text="The boilerplate learnt: pairs of text and documents.")
    reason = models.TextField(blank=True)
    job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    in_force_at = models.DateTimeField(null=True, help_text="When its features were published.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["matter", "version"], name="preparation_version_once")]

    @property
    def preparation(self) -> Preparation:
        return Preparation.of(self.options)

    @property
    def learnt(self) -> list[Passage]:
        return [Passage(*passage) for passage in self.passages]

    @property
    def removed(self) -> list[str]:
        """The passages that are taken out of every text."""
        preparation = self.preparation
        spared = set(preparation.spared)
        return [passage.text for passage in self.learnt if preparation.boilerplate and passage.id not in spared]


def in_force(matter: Matter) -> PreparationVersion:
    published = PreparationVersion.objects.filter(matter=matter, in_force_at__isnull=False)
    return published.order_by("-version").first() or PreparationVersion(matter=matter, version=0)


def latest(matter: Matter) -> PreparationVersion:
    """It is not in force while its features are being made, or if that failed."""
    newest = PreparationVersion.objects.filter(matter=matter).order_by("-version").first()
    return newest or PreparationVersion(matter=matter, version=0)
