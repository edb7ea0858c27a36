"""A worker that hears nothing from the broker looks in the database for what is owed, and does it.

So rounds and jobs go on whether the broker is stopped, hangs, or has quietly lost this worker.
"""

import time
from threading import Lock
from typing import Any

from celery.signals import task_postrun, task_prerun
from django.db import close_old_connections

from apps.matters.outages import log_failure
from apps.matters.signals import owed_work
from reviewplatform.celery import app

QUIET_SECONDS = 2
BRISK_SECONDS = 0.25

Task = tuple[str, int]  # Its name and its argument.


class Unprompted:
    def __init__(self, queue: str) -> None:
        self.queue = queue
        self._busy = Lock()  # One task at a time, whoever asked for it: liblinear has one random state a process.
        self._heard = 0
        task_prerun.connect(self._begin, weak=False)
        task_postrun.connect(self._end, weak=False)

    def run(self) -> None:
        """A worker's background thread, for as long as it lives."""
        overdue: set[Task] = set()
        pause: float = QUIET_SECONDS
        while True:
            heard = self._heard
            time.sleep(pause)
            earlier, overdue, pause = overdue, set(), QUIET_SECONDS
            if heard != self._heard or self._busy.locked():
                continue
            try:
                close_old_connections()
                overdue = self._owed()
                # What is seen for the first time may have a message on its way, or a command about to run it.
                due = sorted(overdue & earlier)
                if sum(self._do(task) for task in due) and self.queue == "training":
                    pause = BRISK_SECONDS
            except Exception as error:
                log_failure("Looking for work", error)

    def _owed(self) -> set[Task]:
        answers: list[tuple[Any, Any]] = owed_work.send(None, queue=self.queue)
        return {task for _, tasks in answers for task in tasks}

    def _do(self, task: Task) -> bool:
        name, argument = task
        try:
            with self._busy:
                app.tasks[name].run(argument)
        except Exception as error:
            log_failure(f"The task {name}", error)
            return False
        return True

    def _begin(self, **_: object) -> None:
        self._heard += 1
        self._busy.acquire()
        close_old_connections()

    def _end(self, **_: object) -> None:
        self._busy.release()
