"""The embedded broker: a kombu transport on a SQLite file, for a set-up without Redis."""

import sqlite3
from functools import cached_property
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads


class Channel(virtual.Channel):
    @cached_property
    def database(self) -> sqlite3.Connection:
        client: Any = self.connection.client
        path = client.transport_options["path"]
        database = sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)
        # Messages need not outlive a power cut: the sweeper sends again whatever is still to do.
        database.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
            "CREATE TABLE IF NOT EXISTS message (id INTEGER PRIMARY KEY, queue TEXT, body TEXT);"
        )
        return database

    def close(self) -> None:
        super().close()
        if database := vars(self).pop("database", None):
            database.close()

    def _put(self, queue: str, message: dict[str, Any], **options: Any) -> None:
        self.database.execute("INSERT INTO message (queue, body) VALUES (?, ?)", (queue, dumps(message)))

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        # Look before deleting, so that idle workers never take the write lock.
        oldest = self.database.execute("SELECT id FROM message WHERE queue = ? ORDER BY id LIMIT 1", (queue,))
        for (found,) in oldest.fetchall():
            taken = self.database.execute(
                "DELETE FROM message WHERE id = ? AND queue = ? RETURNING body", (found, queue)
            )
            for (body,) in taken.fetchall():
                return loads(body)
        raise Empty

    def _size(self, queue: str) -> int:
        return self.database.execute("SELECT count(*) FROM message WHERE queue = ?", (queue,)).fetchall()[0][0]

    def _purge(self, queue: str) -> int:
        return self.database.execute("DELETE FROM message WHERE queue = ?", (queue,)).rowcount


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.02
    connection_errors = (*virtual.Transport.connection_errors, sqlite3.OperationalError)
