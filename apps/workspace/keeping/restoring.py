"""Bringing an archived matter into a site that is in use.

It comes in short transactions, so that nobody waits, and is `away` until the last. Whoever calls purges it on failure.
"""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from apps.documents.builders import build_derived
from apps.documents.bulk import compress_quickly, insert_rows
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import ACTIVE
from apps.matters.matters import check_slug, check_time_zone
from apps.matters.models import Job, Matter, Membership, User
from apps.matters.writes import writing
from apps.workspace.core.archive_file import BadArchive
from apps.workspace.keeping import contents, people
from apps.workspace.keeping.contents import Table, label_of
from apps.workspace.keeping.files import put_back, sync_folders
from apps.workspace.keeping.opening import Opened, refusing_nonsense
from apps.workspace.keeping.rekeying import Rekeying, check_file_names, make_room
from apps.workspace.keeping.tables import Row, stored_columns, stored_values
from apps.workspace.models import Operation

UNFINISHED = "It had not finished when the matter was archived."
ANALYSED_FROM_ROWS = 10_000


def restore_matter(opened: Opened, operation: Operation, actor: User | None) -> None:
    asked, manifest, tables = operation.arguments, opened.manifest, opened.tables_in(apps)
    if manifest["holds"] != "matter":
        raise Refusal(f"{opened.path.name} is a backup of a whole site, which only an empty site can take.")
    with refusing_nonsense():
        slug = asked.get("slug") or manifest["matter"]["slug"]
        check_slug(slug)
        placed = people.place_people(manifest["people"], people.read_matches(asked.get("same", ())), slug)
        batches = opened.batches(tables)
        table, [row] = next(batches)
        if table is not Matter:
            raise ValueError("the matter must come first")
        matter = _begin(operation, row, slug, placed)
        make_room(tables, manifest["tables"])
        rekeying = Rekeying(tables, manifest["tables"], matter, {each.key: each.account.pk for each in placed})
        members, unfinished = list[Row](), 0
        for table, batch in batches:
            check_file_names(table, batch)
            rekeying.apply(table, batch)
            unfinished += _stop_jobs(batch) if table is Job else 0
            if table is Membership:
                members += batch
            else:
                _add(table, batch)
    for name, file in opened.files():
        put_back(matter, name, file, contents.CARRIED)
    sync_folders(matter.folder)
    refresh_statistics(tables, manifest)
    build_derived(matter, opened.progress, "restore")

    result = {**manifest["matter"], "people": people.described(placed), "unfinished_jobs": unfinished}
    with writing(matter, actor) as write:
        _refuse_taken(slug)
        if not asked.get("without_members"):
            with refusing_nonsense():
                insert(Membership, members)
        Matter._base_manager.filter(pk=matter.pk).update(slug=slug, away=False)
        write.audit(
            "matter.restored",
            file=opened.path.name,
            archived_at=manifest["made_at"],
            slug=slug,
            members=not asked.get("without_members"),
            people=[[each.name, each.account.username, each.how] for each in placed],
            # Decisions are sealed with their author's key as it was, and `verify` finds that from these.
            authors=[[each.key, each.account.pk] for each in placed],
            ledger_position=write.counters.ledger,
        )
        operation.finish(result | {"slug": slug})


def insert(table: Table, batch: list[Row]) -> None:
    values = stored_values(table, batch, connection.vendor)
    with transaction.atomic(savepoint=False):
        compress_quickly()
        insert_rows(table, stored_columns(table), values)


def refresh_statistics(tables: Sequence[Table], manifest: dict[str, Any]) -> None:
    """Or PostgreSQL would plan the next queries as if the new rows were not there."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            for table in tables:
                if manifest["tables"][label_of(table)]["rows"] >= ANALYSED_FROM_ROWS:
                    cursor.execute(f"ANALYZE {connection.ops.quote_name(table._meta.db_table)}")


def _begin(operation: Operation, row: Row, slug: str, placed: Sequence[people.Placed]) -> Matter:
    if here := Matter._base_manager.filter(identity=UUID(row["identity"])).first():
        where = "is being restored or deleted just now" if here.away else f"is here already, as {here.slug!r}"
        raise Conflict(f"This matter {where}. A site holds one copy of a matter.")
    _refuse_taken(slug)
    check_time_zone(row["time_zone"])
    name = operation.arguments.get("name") or row["name"]
    own = {"id": None, "name": name, "uuid": operation.matter_uuid, "slug": operation.hidden_slug, "away": True}
    with transaction.atomic():
        matter = Matter._base_manager.create(**row | own)
        newcomers = [each.account for each in placed if each.account.pk is None]
        for account in newcomers:
            account.save()
        operation.slug, operation.name, operation.result = slug, name, {"accounts": [each.pk for each in newcomers]}
        operation.save(update_fields=["slug", "name", "result"])
    matter.refresh_from_db()
    return matter


def _refuse_taken(slug: str) -> None:
    if Matter.objects.filter(slug=slug).exists():
        raise Conflict(f"Another matter has the short name {slug!r}. Choose a new one (--slug).")


def _stop_jobs(rows: list[Row]) -> int:
    """What they were reading is on the other site. Someone who knows can retry them."""
    active = [row for row in rows if row["state"] in ACTIVE]
    for row in active:
        row.update(state=Job.State.FAILED.value, error=UNFINISHED, finished_at=timezone.now().isoformat())
    return len(active)


def _add(table: Table, batch: list[Row]) -> None:
    try:
        insert(table, batch)
    except IntegrityError:
        key = table._meta.pk.attname
        if table._base_manager.filter(pk__in=[row[key] for row in batch]).exists():
            raise BadArchive(
                f"has keys of {label_of(table)} that this site has issued too, as a copy of its site would. "
                "Restore it on another site."
            ) from None
        raise
