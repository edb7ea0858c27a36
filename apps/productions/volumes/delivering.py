"""All of `produce`: from a search to a folder, taking up wherever an earlier run of the same order was stopped."""

import hashlib
import json
import tempfile
from datetime import date
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from apps.analytics.analyses import analyze
from apps.matters.errors import Refusal
from apps.matters.jobs import retry_job, run_job
from apps.matters.models import Job, Matter
from apps.matters.progress import Progress
from apps.matters.writes import writing
from apps.productions.core.bates import series_of
from apps.productions.core.specification import Specification
from apps.productions.models import Volume
from apps.productions.volumes.changes import changes_since
from apps.productions.volumes.packing import copy_out
from apps.productions.volumes.staging import discard_volume, finalise_volume, refuse_bad_recipient, stage_volume

RECIPIENT = "The requesting party"
ANALYSES = ("threads", "duplicates")  # Those that the check reads.


class Order(NamedTuple):
    query: str
    prefix: str
    out: Path
    specification: Specification = Specification()
    padding: int | None = None
    start: int | None = None
    override: str = ""
    recipient: str = RECIPIENT
    produced_on: date | None = None
    stage: bool = False

    @property
    def digest(self) -> str:
        """Of all that decides the volume's files."""
        deciding = [self.query.strip(), series_of(self.prefix), self.specification.to_json(), self.padding, self.start]
        return hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()


def deliver(matter: Matter, order: Order, progress: Progress) -> tuple[Volume, Path]:
    refuse_bad_recipient(order.recipient)
    _refuse_unless_writable(order.out)
    # The same order given twice at once waits here, and then finds that nothing is left to produce.
    with FileLock(matter.folder / "jobs" / f"produce-{order.digest[:16]}.lock"):
        volume = matter.volumes.filter(request=order.digest).last()
        if not volume or volume.state != Volume.State.FINAL:
            analyze(matter, progress, ANALYSES)
            earlier, volume = volume, _staged(matter, order, volume, progress)
            if not order.stage:
                # A reason covers what one run first finds, and nothing that turns up while it writes.
                reason = order.override if volume == earlier else ""
                finalise_volume(
                    volume,
                    recipient=order.recipient,
                    produced_on=order.produced_on,
                    override=reason,
                    actor=None,
                    progress=progress,
                )
        folder = copy_out(volume, order.out, actor=None, progress=progress)
        if volume.state == Volume.State.FINAL:
            with writing(matter, None) as write:
                Volume.objects.filter(pk=volume.pk).update(request="")
                write.audit("volume.delivered", volume=volume.name)
    return volume, folder


def abandon(matter: Matter, order: Order) -> Volume:
    volume = matter.volumes.filter(request=order.digest).last()
    if volume is None:
        raise Refusal("No unfinished volume was begun with that query, prefix and specification.")
    discard_volume(volume, actor=None)
    return volume


def _staged(matter: Matter, order: Order, volume: Volume | None, progress: Progress) -> Volume:
    # One that someone has had to check is never swapped for another: finalising it says what has changed.
    if volume and not volume.left_at and changes_since(volume):
        discard_volume(volume, actor=None)
        volume = None
    volume = volume or stage_volume(
        matter,
        query=order.query,
        prefix=order.prefix,
        specification=order.specification,
        padding=order.padding,
        start=order.start,
        override=order.override,
        actor=None,
        send=False,
        request=order.digest,
        progress=progress,
    )
    assert volume.job is not None
    if volume.job.state == Job.State.FAILED:
        retry_job(volume.job, actor=None, send=False)
    job = run_job(volume.job, progress)
    volume.refresh_from_db()
    if volume.state in (Volume.State.BUILDING, Volume.State.DISCARDED):
        if volume.state == Volume.State.BUILDING and volume.first is None:
            # Nothing is lost but time, and its documents are free for an order with other options.
            discard_volume(volume, actor=None)
        raise Refusal(f"{volume} could not be made. {job.error}")
    return volume


def _refuse_unless_writable(folder: Path) -> None:
    """Found out now, and not after hours of imaging. The folder itself is made only when there is a volume for it."""
    try:
        with tempfile.TemporaryFile(dir=next(each for each in (folder, *folder.absolute().parents) if each.exists())):
            pass
    except OSError as error:
        raise Refusal(f"Nothing can be written to {folder}: {error.strerror}.") from error
