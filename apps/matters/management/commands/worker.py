import os
import signal
import socket
import threading
from argparse import ArgumentParser
from typing import Any

from celery.worker import WorkController

from apps.matters import commands
from apps.matters.joining import check_this_machine
from apps.matters.signals import worker_starting
from apps.matters.unprompted import Unprompted
from apps.matters.workers import QUEUES, beat_and_sweep
from reviewplatform.celery import app
from reviewplatform.logs import log_uncaught


class Command(commands.Command):
    help = "Run one Celery worker, which does one task at a time. `serve` starts its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=QUEUES, help="training runs rounds; jobs runs loads and other long work")

    def handle(self, *args: Any, **options: Any) -> None:
        # Stop at once, and not after the task in hand as `celery worker` would: a load takes hours, and resumes.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        log_uncaught()
        check_this_machine()
        queue = options["queue"]
        os.nice(15 if queue == "jobs" else 10)  # A round yields to a reviewer's request, and bulk work to both.
        threading.Thread(target=beat_and_sweep, args=[queue], daemon=True).start()
        worker_starting.send_robust(None, queue=queue)
        threading.Thread(target=Unprompted(queue).run, daemon=True).start()
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        WorkController(
            app=app,
            queues=[queue],
            hostname=f"{queue}-{os.getpid()}@{socket.gethostname()}",
            # The solo pool lets a job start processes of its own, and keeps a review's state warm between rounds.
            pool_cls="solo",
            concurrency=1,
            # Celery's event loop can lose Redis without noticing, and then never listens again.
            use_eventloop=False,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
        ).start()
