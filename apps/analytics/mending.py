"""Making again the results of analyses whose files are lost or cut short."""

from apps.analytics.analyses import ANALYSES, analytics_folder, analyze, edition_of, failure_of
from apps.analytics.core.editions import CURRENT
from apps.analytics.scheduling import KIND, is_called_for, running_job
from apps.documents.numbers import numbers_issued
from apps.matters.models import Job, Matter
from apps.matters.progress import Progress


def analyses_are_damaged(matter: Matter) -> bool:
    return bool(_lost(matter)) and not is_called_for(matter) and not running_job(matter)


def mend_analyses(matter: Matter, progress: Progress) -> None:
    if lost := _lost(matter):
        # The others too, as one may rest on another. Those that are up to date cost nothing.
        analyze(matter, progress, [*lost, *(each.name for each in ANALYSES if edition_of(matter, each.name))])


def _lost(matter: Matter) -> list[str]:
    missing = [each for each in ANALYSES if not edition_of(matter, each.name) and not failure_of(matter, each.name)]
    if not missing or not numbers_issued(matter):
        return []
    # A folder that is gone altogether shows only by the job that once filled it.
    done = matter.jobs.filter(kind=KIND, state=Job.State.DONE).order_by("-pk")
    made = done.values_list("result", flat=True).first() or {}
    folder = analytics_folder(matter)
    return [each.name for each in missing if each.label in made or (folder / each.name / CURRENT).exists()]
