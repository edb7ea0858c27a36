"""How busy the matter's lock is, by looking at PostgreSQL's sessions. SQLite has no such view."""

import threading
from dataclasses import dataclass

import numpy as np
from django.db import connection

EVERY = 0.05
LOOK = """
    SELECT count(*) FILTER (WHERE backend_xid IS NOT NULL) > 0,
           count(*) FILTER (WHERE backend_xid IS NOT NULL AND state = 'idle in transaction') > 0,
           count(*) FILTER (WHERE wait_event_type = 'Lock')
    FROM pg_stat_activity WHERE backend_type = 'client backend' AND datname = current_database()
"""


@dataclass(frozen=True)
class LockUse:
    held: float  # The share of the time in which a write was open,
    between: float  # and in which its web process had it, between two statements.
    waiting: float  # The mean number of requests in line.

    def __str__(self) -> str:
        return f"held {self.held:.0%} of the time, {self.between:.0%} between statements; {self.waiting:.1f} waiting"


def watch_lock(stopping: threading.Event) -> LockUse | None:
    if connection.vendor != "postgresql":
        return None
    looks = []
    with connection.cursor() as cursor:
        while not stopping.wait(EVERY):
            cursor.execute(LOOK)
            looks.append(cursor.fetchone())
    connection.close()
    return LockUse(*np.mean(looks, axis=0)) if looks else None
