"""Spreads a load's reading over this machine's cores and over idle job workers."""

from django.conf import settings

from apps.ingest.core import desks
from apps.ingest.core.aids import Aids
from apps.ingest.core.crew import Crew
from apps.ingest.core.machine import usual_extractors
from apps.ingest.models import Load
from apps.matters.workers import send_task, worker_is_alive


def crew_for(load: Load, aids: Aids) -> Crew:
    def invite() -> None:
        if worker_is_alive("jobs") and desks.should_invite(aids.scratch):
            _invite(load)

    return Crew(aids, settings.DATA_FOLDER / "seats", settings.EXTRACTORS or usual_extractors(), invite)


def join_load(load: Load) -> None:
    """Read for it for one turn, then queue for another behind any job that is waiting."""
    scratch = load.matter.folder / "scratch"
    if desks.visit(scratch, settings.DATA_FOLDER / "seats", settings.EXTRACTORS or usual_extractors()):
        _invite(load)


def _invite(load: Load) -> None:
    send_task("apps.ingest.tasks.join", load.pk)
