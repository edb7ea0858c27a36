"""Reads batches of files in worker processes, and hands them back in the order they came."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from apps.ingest.core.aids import Aids
from apps.ingest.core.containers import File
from apps.ingest.core.families import Family, read_family
from apps.ingest.core.items import BATCH_ITEMS, Item
from reviewplatform.supervisor import die_with_parent

# Up to this many files are read sooner than a process can start.
FILES_WITHOUT_WORKERS = BATCH_ITEMS
MAX_WORKERS = 8


def extracted(
    batches: Iterable[list[Item]], wanted: Callable[[list[Item]], list[Item]], aids: Aids
) -> Generator[list[Item], None, None]:
    """Each batch, once those of its files that `wanted` picks have their `family`."""
    workers = min(MAX_WORKERS, os.cpu_count() or 1)
    pool, files_read = None, 0
    pending: deque[tuple[list[Item], list[Item], Callable[[], list[Family]]]] = deque()

    def finish() -> list[Item]:
        batch, items, families = pending.popleft()
        for item, family in zip(items, families(), strict=True):
            item.family = family
        return batch

    try:
        for batch in batches:
            items = wanted([item for item in batch if item.file])
            files = [item.file for item in items if item.file]
            files_read += len(files)
            if files and files_read > FILES_WITHOUT_WORKERS:
                # Spawned, not forked: a fork would share the database connection and the locks that mark a live job.
                pool = pool or ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker)
                pending.append((batch, items, pool.submit(_read_all, files, aids).result))
            else:
                pending.append((batch, items, partial(_read_all, files, aids)))
            if len(pending) > (workers + 1 if pool else 0):
                yield finish()
        while pending:
            yield finish()
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def read_isolated(files: list[File], aids: Aids) -> list[Family]:
    """The family of each file. The files themselves are never set aside."""
    return _read_all(files, aids)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is the parent's to handle.
    die_with_parent()


def _read_all(files: list[File], aids: Aids) -> list[Family]:
    return [read_family(file, aids) for file in files]
