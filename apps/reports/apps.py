from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_save


class ReportsConfig(AppConfig):
    name = "apps.reports"

    def ready(self) -> None:
        from apps.documents.signals import documents_withdrawn
        from apps.matters.jobs import register_job
        from apps.modeling.cards import register_card

        register_card("apps.reports.learning.views.card")
        register_card("apps.reports.studies.views.card")
        register_job("study", "apps.reports.studies.running.run_study")
        register_job("inquire-of-rounds", "apps.reports.model.inquiries.answer_inquiry")
        documents_withdrawn.connect(_forget_answers)
        register_job("disclosure-pack", "apps.reports.pack.making.make_pack")
        post_save.connect(_freeze_figures, sender="validation.Closing")


def _freeze_figures(instance: Any, created: bool, raw: bool, **_: Any) -> None:
    # They are slow to import, and this module is loaded at every start.
    from apps.analytics.topics import report
    from apps.reports import dashboard

    if created and not raw:
        dashboard.freeze(instance)
        report.freeze(instance)


def _forget_answers(write: Any, **_: Any) -> None:
    """They list the terms of past models, which may be words of a document that is gone."""
    from apps.reports.model.models import Inquiry

    Inquiry.objects.filter(review__matter=write.matter, answer__isnull=False).delete()
