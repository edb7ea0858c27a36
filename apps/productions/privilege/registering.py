"""How privilege reaches the earlier apps."""

from collections.abc import Sequence

from django.db.models.signals import pre_save

from apps.coding.models import Field
from apps.coding.signals import decisions_recorded
from apps.documents.builders import register_builder
from apps.documents.signals import documents_withdrawn
from apps.documents.viewing import register_panel
from apps.matters.jobs import register_job
from apps.matters.signals import member_removed
from apps.matters.writes import Write
from apps.productions.privilege.claims import refuse_to_drop_claims
from apps.productions.privilege.readers import forget_reader, note_clearances
from apps.search.fields import register_filters

HERE = "apps.productions.privilege"
SCREENING, LOG_EXPORT = "privilege-screen", "export-privilege-log"  # Kinds of job.


def register() -> None:
    decisions_recorded.connect(lambda write, codings, **_: note_clearances(write, codings), weak=False)
    member_removed.connect(lambda write, user, **_: forget_reader(write, user), weak=False)
    pre_save.connect(lambda instance, **_: refuse_to_drop_claims(instance), Field, weak=False)
    documents_withdrawn.connect(lambda write, numbers, **_: _forget_words(write, numbers), weak=False)
    register_job(SCREENING, f"{HERE}.hits.run_screening")
    register_job(LOG_EXPORT, f"{HERE}.log_export.run_export")
    register_filters(f"{HERE}.filters.filters")
    register_panel(f"{HERE}.queue_views.panel")
    register_builder(update=f"{HERE}.hits.update_hits", rebuild=f"{HERE}.hits.rebuild_hits")


def _forget_words(write: Write, numbers: Sequence[int]) -> None:
    write.matter.log_entries.filter(number__in=numbers).update(description="", subject="")
