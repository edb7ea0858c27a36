"""Inserts and look-ups by the hundred. The ORM takes several times longer to build them than the database to run."""

import io
from collections.abc import Collection, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet
from more_itertools import chunked


def insert_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Values must be as the database takes them: nothing here converts."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    if not rows:
        return
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            lines = "\n".join(map("\t".join, zip(*map(_copy_cells, zip(*rows, strict=True)), strict=True)))
            cursor.copy_expert(f"COPY {target} FROM STDIN", io.BytesIO(f"{lines}\n".encode()), 1 << 18)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", rows)


def upsert_rows(model: type[Model], key: Sequence[str], others: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row has the columns of `key`, then the `others`, which replace those of a row with the same key."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, [*key, *others]))})"
    updates = ", ".join(f"{name} = excluded.{name}" for name in map(quote, others))
    conflict = f"ON CONFLICT ({', '.join(map(quote, key))}) DO UPDATE SET {updates}"
    places = f"({', '.join(['%s'] * (len(key) + len(others)))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # There, `executemany` is a round trip a row.
            values = [value for row in rows for value in row]
            cursor.execute(f"INSERT INTO {target} VALUES {', '.join([places] * len(rows))} {conflict}", values)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES {places} {conflict}", rows)


def compress_quickly() -> None:
    """For the rest of this transaction, where PostgreSQL has LZ4. Its default takes longer than the insert itself."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT set_config(name, 'lz4', true) FROM pg_settings "
                "WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"
            )


def rows_having(rows: QuerySet[Any], field: str, values: Collection[Any], *wanted: str) -> list[tuple[Any, ...]]:
    """`field`, then the `wanted` fields, of the rows whose `field` is one of `values`."""
    return [
        # psycopg2 returns bytes as memory views.
        (bytes(value) if isinstance(value, memoryview) else value, *rest)
        for some in chunked(values, 1000)
        for value, *rest in rows.filter(**{f"{field}__in": some}).values_list(field, *wanted)
    ]


def _copy_cells(column: Sequence[Any]) -> list[str]:
    """In the text format of PostgreSQL's COPY."""
    return [
        value.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t")
        if isinstance(value, str)
        else ("\\N" if value is None else f"\\\\x{value.hex()}" if isinstance(value, bytes) else str(value))
        for value in column
    ]
