"""Keys that mean the same on every site, so that a matter moves with none of them rewritten.

The keys of reviews, fields, jobs and the like stand in hashed audit entries, in queue names, in JSON, in file names
and in people's queries. So each site issues its keys from a random point of its own, and a restored row keeps its key.
Keys only grow, since much is ordered by them.
"""

import secrets
from contextlib import nullcontext
from typing import Any

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS, connections, models, transaction

MOST_DIGITS = 15  # JavaScript and spreadsheets hold that many exactly.
HIGHEST = 10**MOST_DIGITS - 1
ROUND = 10_000  # Starts are multiples of this, so that a key's last digits count from 1.
GAPS = range(10**10, 10**11, ROUND)

# Numbered from 1 on every site, and afresh by a restore. Only foreign keys may hold their keys.
LOCAL = {
    "matters.User",
    "matters.Matter",
    "matters.Membership",
    "matters.AuditEntry",
    "matters.Mention",
    "documents.Page",
    "documents.Copy",
    "documents.Native",
    "documents.Given",
    "ingest.Repeat",
    "ingest.FormerKey",
    "coding.Decision",
    "coding.Coding",
    "modeling.Vector",
    "queues.Assignment",
    "validation.Draw",
    "validation.Decoy",
    "productions.Produced",
}


def is_counted(model: type[models.Model]) -> bool:
    """Whether the database issues its keys."""
    return model._meta.auto_field is not None


def keeps_keys(model: type[models.Model]) -> bool:
    """A new table does, unless it is listed in `LOCAL`."""
    is_ours = apps.get_app_config(model._meta.app_label).name.startswith("apps.")
    return is_ours and is_counted(model) and model._meta.label not in LOCAL


def start_afresh(above: int = 0, using: str = DEFAULT_DB_ALIAS) -> None:
    """Go on from a random point beyond `above`, where the site that issued that key will never count to."""
    tables = set(connections[using].introspection.table_names())
    kept = [each for each in apps.get_models(include_auto_created=True) if keeps_keys(each)]
    kept = [each for each in kept if each._meta.db_table in tables]
    highest = max([above, *(last_issued(each, using) for each in kept)])
    start = highest // ROUND * ROUND + secrets.choice(GAPS)
    # One commit on SQLite. On PostgreSQL one each, since holding many sequences' locks could deadlock with writers.
    with transaction.atomic(using) if connections[using].vendor == "sqlite" else nullcontext():
        for model in kept:
            _advance(model, start, 0, using)


def start_after_migrating(*, using: str, plan: Any = (), **_: Any) -> None:
    """A new table would count from 1, and one that SQLite has rebuilt from its highest key, perhaps another site's."""
    if plan:
        start_afresh(using=using)


def reserve(model: type[models.Model], count: int) -> int:
    """The first of `count` consecutive keys that nobody else will be given."""
    return _advance(model, 0, count, DEFAULT_DB_ALIAS) - count + 1


def count_on_from(model: type[models.Model], key: int) -> None:
    _advance(model, key, 0, DEFAULT_DB_ALIAS)


def last_issued(model: type[models.Model], using: str = DEFAULT_DB_ALIAS) -> int:
    with connections[using].cursor() as cursor:
        if connections[using].vendor == "postgresql":
            cursor.execute(f"SELECT last_value FROM {_sequence(cursor, model)}")
        else:
            cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        return (cursor.fetchone() or [0])[0]


def _advance(model: type[models.Model], least: int, count: int, using: str) -> int:
    with transaction.atomic(using), connections[using].cursor() as cursor:
        if connections[using].vendor == "postgresql":
            sequence = _sequence(cursor, model)
            cursor.execute(f"ALTER SEQUENCE {sequence} INCREMENT BY 1")  # For its lock, which holds off `nextval`.
            last = max(last_issued(model, using), least) + count
            cursor.execute("SELECT setval(%s, %s)", [sequence, last])
        else:
            last = max(last_issued(model, using), least) + count
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [model._meta.db_table, last])
    return last


def _sequence(cursor: Any, model: type[models.Model]) -> str:
    cursor.execute("SELECT pg_get_serial_sequence(%s, %s)", [f'"{model._meta.db_table}"', model._meta.pk.column])
    return cursor.fetchone()[0]
