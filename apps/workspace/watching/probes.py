"""How the parts of the site are doing. All is read when it is asked for, so every process gives the same answer."""

import os
import shutil
from contextlib import suppress
from datetime import timedelta
from functools import cache, cached_property
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from django.conf import settings
from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Count, F, Sum
from django.utils import timezone

from apps.coding.history import made_after
from apps.documents.packs import site_bucket
from apps.matters.errors import Unavailable
from apps.matters.models import AuditEntry, Counters, Job
from apps.matters.readings import waiting_entries
from apps.matters.workers import QUEUES, living_workers
from apps.modeling.models import Review, Round

FULL_BELOW = 64 << 20
RECENT = timedelta(minutes=10)
MOST_ROUNDS = 500


class Disk(NamedTuple):
    free: int
    total: int
    trouble: str  # Why it cannot be written to, if so.


class Probes:
    """Each is taken once, when first wanted. Those below `database_is_up` need the database and its tables."""

    @cached_property
    def disk(self) -> Disk:
        free = total = 0
        try:
            total, _, free = shutil.disk_usage(settings.DATA_FOLDER)
            with TemporaryFile(dir=settings.DATA_FOLDER, buffering=0) as file:
                file.write(b"ready")
        except OSError as error:
            return Disk(free, total, os.strerror(error.errno or 0))
        return Disk(free, total, "")

    @cached_property
    def queued(self) -> dict[str, int] | None:
        """The messages in each of the broker's queues, or None if it does not answer."""
        from reviewplatform.celery import app

        with suppress(Exception), app.connection_for_write() as broker:  # Each transport has errors of its own.
            channel: Any = broker.channel()
            return {queue: channel.queue_declare(queue).message_count for queue in QUEUES}
        return None

    @cached_property
    def bucket_trouble(self) -> str:
        try:
            if bucket := site_bucket():
                next(bucket.keys("probe"), None)
        except Unavailable as error:
            return str(error)
        return ""

    @cached_property
    def database_is_up(self) -> bool:
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1")
        except Error:
            return False
        return True

    @cached_property
    def unapplied(self) -> int:
        """How many of this version's migrations the database lacks."""
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT app, name FROM django_migrations")
                return len(_migrations() - set(cursor.fetchall()))
        except Error:
            return len(_migrations())

    @property
    def has_tables(self) -> bool:
        return self.database_is_up and not self.unapplied

    @cached_property
    def workers(self) -> dict[str, int]:
        return dict.fromkeys(QUEUES, 0) | dict(living_workers().values_list("queue").annotate(Count("pk")))

    @cached_property
    def model_ages(self) -> dict[Review, float]:
        """For each review that is owed a round, the seconds that its oldest untrained decision has waited."""
        ages = {}
        for review in Review.objects.filter(calls__gt=F("calls_answered")).select_related("matter"):
            trained = review.rounds.order_by("-number").values_list("ledger_position", flat=True).first()
            since = review.created_at if trained is None else None
            if trained is not None:
                since = made_after(review.matter, review.field_id, trained).values_list("made_at", flat=True).first()
            ages[review] = max((timezone.now() - since).total_seconds(), 0) if since else 0.0
        return ages

    @cached_property
    def round_seconds(self) -> list[float]:
        """Of the latest rounds, in rising order."""
        latest, since = Round.objects.order_by("-pk")[:MOST_ROUNDS], timezone.now() - RECENT
        return sorted(
            sum(steps.values()) / 1000 for at, steps in latest.values_list("finished_at", "timings") if at > since
        )

    @cached_property
    def jobs(self) -> dict[str, int]:
        states = [Job.State.WAITING.value, Job.State.RUNNING.value, Job.State.FAILED.value]
        return dict.fromkeys(states, 0) | dict(
            Job.objects.filter(state__in=states).values_list("state").annotate(Count("pk"))
        )

    @cached_property
    def job_wait(self) -> float:
        """The age of the oldest job that no worker has taken up, in seconds."""
        waiting = Job.objects.filter(state=Job.State.WAITING).order_by("created_at")
        oldest = waiting.values_list("created_at", flat=True).first()
        return max((timezone.now() - oldest).total_seconds(), 0) if oldest else 0.0

    @cached_property
    def job_failures(self) -> int:
        """From the audit log, which remembers those that were retried since."""
        return AuditEntry.objects.filter(event="job.failed").count()

    @cached_property
    def decisions(self) -> int:
        return Counters.objects.aggregate(all=Sum("ledger"))["all"] or 0

    @cached_property
    def audit_waiting(self) -> int:
        return len(waiting_entries())

    @property
    def disk_is_full(self) -> bool:
        return self.disk.free < FULL_BELOW

    @property
    def readiness(self) -> str:
        """`degraded` means that people can code, but that rounds or jobs do not run."""
        with suppress(Error):
            if self.has_tables and not self.disk.trouble and not self.disk_is_full:
                return "ok" if all(self.workers.values()) and self.queued is not None else "degraded"
        return "down"


@cache
def _migrations() -> frozenset[tuple[str, str]]:
    return frozenset(MigrationLoader(None).graph.nodes)
