"""Changing a matter's text preparation, and the record of its versions."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db.models import Count
from django.utils import timezone

from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Job, Matter, User
from apps.matters.progress import Progress
from apps.matters.writes import writing
from apps.modeling.core.preparation import BadPreparation, Preparation
from apps.modeling.features import features_lock, switch_features
from apps.modeling.models import Round
from apps.modeling.preparation.models import JOB, PreparationVersion, in_force, latest
from apps.modeling.preparation.samples import draft
from apps.modeling.scheduling import call_for_rounds
from apps.modeling.signals import features_switched

MAX_REASON = 2000


@contextmanager
def refusing_bad_options() -> Iterator[None]:
    try:
        yield
    except BadPreparation as error:
        raise Refusal(str(error)) from error


def change_preparation(
    matter: Matter, preparation: Preparation, *, reason: str = "", actor: User | None
) -> PreparationVersion:
    """Saves a new version. It comes into force when a job has made its features; the old ones serve until then."""
    new = draft(matter, preparation)
    with writing(matter, actor) as write:
        last, current = latest(matter), in_force(matter)
        if last.job and last.job.is_active:
            raise Conflict(f"Version {last.version} is still being built. Save again when it is in force.")
        if last.version == current.version and (preparation, {*new.removed}) == (
            current.preparation,
            {*current.removed},
        ):
            raise Refusal("Nothing has changed: this is the preparation in force.")
        new.version, new.reason, new.created_by = last.version + 1, reason, actor
        changes = preparation.changes_from(current.preparation)
        write.audit(
            "preparation.changed", version=new.version, changes=changes, passages=len(new.removed), reason=reason
        )
        new.job = create_job(write, JOB, title=f"Text preparation {new.version}", arguments={"version": new.version})
        new.save()
    return new


def build(job: Job, progress: Progress) -> None:
    matter = job.matter
    with features_lock(matter):
        wanted = latest(matter)
        if wanted.version != job.arguments["version"]:
            raise Refusal(f"Version {wanted.version} has been saved since.")
        if wanted.in_force_at:
            return
        switch_features(matter, wanted, progress)
        features_switched.send(PreparationVersion, matter=matter)
        with writing(matter, None) as write:
            wanted.in_force_at = timezone.now()
            wanted.save(update_fields=["in_force_at"])
            write.audit("preparation.in_force", version=wanted.version)
            call_for_rounds(matter.reviews.all())


@dataclass(frozen=True)
class Entry:
    record: PreparationVersion
    changes: dict[str, Any]  # From the version that was in force before it.
    state: str
    rounds: int


def history(matter: Matter) -> list[Entry]:
    """Newest first, down to version 0."""
    tallies = Round.objects.filter(review__matter=matter).values_list("preparation_version").annotate(Count("pk"))
    rounds, current = dict(tallies), in_force(matter).version
    records = PreparationVersion.objects.filter(matter=matter).select_related("job", "created_by").order_by("version")
    entries, before = [], Preparation()
    for record in [PreparationVersion(matter=matter, version=0), *records]:
        if record.version == current:
            state = "in force"
        elif record.in_force_at or not record.job:
            state = "replaced"
        else:
            state = "building" if record.job.is_active else "failed"
        entries.append(Entry(record, record.preparation.changes_from(before), state, rounds.get(record.version, 0)))
        before = record.preparation if record.in_force_at else before
    return entries[::-1]
