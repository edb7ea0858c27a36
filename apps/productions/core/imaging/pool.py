"""Child processes that image side by side. A hang, a crash or a grab for memory costs one document."""

import os
import pickle
import tempfile
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, Self, TypeVar

from apps.ingest.core.isolation import Isolator, Stopped, Watch
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.machine import usual_extractors
from apps.productions.core.imaging.source import Unimageable

T = TypeVar("T")
R = TypeVar("R")

AHEAD = 4  # Items in hand for each child, which bounds the memory that waiting results take.
# Each step has the time and memory of reading a file of this size: about two minutes, and 1.7 GB.
STEP_BYTES = 4 << 20
WAIT_SECONDS = 1

_watch: Watch | None = None


def still_working() -> None:
    """Call it after each page. In a child, the limit on time then starts anew."""
    if _watch:
        _watch.still_working()


class Pool:
    """`with Pool() as pool: for result in pool.map(function, items)`. Children start when they are first needed.

    Their temporary files go in a folder under `scratch`. `tick` is called each second that a result is awaited.
    """

    def __init__(self, size: int = 0, *, scratch: Path | None = None, tick: Callable[[], None] = lambda: None) -> None:
        self.size, self._tick = size or usual_extractors(), tick
        if scratch:
            scratch.mkdir(parents=True, exist_ok=True)
        self._folder = tempfile.TemporaryDirectory(prefix="imaging-", dir=scratch, ignore_cleanup_errors=True)
        self._threads = ThreadPoolExecutor(self.size)
        self._stopping = threading.Event()
        self._idle = [Isolator(self._stop_if_asked) for _ in range(self.size)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R | Unimageable]:
        """Results in order. `function` is a module's own, or a `partial` of one, and needs no Django.

        An item that raises `Unimageable`, hangs or crashes gives an `Unimageable`. Any other error is raised here.
        `items` is read in the caller's thread, a few ahead, so it may come from the database.
        """
        waiting: deque[Future[R | Unimageable]] = deque()
        for item in items:
            waiting.append(self._threads.submit(self._call, function, item))
            if len(waiting) >= AHEAD * self.size:
                yield self._awaited(waiting.popleft())
        while waiting:
            yield self._awaited(waiting.popleft())

    def run(self, function: Callable[[T], R], item: T) -> R:
        """For one item. Raises `Unimageable`."""
        [result] = self.map(function, [item])
        if isinstance(result, Unimageable):
            raise result
        return result

    def close(self) -> None:
        self._stopping.set()
        self._threads.shutdown(cancel_futures=True)
        for isolator in self._idle:
            isolator.close()
        self._folder.cleanup()

    def _awaited(self, future: Future[R]) -> R:
        while not wait([future], WAIT_SECONDS).done:
            self._tick()
        return future.result()

    def _call(self, function: Callable[[T], R], item: T) -> R | Unimageable:
        isolator = self._idle.pop()
        try:
            [(result, error)] = isolator.run(_work, function, item, self._folder.name)
        except Unreadable as fault:
            if fault.reason == Reason.OVER_A_LIMIT:
                return Unimageable("Imaging it takes more time or memory than one document is allowed.")
            return Unimageable("It is damaged in a way that stops the program that draws it.")
        finally:
            self._idle.append(isolator)
        if error:
            raise error
        return result

    def _stop_if_asked(self, advanced: bool) -> None:
        if self._stopping.is_set():
            raise Stopped


def isolated(function: Callable[[T], R], item: T) -> R:
    """One call in a child of its own, as for a page that someone is waiting for. Raises `Unimageable`."""
    with Pool(1) as pool:
        return pool.run(function, item)


def _work(watch: Watch, function: Callable[[Any], Any], item: Any, folder: str) -> Iterator[tuple[Any, Any]]:
    global _watch
    if watch.start:
        return
    _watch, tempfile.tempdir = watch, folder
    os.environ["RAYON_NUM_THREADS"] = "1"  # The children work side by side already.
    watch.begin(0, 0, STEP_BYTES)
    try:
        yield function(item), None
    except Unimageable as error:
        yield error, None
    except MemoryError:
        raise
    except Exception as error:  # A full disk or a fault of ours must stop the run, not become a slip sheet.
        yield None, _portable(error)


def _portable(error: Exception) -> Exception:
    error.add_note("".join(traceback.format_tb(error.__traceback__)))
    try:
        return pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError("".join(traceback.format_exception(error)))
