"""The job that runs a load: walk, extract, write, then build what is derived. Safe to run again from the start."""

import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from django.db import connection
from filelock import FileLock, Timeout

from apps.documents.builders import build_derived, following
from apps.documents.core.content import storable
from apps.ingest.core.aids import Aids
from apps.ingest.core.crew import Crew
from apps.ingest.core.extraction import extracted
from apps.ingest.core.items import batches_of
from apps.ingest.core.walking import Walk
from apps.ingest.fanning import crew_for
from apps.ingest.following import WORTH_FOLLOWING, Follower
from apps.ingest.models import Load
from apps.ingest.orders import Order
from apps.ingest.passwords import passwords_of, wiping_passwords
from apps.ingest.productions import Productions
from apps.ingest.uploads import remove_upload
from apps.ingest.writer import Writer
from apps.matters.errors import Refusal
from apps.matters.models import Job, Matter
from apps.matters.progress import Progress
from apps.matters.writes import writing

LONG_SECONDS = 5


def run_load(job: Job, progress: Progress) -> dict[str, Any]:
    load, order = Load.objects.select_related("matter", "job").get(job=job), Order.of(job)
    if not load.all_read:
        with wiping_passwords(job), closing(Follower(load.matter.uuid, following)) as follower:
            with loading_turn(load.matter, progress) as scratch:
                _read(load, order, Aids(scratch, passwords_of(job)), follower, progress)
            for step in follower.remaining_progress():
                progress(*step)
    if order.upload:
        remove_upload(load.matter, order.upload)
    build_derived(load.matter, progress)
    return {"load": load.pk}


def _read(load: Load, order: Order, aids: Aids, follower: Follower, progress: Progress) -> None:
    progress("Counting files", 0)
    order.check(load.matter)
    walk, writer = Walk(order.inputs(load.matter), order.options(load.matter), aids), Writer(load)
    writer.begin()
    crew = crew_for(load, aids)
    gauge = _Gauge(load, walk, crew, progress)
    with closing(walk), closing(crew), closing(Productions(load, crew, gauge.show)) as productions:
        for batch in extracted(batches_of(walk), writer.unknown, crew, gauge.show):
            writer.commit(*productions.complete(batch, writer.unknown))
            # Another process cannot see what a caller's own transaction holds back.
            if load.documents and walk.total >= WORTH_FOLLOWING and not connection.in_atomic_block:
                follower.start()
            gauge.committed = batch[-1].position + 1
            gauge.show()
    with writing(load.matter, load.job.created_by) as write:
        load.all_read = True
        load.save()
        write.audit("load.read", load=load.pk, **{name: getattr(load, name) for name in ("files", *Load.OUTCOMES)})


class _Gauge:
    """Shows the files read or, while long ones keep that still, the steps taken within them."""

    def __init__(self, load: Load, walk: Walk, crew: Crew, progress: Progress) -> None:
        self.committed = 0
        self._load, self._walk, self._crew, self._progress = load, walk, crew, progress
        self._done, self._moved_at, self._steps_then = 0, time.monotonic(), 0

    def show(self, uncommitted: int = 0) -> None:
        if (done := self.committed + uncommitted) > self._done:
            self._done, self._moved_at, self._steps_then = done, time.monotonic(), self._crew.steps
        failed, steps = self._load.exceptions + self._load.rejected, self._crew.steps - self._steps_then
        if steps > 1 and time.monotonic() - self._moved_at > LONG_SECONDS:
            self._progress("Reading the pages of long files", steps, None, failed)
        else:
            total = None if self._walk.uncounted else max(self._done, self._walk.total)
            self._progress("Loading", self._done, total, failed)


@contextmanager
def loading_turn(matter: Matter, progress: Progress) -> Iterator[Path]:
    """Loads into one matter take turns, so none misses another's duplicates. Yields an empty scratch folder."""
    scratch = matter.folder / "scratch"
    lock = FileLock(matter.folder / "loading.lock")
    try:
        turn = lock.acquire(blocking=False)
    except Timeout:
        progress("Waiting for an earlier load", 0)
        turn = lock.acquire()
    with turn:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            yield scratch
        except OSError as error:
            where = f" ({error.filename})" if error.filename else ""
            fault = f"A file could not be read or written: {error.strerror or error}{where}."
            raise Refusal(storable(f"{fault} What was loaded so far is kept.")) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
