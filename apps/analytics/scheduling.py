"""When analyses run: as a job after each load, so that a load never waits for them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings

from apps.matters.jobs import ACTIVE, create_job, is_adding_documents
from apps.matters.models import Job, Matter
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing

KIND = "analyze"


def call_for_analysis(matter: Matter, progress: Progress = silent) -> None:
    """Leaves a note for the workers. A load may run with none alive, and a job would then wait for ever."""
    _calls().mkdir(parents=True, exist_ok=True)
    (_calls() / str(matter.uuid)).touch()


def call_for_new_analysis(matter: Matter, progress: Progress) -> None:
    from apps.analytics.analyses import discard_analyses  # It imports numpy, and this module is loaded at every start.

    discard_analyses(matter)
    call_for_analysis(matter)


def start_called_jobs() -> None:
    for call in _calls().glob("*"):
        if not (matter := Matter.objects.filter(uuid=call.name).first()):
            call.unlink(missing_ok=True)
        elif not is_adding_documents(matter) and not running_job(matter):
            with writing(matter, None) as write, suppress(FileNotFoundError):
                call.unlink()
                create_job(write, KIND, title="Analysis of the collection", arguments={})


def running_job(matter: Matter) -> Job | None:
    return matter.jobs.filter(kind=KIND, state__in=ACTIVE).first()


def run_analysis(job: Job, progress: Progress) -> dict[str, Any]:
    from apps.analytics.analyses import analyze

    return dict(analyze(job.matter, progress))


def _calls() -> Path:
    return settings.DATA_FOLDER / "analyses-due"
