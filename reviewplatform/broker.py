"""The embedded broker: a kombu transport on a SQLite file, for a set-up without Redis."""

import sqlite3
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from filelock import FileLock
from kombu.transport import virtual
from kombu.utils.json import dumps, loads

DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)  # The last is for a lost table.


class Channel(virtual.Channel):
    """Messages are only hints: the sweeper sends again whatever is still to do. So a damaged file is thrown away."""

    _database: sqlite3.Connection | None = None
    _inode: int | None = None

    @cached_property
    def path(self) -> Path:
        client: Any = self.connection.client
        return Path(client.transport_options["path"])

    def close(self) -> None:
        super().close()
        self._disconnect()

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._connected().execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in DAMAGE:
                raise
        with FileLock(f"{self.path}.lock"):
            if self._inode_now() == self._inode:  # Or another process has seen to it.
                self.path.unlink(missing_ok=True)
        self._disconnect()
        return self._connected().execute(statement, values).fetchall()

    def _connected(self) -> sqlite3.Connection:
        """To the file that has the name now. An open one would go on working when deleted, but reach nobody."""
        if self._database and self._inode_now() == self._inode:
            return self._database
        self._disconnect()
        with FileLock(f"{self.path}.lock"):
            if not self.path.exists():
                for journal in ("-wal", "-shm"):
                    Path(f"{self.path}{journal}").unlink(missing_ok=True)
            database = sqlite3.connect(self.path, timeout=10, isolation_level=None, check_same_thread=False)
            self._database, self._inode = database, self._inode_now()
            database.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "CREATE TABLE IF NOT EXISTS message (id INTEGER PRIMARY KEY, queue TEXT, body TEXT);"
            )
        return database

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _inode_now(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return None

    def _put(self, queue: str, message: dict[str, Any], **options: Any) -> None:
        self._run("INSERT INTO message (queue, body) VALUES (?, ?)", queue, dumps(message))

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        # Look before deleting, so that idle workers never take the write lock.
        for (found,) in self._run("SELECT id FROM message WHERE queue = ? ORDER BY id LIMIT 1", queue):
            for (body,) in self._run("DELETE FROM message WHERE id = ? AND queue = ? RETURNING body", found, queue):
                return loads(body)
        raise Empty

    def _size(self, queue: str) -> int:
        return self._run("SELECT count(*) FROM message WHERE queue = ?", queue)[0][0]

    def _purge(self, queue: str) -> int:
        return len(self._run("DELETE FROM message WHERE queue = ? RETURNING id", queue))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.02
    connection_errors = (*virtual.Transport.connection_errors, sqlite3.OperationalError)
