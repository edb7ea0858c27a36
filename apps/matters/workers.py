"""Reaching the Celery workers, and knowing whether any is alive."""

import logging
import os
import socket
import time
from datetime import timedelta

from django.db import close_old_connections
from django.db.models import QuerySet
from django.db.models.functions import Now

from apps.matters.models import Heartbeat
from apps.matters.outages import log_failure
from apps.matters.signals import sweep

logger = logging.getLogger(__name__)

QUEUES = ("training", "jobs")
BEAT_SECONDS = 2
DEAD_AFTER = timedelta(seconds=10)
REST_SECONDS = 5

_resting_until = 0.0


def send_task(name: str, *arguments: object) -> None:
    """Never fails: what is to be done is in the database, and the sweeper sends it again."""
    from reviewplatform.celery import app  # Celery is slow to import, and most commands send nothing.

    global _resting_until
    if time.monotonic() < _resting_until:
        return
    try:
        app.send_task(name, arguments, ignore_result=True)
    except Exception as error:
        # A broker that hangs costs a timeout, which must not be paid on every key press.
        _resting_until = time.monotonic() + REST_SECONDS
        logger.warning("Could not send %s, so it is left to the sweeper: %s", name, error)


def worker_is_alive(queue: str) -> bool:
    return living_workers().filter(queue=queue).exists()


def living_workers() -> QuerySet[Heartbeat]:
    """By the database's clock, which is the one that all machines share."""
    return Heartbeat.objects.filter(seen_at__gt=Now() - DEAD_AFTER)


def beat_and_sweep(queue: str) -> None:
    """A worker's background thread, for as long as it lives."""
    while True:
        try:
            close_old_connections()
            _beat(queue)
            sweep.send_robust(None, queue=queue)  # One that fails, as for want of room, must not stop the others.
        except Exception as error:
            log_failure("The sweep", error)
        time.sleep(BEAT_SECONDS)


def _beat(queue: str) -> None:
    worker, now = f"{socket.gethostname()}:{os.getpid()}", Now()
    if not Heartbeat.objects.filter(queue=queue, worker=worker).update(seen_at=now):
        Heartbeat.objects.filter(queue=queue, seen_at__lt=now - DEAD_AFTER).delete()
        Heartbeat.objects.create(queue=queue, worker=worker, seen_at=now)
