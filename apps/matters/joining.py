"""What a server or worker checks before it joins a site that may span machines."""

import logging

from django.conf import settings
from django.db import connection
from django.utils import timezone

from apps.matters.errors import Refusal
from apps.matters.models import Matter

logger = logging.getLogger(__name__)

MOST_SKEW_SECONDS = 2


def check_this_machine() -> None:
    if connection.vendor == "postgresql":  # SQLite lies in the data folder, and runs on this machine's clock.
        refuse_another_folder()
        _warn_of_skew()


def refuse_another_folder() -> None:
    """With a folder of its own, a worker would see none of the others' locks, and store natives that they lack."""
    matters = list(Matter.objects.only("uuid"))
    if matters and not any(matter.folder.exists() for matter in matters):
        raise Refusal(
            f"The database has matters, and {settings.DATA_FOLDER} has none of their folders. "
            "Mount the site's data folder, and name it in REVIEWPLATFORM_DATA."
        )


def _warn_of_skew() -> None:
    with connection.cursor() as cursor:
        before = timezone.now()
        cursor.execute("SELECT clock_timestamp()")
        [theirs] = cursor.fetchone()
    skew = max(before - theirs, theirs - timezone.now()).total_seconds()
    if skew > MOST_SKEW_SECONDS:
        logger.warning("This machine's clock is %d s from the database's. Run NTP on both.", skew)
