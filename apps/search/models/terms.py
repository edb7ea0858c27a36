from django.db import models
from django.urls import reverse

from apps.coding.models import Field
from apps.matters.models import Job, Matter


class TermReport(models.Model):
    """One run of a list of search terms. Once made it never changes: running it again makes another."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="term_reports")
    name = models.CharField(max_length=200)
    terms = models.JSONField()
    notes = models.JSONField(default=list, help_text="What was left out in reading the list.")
    scope = models.TextField(blank=True, help_text="A query. Empty for every document.")
    field = models.ForeignKey(Field, null=True, on_delete=models.RESTRICT, related_name="+", db_index=False)
    earlier = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="+", db_index=False)
    job = models.OneToOneField(Job, null=True, on_delete=models.RESTRICT, related_name="+")
    counted_at = models.DateTimeField(null=True)
    totals = models.JSONField(null=True)
    rows = models.JSONField(default=list, help_text="The counts of each term.")
    suggestions = models.JSONField(default=list)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("term-report", args=[self.matter.slug, self.pk])


class TermReportSet(models.Model):
    """Documents as they stood when a report was counted, for the `termreport` filter."""

    class Name(models.TextChoices):
        SCOPE = "scope"
        HITS = "hits", "Hit by any term"
        UNIQUE = "unique", "Hit by one term only"
        UNIQUE_FAMILIES = "unique-families", "In a family that one term only hits"
        RELEVANT = "relevant"
        NOT_RELEVANT = "not-relevant"
        MISSED = "missed", "Coded relevant, and hit by no term"

    report = models.ForeignKey(TermReport, on_delete=models.CASCADE, related_name="sets", db_index=False)
    name = models.CharField(max_length=16, choices=Name)
    bitmap = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "name"], name="term_report_set_once")]
