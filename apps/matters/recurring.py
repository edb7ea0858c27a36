"""Queries that every key press runs, built once: the ORM takes longer to build one than the database to run it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.query import ModelIterable, get_related_populators  # type: ignore[attr-defined]


@dataclass(frozen=True)
class _Place:
    """Stands in a built query for one of the values that it will be run with."""

    index: int


def recurring(build: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """Turns a function that returns a queryset into one that returns its instances, or its rows as tuples.

    `build` gets placeholders, which it may only pass to `filter`. Call the result with numbers, strings and times,
    never None, or with collections of them for `__in`. An empty collection finds nothing.
    """

    @lru_cache(maxsize=32)
    def built(sizes: tuple[int | None, ...]) -> Callable[[list[Any]], list[Any]]:
        places = map(_Place, range(sum(size or 1 for size in sizes)))
        groups = [[next(places) for _ in range(size or 1)] for size in sizes]
        return _runner(build(*(RawSQL(", ".join(["%s"] * len(group)), group) for group in groups)))

    @wraps(build)
    def run(*arguments: Any) -> list[Any]:
        sizes = tuple(
            len(each) if isinstance(each, Collection) and not isinstance(each, str) else None for each in arguments
        )
        if 0 in sizes:
            return []
        values = [value for each, size in zip(arguments, sizes, strict=True) for value in (each if size else [each])]
        return built(sizes)([_stored(value) for value in values])

    return run


def _runner(rows: Any) -> Callable[[list[Any]], list[Any]]:
    """This does as the ORM's own iteration does, and leans on the same parts of its compiler."""
    compiler = rows.query.get_compiler(rows.db)
    sql, terms = compiler.as_sql()
    columns = [column for column, _, _ in compiler.select[: compiler.col_count]]
    converters, whole = compiler.get_converters(columns), rows._iterable_class is ModelIterable
    if whole:
        names = [columns[place].target.attname for place in compiler.klass_info["select_fields"]]
        related = get_related_populators(compiler.klass_info, compiler.select, rows.db)

    def instance(row: Any) -> Any:
        made = rows.model.from_db(rows.db, names, row[: len(names)])
        for populator in related:
            populator.populate(row, made)
        return made

    def run(values: list[Any]) -> list[Any]:
        with connection.cursor() as cursor:
            cursor.execute(sql, [values[term.index] if isinstance(term, _Place) else term for term in terms])
            found = cursor.fetchall()
        if converters:
            found = map(tuple, compiler.apply_converters(found, converters))
        return list(map(instance, found) if whole else found)

    return run


def _stored(value: Any) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    if isinstance(value, str):
        return value
    # SQLite cannot take a larger number, such as an address may hold. No row has the largest.
    return max(min(int(value), 2**63 - 1), -(2**63))
