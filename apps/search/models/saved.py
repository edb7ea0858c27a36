from django.db import models
from django.utils import timezone

from apps.matters.models import Matter, User


class SavedSearch(models.Model):
    """A query with a name. It is run afresh each time; a review that is scoped by it keeps a copy of its own."""

    matter = models.ForeignKey(Matter, on_delete=models.CASCADE, related_name="saved_searches", db_index=False)
    name = models.CharField(max_length=200)
    key = models.TextField(help_text="The name without case, as `saved:` looks it up.")
    query = models.TextField(blank=True)
    families = models.BooleanField(default=False, help_text="The rest of each hit's family is found too.")
    contains = models.JSONField(default=list, help_text="The keys of the saved searches that its own query names.")
    restricted = models.BooleanField(default=False, help_text="Its own query has a filter that reviewers have not.")
    created_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["key"]
        constraints = [models.UniqueConstraint(fields=["matter", "key"], name="saved_search_name_once")]

    def __str__(self) -> str:
        return self.name
