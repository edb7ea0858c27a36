"""Inserts and look-ups by the hundred. The ORM takes several times longer to build them than the database to run."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet
from psycopg2.extras import execute_values


def insert_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Values must be as the database takes them: nothing here converts."""
    quote = connection.ops.quote_name
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES "
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            execute_values(cursor.cursor, insert + "%s", rows, page_size=1000)
        else:
            cursor.executemany(f"{insert}({', '.join(['%s'] * len(columns))})", rows)


def rows_having(rows: QuerySet[Any], field: str, values: Collection[Any], *wanted: str) -> list[tuple[Any, ...]]:
    """`field`, then the `wanted` fields, of the rows whose `field` is one of `values`."""
    wanted_values = list(values)
    return [
        # psycopg2 returns bytes as memory views.
        (bytes(value) if isinstance(value, memoryview) else value, *rest)
        for start in range(0, len(wanted_values), 1000)
        for value, *rest in rows.filter(**{f"{field}__in": wanted_values[start : start + 1000]}).values_list(
            field, *wanted
        )
    ]
