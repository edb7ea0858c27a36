"""Sending the site's operations to the workers, and again if they lapse. Every process imports this, so it is light."""

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from filelock import FileLock

from apps.matters.jobs import ACTIVE, RESEND_AFTER, resend_lapsed
from apps.matters.workers import send_task
from apps.workspace.models import Operation

TASK = "apps.workspace.tasks.operate"


def resend_lapsed_operations() -> None:
    resend_lapsed(Operation.objects.all(), lease_of, send)


def owed_operations(queue: str, **_: object) -> list[tuple[str, int]]:
    """For workers that have no broker."""
    owed = Operation.objects.filter(state__in=ACTIVE, sent_at__lt=timezone.now() - RESEND_AFTER)
    return [(TASK, pk) for pk in owed.values_list("pk", flat=True)] if queue == "jobs" else []


def lease_of(operation: Operation) -> FileLock:
    return FileLock(settings.DATA_FOLDER / "operations" / f"{operation.pk}.lock")


def send(operation: Operation) -> None:
    transaction.on_commit(lambda: send_task(TASK, operation.pk))
