from django.db import models

from apps.reports.model.models import Inquiry
from apps.reports.pack.models import DisclosurePack
from apps.reports.studies.models import Study, StudyRun
from apps.validation.models import Closing

__all__ = ["ClosedDashboard", "DisclosurePack", "Inquiry", "Study", "StudyRun"]


class ClosedDashboard(models.Model):
    """Scores and pace cannot be had again from the ledger as they stood, so the whole dashboard is kept."""

    closing = models.OneToOneField(Closing, on_delete=models.CASCADE, related_name="+")
    figures = models.JSONField()
