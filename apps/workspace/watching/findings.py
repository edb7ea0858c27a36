"""The state of the site in words: for each part, what is wrong and what to do."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from statistics import median

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from apps.matters.core.rounding import counted
from apps.matters.models import Job
from apps.modeling.encoding.background import encoder_trouble
from apps.modeling.encoding.choice import OFF
from apps.workspace.watching.probes import Probes

OK, WARNING, FAULT = "ok", "warning", "fault"
LOW_BYTES, LOW_SHARE = 2 << 30, 0.05
OLD_MODEL_SECONDS, LONG_WAIT_SECONDS = 60, 600
FAILURES_SINCE = timedelta(days=7)
WORKERS = {
    "training": ("Training workers", "People can code, but rankings learn nothing from it."),
    "jobs": ("Job workers", "Loads, analyses, bulk coding and productions wait."),
}


@dataclass(frozen=True)
class Finding:
    part: str
    level: str
    state: str
    remedy: str = ""

    @property
    def remedy_pieces(self) -> list[str]:
        """Every second one is a command."""
        return self.remedy.split("`")


def findings(probes: Probes) -> list[Finding]:
    """The worst first."""
    found = [_database(probes), _disk(probes), _broker(probes)]
    if settings.BUCKET:
        found.append(_bucket(probes))
    if probes.has_tables:
        found += [*_workers(probes), _models(probes), _encoder(), _jobs(probes)]
    return sorted(found, key=lambda each: (FAULT, WARNING, OK).index(each.level))


def failed_jobs() -> QuerySet[Job]:
    lately = Job.objects.filter(state=Job.State.FAILED, finished_at__gt=timezone.now() - FAILURES_SINCE)
    return lately.select_related("matter").order_by("-finished_at")


def _database(probes: Probes) -> Finding:
    if not probes.database_is_up:
        return Finding("Database", FAULT, "It does not answer.", "Start it, and check DATABASE_URL.")
    if probes.unapplied:
        state = f"It lacks {counted(probes.unapplied, 'migration')} of this version."
        return Finding("Database", FAULT, state, "Back it up, then start `serve` or `web` again, which migrates it.")
    return Finding("Database", OK, f"{connection.display_name} answers, and is migrated.")


def _disk(probes: Probes) -> Finding:
    free, total, trouble = probes.disk
    room, more = f"{filesizeformat(free)} of {filesizeformat(total)} is free.", f"Make room in {settings.DATA_FOLDER}"
    if total and probes.disk_is_full:
        remedy = f"{more}, or enlarge its disk. Delete nothing from that folder by hand."
        return Finding("Data folder", FAULT, f"It is full: {room} Loads, rounds and even decisions may fail.", remedy)
    if trouble:
        remedy = f"Check that {settings.DATA_FOLDER} is mounted, and that the server's account may write to it."
        return Finding("Data folder", FAULT, f"It cannot be written to: {trouble}.", remedy)
    if free < LOW_BYTES or free < min(LOW_SHARE * total, 25 * LOW_BYTES):
        return Finding("Data folder", WARNING, f"Only {room}", f"{more} before the next load or production.")
    return Finding("Data folder", OK, room)


def _bucket(probes: Probes) -> Finding:
    if trouble := probes.bucket_trouble:
        remedy = "Check its server and the REVIEWPLATFORM_S3 settings. People can code, and jobs try again."
        return Finding("Bucket", FAULT, trouble.removesuffix(" Tell your admin."), remedy)
    return Finding("Bucket", OK, f"{settings.BUCKET['url']} answers.")


def _broker(probes: Probes) -> Finding:
    name = "Redis" if settings.REDIS_URL else "The embedded broker"
    if probes.queued is None:
        remedy = "Start Redis, and check REDIS_URL." if settings.REDIS_URL else "Check the data folder."
        state = f"{name} does not answer. People can code, but rounds and jobs may wait."
        return Finding("Broker", FAULT, state, f"{remedy} No work is lost: what is owed is sent again by itself.")
    return Finding("Broker", OK, f"{name} answers, and holds {counted(sum(probes.queued.values()), 'message')}.")


def _workers(probes: Probes) -> Iterator[Finding]:
    for queue, (part, loss) in WORKERS.items():
        if alive := probes.workers[queue]:
            yield Finding(part, OK, f"{alive} {'is' if alive == 1 else 'are'} alive.")
        else:
            remedy = (
                f"Run `reviewplatform worker {queue}`. Under `serve`, read its log for why the worker keeps stopping."
            )
            yield Finding(part, FAULT, f"None is alive. {loss}", remedy)


def _encoder() -> Finding:
    if settings.ENCODER == OFF:
        return Finding("Encoder", OK, "It is turned off.")
    if trouble := encoder_trouble():
        remedy = "Let job workers reach that place, or set REVIEWPLATFORM_ENCODER to a folder. It is tried each hour."
        return Finding("Encoder", WARNING, trouble, remedy)
    return Finding("Encoder", OK, "It is on, and works while job workers are idle.")


def _models(probes: Probes) -> Finding:
    times = probes.round_seconds
    pace = f" A round has lately taken {median(times):.2f} s." if times else ""
    if late := {review: age for review, age in probes.model_ages.items() if age > OLD_MODEL_SECONDS}:
        review = max(late, key=late.__getitem__)
        state = f"The review “{review}” of {review.matter} has waited {_duration(late[review])} for a round."
        state += f" {counted(len(late) - 1, 'other')} waited over a minute." if len(late) > 1 else ""
        remedy = (
            "Look for failed rounds in the training worker's log. If there are none, add a training worker or "
            "choose a faster learner."
            if probes.workers["training"] and probes.queued is not None
            else "It catches up by itself once the broker and a training worker are running."
        )
        return Finding("Models", WARNING, state + pace, remedy)
    return Finding("Models", OK, f"No decision has waited over a minute for a round.{pace}")


def _jobs(probes: Probes) -> Finding:
    state = f"{probes.jobs['running']:,} running, {probes.jobs['waiting']:,} waiting."
    if failed := failed_jobs().count():
        remedy = "Mend the cause that is given below, then retry it from the page where it was started."
        return Finding("Jobs", WARNING, f"{counted(failed, 'job')} failed in the last 7 days. {state}", remedy)
    if probes.job_wait > LONG_WAIT_SECONDS:
        state += f" The oldest was asked for {_duration(probes.job_wait)} ago."
        return Finding("Jobs", WARNING, state, "Run another `reviewplatform worker jobs`.")
    return Finding("Jobs", OK, state)


def _duration(seconds: float) -> str:
    return counted(round(seconds / 60), "minute") if seconds < 7200 else counted(round(seconds / 3600), "hour")
