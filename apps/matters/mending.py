"""Derived files that are lost or cut short are made again by a job. Readers call for it, and so does a sweep."""

import time
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from apps.matters.errors import Damaged
from apps.matters.jobs import ACTIVE, create_job
from apps.matters.models import Job, Matter
from apps.matters.outages import log_failure
from apps.matters.progress import Progress
from apps.matters.writes import writing

KIND = "mend"
LOOK_SECONDS = 5
MATTERS_A_LOOK = 10
REST_AFTER_FAILING = timedelta(minutes=10)


@dataclass(frozen=True)
class Mender:
    label: str
    is_damaged: str
    mend: str


_menders: dict[str, Mender] = {}
_next_look_at = 0.0
_last_matter = 0


def register_mender(name: str, *, label: str, is_damaged: str, mend: str) -> None:
    """The dotted paths of `function(matter)`, which must be cheap, and of `function(matter, progress)`."""
    _menders[name] = Mender(label, is_damaged, mend)


def call_for_mending(matter: Matter, name: str) -> None:
    if not _in_hand(matter, name).exists():
        with writing(matter, None) as write:
            if not _in_hand(matter, name).exists():
                create_job(write, KIND, title=f"Mending {_menders[name].label}", arguments={"what": name})


def run_mending(job: Job, progress: Progress) -> None:
    mender = _menders[job.arguments["what"]]
    import_string(mender.mend)(job.matter, progress)
    if import_string(mender.is_damaged)(job.matter):  # Or the sweep would make job after job.
        raise Damaged(f"Mending {mender.label} did not last.")


def look_for_damage(matter: Matter) -> None:
    for name, mender in _menders.items():
        try:
            if import_string(mender.is_damaged)(matter):
                call_for_mending(matter, name)
        except Exception as error:
            log_failure(f"The check of {mender.label} of matter {matter.pk}", error)


def look_now_and_then(queue: str = "", **_: object) -> None:
    """Takes the matters in turn. The training worker is spared it."""
    global _next_look_at, _last_matter
    if queue != "jobs" or time.monotonic() < _next_look_at:
        return
    _next_look_at = time.monotonic() + LOOK_SECONDS
    matters = list(Matter.objects.filter(pk__gt=_last_matter).order_by("pk")[: MATTERS_A_LOOK + 1])
    _last_matter = matters[-2].pk if len(matters) > MATTERS_A_LOOK else 0
    for matter in matters[:MATTERS_A_LOOK]:
        look_for_damage(matter)


def _in_hand(matter: Matter, name: str) -> QuerySet[Job]:
    resting = Q(state=Job.State.FAILED, finished_at__gt=timezone.now() - REST_AFTER_FAILING)
    return matter.jobs.filter(Q(state__in=ACTIVE) | resting, kind=KIND, arguments__what=name)
