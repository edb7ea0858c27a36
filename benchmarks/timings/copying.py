"""Filling a PostgreSQL site with an embedded one's rows. `restore` would also make the features and index again."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.db import connection, transaction

from apps.documents.bulk import compress_quickly, insert_rows
from apps.matters import keys
from apps.matters.commands import prepare_database
from apps.workspace.keeping.contents import site_tables
from apps.workspace.keeping.tables import stored_columns


def copy_rows(database: Path) -> None:
    prepare_database()
    with closing(sqlite3.connect(database)) as source, connection.cursor() as cursor:
        source.execute("BEGIN")
        cursor.execute("SET session_replication_role = replica")  # The foreign keys were checked where they were made.
        for table in site_tables():
            columns, name = stored_columns(table), table._meta.db_table
            listed = ", ".join(f'"{column}"' for column in columns)
            rows = source.execute(f"SELECT {listed} FROM {name} ORDER BY rowid")
            with transaction.atomic():
                compress_quickly()
                cursor.execute(f"DELETE FROM {name}")
                while batch := rows.fetchmany(2000):
                    insert_rows(table, columns, batch)
            if keys.is_counted(table):
                keys.count_on_from(table, source.execute(f"SELECT max(rowid) FROM {name}").fetchone()[0] or 0)
        cursor.execute("VACUUM ANALYZE")  # As autovacuum would have, in the weeks that the site's work stands for.
    connection.close()
