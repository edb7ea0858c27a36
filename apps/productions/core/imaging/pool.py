"""Child processes that image side by side. A hang, a crash or a grab for memory costs one document."""

import logging
import os
import pickle
import tempfile
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from apps.ingest.core import desks
from apps.ingest.core.isolation import Isolator, Stopped, Watch
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.machine import usual_extractors
from apps.ingest.core.seats import take_seat
from apps.productions.core.imaging.outfit import outfit
from apps.productions.core.imaging.source import Unimageable

logger = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")

AHEAD = 4  # Items in hand for each child, which bounds the memory that waiting results take.
# Each step has the time and memory of reading a file of this size: about two minutes, and 1.7 GB.
STEP_BYTES = 4 << 20
WAIT_SECONDS = 1
LOOK_SECONDS = 0.2
SHARE = 8  # Items that go to a helper at once, as handing over takes longer than imaging a message.

_watch: Watch | None = None


def still_working() -> None:
    """Call it after each page. In a child, the limit on time then starts anew."""
    if _watch:
        _watch.still_working()


class Helpers(NamedTuple):
    invite: Callable[[], None]  # Asks an idle worker to open desks in the pool's `scratch`.
    seats: Path


class _Order(NamedTuple):
    function: Callable[[Any], Any]
    item: Any
    result: Future[Any]


class Pool:
    """`with Pool() as pool: for result in pool.map(function, items)`. Children start when they are first needed.

    Their temporary files go in a folder under `scratch`. `tick` is called each second that a result is awaited.
    With `helpers`, other workers take shares of the items. Whatever fails there is done again here.
    """

    def __init__(
        self,
        size: int = 0,
        *,
        scratch: Path | None = None,
        tick: Callable[[], None] = lambda: None,
        helpers: Helpers | None = None,
    ) -> None:
        self.size, self._tick = size or usual_extractors(), tick
        self._scratch, self._helpers = scratch, helpers
        self._unclaimed: deque[_Order] = deque()
        self._desks: dict[Path, threading.Thread] = {}
        self._seats, self._looked_at = ExitStack(), time.monotonic()
        for _ in range(self.size if helpers else 0):  # So that a worker on this machine does not crowd its cores.
            if helpers and (seat := take_seat(helpers.seats, self.size)):
                self._seats.enter_context(seat)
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
            waiting.append(Future())
            self._offer(_Order(function, item, waiting[-1]))
            while len(waiting) >= AHEAD * self.size + 2 * SHARE * self._count_helpers():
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
        for thread in self._desks.values():
            thread.join()
        self._seats.close()
        self._folder.cleanup()

    def _awaited(self, future: Future[R]) -> R:
        while not wait([future], WAIT_SECONDS).done:
            self._tick()
            self._count_helpers()
        return future.result()

    def _offer(self, order: _Order) -> None:
        """It goes to whoever is free first."""
        self._unclaimed.append(order)
        self._threads.submit(self._do_next)

    def _do_next(self) -> None:
        for order in self._claim(1):
            self._do(order)

    def _claim(self, most: int) -> list[_Order]:
        claimed: list[_Order] = []
        with suppress(IndexError):
            while len(claimed) < most:
                claimed.append(self._unclaimed.popleft())
        return claimed

    def _do(self, order: _Order) -> None:
        isolator = self._idle.pop()
        try:
            order.result.set_result(_call(isolator, order.function, order.item, self._folder.name))
        except BaseException as error:
            order.result.set_exception(error)
        finally:
            self._idle.append(isolator)

    def _count_helpers(self) -> int:
        """Also invites more, and takes on those who have come."""
        if self._helpers and self._scratch and time.monotonic() - self._looked_at > LOOK_SECONDS:
            self._looked_at = time.monotonic()
            self._desks = {desk: thread for desk, thread in self._desks.items() if thread.is_alive()}
            self._helpers.invite()
            for desk in set(desks.open_desks(self._scratch)) - set(self._desks):
                self._desks[desk] = threading.Thread(target=self._share_with, args=[desk], daemon=True)
                self._desks[desk].start()
        return len(self._desks)

    def _share_with(self, desk: Path) -> None:
        results: list[Any] | None = []
        while results is not None and not self._stopping.is_set():
            wanted = outfit()
            if not (orders := self._claim(SHARE)):
                self._stopping.wait(desks.POLL_SECONDS)
                continue
            share = (_call_as_visitor, (wanted, [order[:2] for order in orders], self._folder.name))
            try:
                results = desks.hand_over(desk, share, lambda: self._stop_if_asked(False))
            except Exception:  # It left, or its answer cannot be read.
                results = None
            for order, result in zip(orders, results or [None] * len(orders), strict=True):
                if result:
                    order.result.set_result(*result)
                else:
                    with suppress(RuntimeError):  # The pool is closed.
                        self._threads.submit(self._do, order)
        desks.clear_desk(desk)

    def _stop_if_asked(self, advanced: bool) -> None:
        if self._stopping.is_set():
            raise Stopped


def isolated(function: Callable[[T], R], item: T) -> R:
    """One call in a child of its own, as for a page that someone is waiting for. Raises `Unimageable`."""
    with Pool(1) as pool:
        return pool.run(function, item)


def _call(isolator: Isolator, function: Callable[[T], R], item: T, folder: str) -> R | Unimageable:
    try:
        [(result, error)] = isolator.run(_work, function, item, folder)
    except Unreadable as fault:
        if fault.reason == Reason.OVER_A_LIMIT:
            return Unimageable("Imaging it takes more time or memory than one document is allowed.")
        return Unimageable("It is damaged in a way that stops the program that draws it.")
    if error:
        raise error
    return result


def _call_as_visitor(
    isolator: Isolator, touch: Callable[[], None], wanted: str, calls: list[tuple[Any, Any]], folder: str
) -> list[tuple[Any, ...]] | None:
    """Each result in a tuple, which is empty if the call failed: only the host may decide on a slip sheet."""
    if wanted != outfit() or not os.access(folder, os.W_OK):
        logger.warning("This machine cannot image for another: its fonts, programs, version or data folder differ.")
        return None
    results: list[tuple[Any, ...]] = []
    for function, item in calls:
        touch()
        try:
            result = _call(isolator, function, item, folder)
        except Exception:
            result = Unimageable()
        results.append(() if isinstance(result, Unimageable) else (result,))
    return results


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
