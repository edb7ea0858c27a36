"""Rows as JSON Lines that are the same on every database, read from one snapshot and written back in bulk."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import IO, Any
from uuid import UUID

import orjson
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import QuerySet

from apps.workspace.core.archive_file import ArchiveWriter, lines_of
from apps.workspace.keeping.contents import Table, label_of, references

Row = dict[str, Any]
Database = BaseDatabaseWrapper

FETCH = 200
BATCH_ROWS, BATCH_BYTES = 5000, 4 << 20


@contextmanager
def snapshot() -> Iterator[Database]:
    """A connection of its own, which sees the database as it is now for as long as it lasts. It holds nobody up."""
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as database:
        if database.vendor == "postgresql":
            database.set_autocommit(False)
        with database.cursor() as cursor:
            if database.vendor == "postgresql":
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            else:
                cursor.execute("BEGIN DEFERRED")
            cursor.execute("SELECT COUNT(*) FROM django_migrations")  # The first read fixes what is seen.
        yield database


def fetch(database: Database, rows: QuerySet[Any, Any]) -> Iterator[tuple[Any, ...]]:
    """As the driver gives them."""
    sql, parameters = rows.query.get_compiler(connection=database).as_sql()
    with database.chunked_cursor() as cursor:
        cursor.execute(sql, parameters)
        while batch := cursor.fetchmany(FETCH):
            yield from batch


def applied_migrations(database: Database) -> list[list[str]]:
    return sorted(map(list, fetch(database, MigrationRecorder.Migration.objects.values_list("app", "name"))))


def columns_of(table: Table) -> list[str]:
    return [field.attname for field in table._meta.concrete_fields]


def read_rows(database: Database, rows: QuerySet[Any]) -> Iterator[Row]:
    """In the order of their keys. A JSON column stays text, so that its null is not taken for the database's."""
    names = columns_of(rows.model)
    uuids = [field.attname for field in rows.model._meta.concrete_fields if _kind(field) == "UUIDField"]
    for values in fetch(database, rows.order_by(rows.model._meta.pk.attname).values_list(*names)):
        row = dict(zip(names, values, strict=True))
        for name in uuids:
            row[name] = row[name] and str(UUID(str(row[name])))
        yield row


def write_table(archive: ArchiveWriter, table: Table, rows: Iterable[Row]) -> dict[str, Any]:
    """Returns its entry in the manifest."""
    key, entry = table._meta.pk.attname, dict[str, Any](columns=columns_of(table), rows=0)

    def lines() -> Iterator[bytes]:
        for row in rows:
            entry.setdefault("first", row[key])
            entry["rows"], entry["last"] = entry["rows"] + 1, row[key]
            yield orjson.dumps(row, _base64, orjson.OPT_NAIVE_UTC | orjson.OPT_APPEND_NEWLINE)

    archive.add_table(label_of(table), lines())
    return entry


def batches(table: Table, parts: Iterable[IO[bytes]]) -> Iterator[list[Row]]:
    """A batch never ends between a row and a later one that it refers to, so that each can be committed."""
    key, batch, size, awaited = table._meta.pk.attname, [], 0, 0
    inward = [field.attname for field in references(table) if label_of(field.related_model) == label_of(table)]
    for part in parts:
        for line in lines_of(part):
            batch.append(row := orjson.loads(line))
            size += len(line)
            for name in inward:
                awaited = max(awaited, row[name] or 0)
            if (len(batch) >= BATCH_ROWS or size >= BATCH_BYTES) and not (inward and awaited > row[key]):
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def stored_values(table: Table, rows: list[Row], vendor: str) -> list[tuple[Any, ...]]:
    """In the order of the table's columns, and as that database takes them."""
    decoders: dict[str, Callable[[Any], Any]] = {"BinaryField": b64decode, "UUIDField": lambda text: UUID(text).hex}
    if vendor == "sqlite":
        decoders["DateTimeField"] = lambda text: str(datetime.fromisoformat(text).astimezone(UTC).replace(tzinfo=None))
    columns = []
    for field in table._meta.concrete_fields:
        name = field.attname
        column = [row[name] for row in rows]
        if decode := decoders.get(_kind(field)):
            column = [None if value is None else decode(value) for value in column]
        columns.append(column)
    return list(zip(*columns, strict=True))


def stored_columns(table: Table) -> list[str]:
    return [str(field.column) for field in table._meta.concrete_fields]


def _kind(field: Any) -> str:
    return _kind(field.target_field) if field.is_relation else field.get_internal_type()


def _base64(value: Any) -> str:
    if not isinstance(value, bytes | memoryview):
        raise TypeError(f"An archive has no spelling for {type(value).__name__}.")
    return b64encode(value).decode()
