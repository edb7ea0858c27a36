"""When analyses run: as a job after each load, so that a load never waits for them."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings

from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import ACTIVE, create_job, is_adding_documents
from apps.matters.models import Job, Matter, User
from apps.matters.progress import Progress
from apps.matters.writes import writing

KIND = "analyze"
TITLE = "Analysis of the collection"
TURN_SECONDS = 10


def call_for_analysis(matter: Matter) -> None:
    """Leaves a note for the workers. A load may run with none alive, and a job would then wait for ever."""
    _calls().mkdir(parents=True, exist_ok=True)
    (_calls() / str(matter.uuid)).touch()


def call_after_load(matter: Matter, progress: Progress) -> None:
    if settings.ANALYZE_LOADS:
        call_for_analysis(matter)


def call_if_analysed(matter: Matter) -> None:
    """Concepts and topics rest on the features."""
    if any((matter.folder / "analytics" / name).exists() for name in ("concepts", "topics")):
        call_for_analysis(matter)


def call_for_new_analysis(matter: Matter, progress: Progress) -> None:
    from apps.analytics.analyses import discard_analyses  # It imports numpy, and this module is loaded at every start.
    from apps.analytics.clusters.building import forget_labels

    discard_analyses(matter)
    forget_labels(matter)
    call_for_analysis(matter)


def start_called_jobs() -> None:
    for call in _calls().glob("*"):
        if not (matter := Matter.objects.filter(uuid=call.name).first()):
            if not Matter._base_manager.filter(uuid=call.name).exists():  # Or it is being restored.
                call.unlink(missing_ok=True)
        elif not is_adding_documents(matter) and not running_job(matter):
            with writing(matter, None) as write, suppress(FileNotFoundError):
                call.unlink()
                create_job(write, KIND, title=TITLE, arguments={})


def start_analysis(matter: Matter, *, afresh: str = "", actor: User | None) -> Job:
    """Brings every analysis up to date, after making the one that `afresh` names from nothing."""
    from apps.analytics.analyses import ANALYSES

    if afresh not in ("", *(names := [analysis.name for analysis in ANALYSES])):
        raise Refusal(f"There is no analysis named {afresh[:50]!r}. There are: {', '.join(names)}.")
    with writing(matter, actor) as write:
        if running_job(matter):
            raise Conflict("The analyses are running already. Ask again when they have finished.")
        write.audit("analysis.requested", afresh=afresh)
        return create_job(write, KIND, title=TITLE, arguments={"afresh": afresh})


def is_called_for(matter: Matter) -> bool:
    return (_calls() / str(matter.uuid)).exists()


def running_job(matter: Matter) -> Job | None:
    return matter.jobs.filter(kind=KIND, state__in=ACTIVE).first()


def run_analysis(job: Job, progress: Progress) -> dict[str, Any]:
    from apps.analytics.analyses import analyze

    started = time.monotonic()

    def should_pause() -> bool:
        """A worker does one job at a time, and a load or an export should not wait for every analysis."""
        others = Job.objects.filter(state=Job.State.WAITING).exclude(kind=KIND)
        if pause := time.monotonic() - started > TURN_SECONDS and others.exists():
            call_for_analysis(job.matter)
        return pause

    if name := job.arguments.get("afresh"):
        analyze(job.matter, progress, [name], afresh=True)
    return dict(analyze(job.matter, progress, should_pause=should_pause))


def _calls() -> Path:
    return settings.DATA_FOLDER / "analyses-due"
