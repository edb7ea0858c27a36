"""Removing a matter for good. Every step can be run again, so that a crash only delays it."""

import shutil
import time
from contextlib import suppress
from typing import Any

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from filelock import FileLock

from apps.documents.natives import remove_natives
from apps.matters.jobs import ACTIVE
from apps.matters.models import Counters, Job, Matter
from apps.matters.progress import Progress
from apps.matters.readings import waiting_entries
from apps.workspace.keeping import contents
from apps.workspace.keeping.contents import references

FIRST_ROWS, ROWS_AT_ONCE = 8, 2000
STEP_SECONDS = 0.2


def shut(matter: Matter, hidden_slug: str) -> None:
    """From this commit on nobody reaches it, its short name is free, and every write to it fails."""
    with transaction.atomic():
        Counters.objects.filter(pk=matter.pk).delete()
        Matter._base_manager.filter(pk=matter.pk).update(away=True, slug=hidden_slug)
        matter.memberships.all().delete()
        matter.invitations.all().delete()
        stopped = {"state": Job.State.FAILED, "error": "The matter was deleted.", "finished_at": timezone.now()}
        matter.jobs.filter(state__in=ACTIVE).update(**stopped)


def purge(matter: Matter, progress: Progress) -> None:
    progress("Waiting for its running jobs to stop", 0)
    for pattern in ("jobs/*.lock", "*.lock", "*/*.lock", "*/*/*.lock"):
        for path in matter.folder.glob(pattern):
            with FileLock(path):
                pass
    tables = [each for each in contents.site_tables() if contents.path_to_matter(each) is not None]
    for done, table in enumerate(reversed(tables)):
        progress("Removing rows", done, len(tables))
        if table is not Matter:
            _delete(contents.rows_of(table, matter.pk))
    progress("Removing files", 0)
    remove_files(matter)
    Matter._base_manager.filter(pk=matter.pk).delete()  # Last, since it names the files.


def remove_files(matter: Matter) -> None:
    remove_natives(matter)
    for path in waiting_entries(matter):
        path.unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(matter.folder)


def _delete(rows: QuerySet[Any]) -> None:
    """Newest first, in short transactions. The ORM's own `delete` would load every row to look for dependants."""
    table, key = rows.model, rows.model._meta.pk
    for field in references(table):
        if field.related_model is table:
            rows.filter(**{f"{field.attname}__gt": F("pk")}).update(**{field.attname: None})
    quote, left = connection.ops.quote_name, rows.order_by(f"-{key.attname}").values_list("pk", flat=True)
    statement = f"DELETE FROM {quote(table._meta.db_table)} WHERE {quote(key.column)} IN "
    size = min(FIRST_ROWS, ROWS_AT_ONCE)
    doomed = list(left[:size])
    while doomed:
        began = time.monotonic()
        with connection.cursor() as cursor:
            cursor.execute(f"{statement}({', '.join(['%s'] * len(doomed))})", doomed)
        if len(doomed) < size:
            return
        took = time.monotonic() - began
        if connection.vendor == "sqlite":
            time.sleep(took)  # Its lock has no queue, so other matters' writers need a gap.
        # Some rows are slow to delete, as the database looks for others that refer to them.
        size = min(size * 4, ROWS_AT_ONCE) if took < STEP_SECONDS else max(size // 2, 1)
        doomed = list(left.filter(pk__lt=doomed[-1])[:size])
