from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse

from apps.coding.models import Field
from apps.matters.models import Job, Matter


class RuleBase(models.Model):
    """Boolean rules that rank and classify a scope. What they say of a document is never stored as a decision."""

    class Method(models.TextChoices):
        ORDERED = "ordered", "Ordered: the first rule that hits decides"
        WEIGHTED = "weighted", "Weighted: the points of all that hit are summed"

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="rule_bases")
    name = models.CharField(max_length=200)
    method = models.CharField(max_length=16, choices=Method, default=Method.ORDERED)
    threshold = models.FloatField(default=1, help_text="The least sum that is relevant, if weighted.")
    scope = models.TextField(blank=True, help_text="A query. Empty for every document.")
    field = models.ForeignKey(Field, null=True, on_delete=models.RESTRICT, related_name="+", db_index=False)
    rules = models.JSONField(default=list, help_text="Each has a query, and a weight: negative for not relevant.")
    version = models.PositiveIntegerField(default=0)
    job = models.ForeignKey(Job, null=True, on_delete=models.RESTRICT, related_name="+", db_index=False)
    assessment = models.JSONField(null=True, help_text="How this version stood against the coding, when last counted.")
    counted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint("matter", Lower("name"), name="rule_base_name_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("rule-base", args=[self.matter.slug, self.pk])

    @property
    def is_weighted(self) -> bool:
        return self.method == self.Method.WEIGHTED
