"""Long work invites idle job workers, on any machine, to take shares of it.

Help is never needed. The work that invites keeps its lease and does again whatever a helper leaves undone, so a lost
invitation or a killed helper costs only time. A helper stays for one turn, and leaves sooner if a job is waiting.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.utils import timezone
from django.utils.module_loading import import_string

from apps.matters.models import Job, Matter
from apps.matters.workers import send_task, worker_is_alive

TASK = "apps.matters.tasks.assist"
INVITE_SECONDS = 2  # Work that ends sooner invites nobody.
INVITATION_SECONDS = 60
TURN_SECONDS = 15
LOOK_SECONDS = 0.5
PICK_UP = timedelta(seconds=1)  # An idle worker would have taken a job in this time.

Helper = Callable[[Matter, Path, "Turn"], bool]

_helpers: dict[str, str] = {}


def register_helper(kind: str, helper: str) -> None:
    """The dotted path of a `Helper`. It is given the place of the invitation, and says whether there is more to do."""
    _helpers[kind] = helper


class Invitation:
    """Call it as often as is handy while there is work to spare. `place` is a folder within the matter's."""

    def __init__(self, matter: Matter, kind: str, place: Path) -> None:
        self._message = (matter.pk, kind, str(place.relative_to(matter.folder)))
        self._note, self._called_at = place / "invitation", time.monotonic()

    def __call__(self) -> None:
        if time.monotonic() - self._called_at < INVITE_SECONDS:
            return
        self._called_at = time.monotonic()
        if worker_is_alive("jobs") and not self._is_out():
            self._note.parent.mkdir(parents=True, exist_ok=True)
            self._note.touch()
            send_task(TASK, *self._message)

    def _is_out(self) -> bool:
        """One at a time, so that they do not pile up while every worker is busy."""
        with suppress(FileNotFoundError):
            return abs(time.time() - self._note.stat().st_mtime) < INVITATION_SECONDS
        return False


class Turn:
    def __init__(self) -> None:
        self._ends_at = time.monotonic() + TURN_SECONDS
        self._next_look_at, self._is_needed = 0.0, False

    def is_over(self) -> bool:
        return time.monotonic() > self._ends_at or self.is_needed_elsewhere()

    def is_needed_elsewhere(self) -> bool:
        if not self._is_needed and time.monotonic() > self._next_look_at:
            self._next_look_at = time.monotonic() + LOOK_SECONDS
            self._is_needed = _a_job_waits()
        return self._is_needed


def assist(matter: Matter, kind: str, place: str) -> None:
    """One turn. If the work goes on, this worker queues for another behind whatever is waiting."""
    (matter.folder / place / "invitation").unlink(missing_ok=True)
    if (turn := Turn()).is_over():
        return  # The work invites again.
    helper: Helper = import_string(_helpers[kind])
    if helper(matter, matter.folder / place, turn):
        send_task(TASK, matter.pk, kind, place)


def _a_job_waits() -> bool:
    """Not one that waits for an outage to pass."""
    return Job.objects.filter(state=Job.State.WAITING, error="", created_at__lt=timezone.now() - PICK_UP).exists()
