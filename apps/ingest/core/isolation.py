"""Runs work on files in a child process, so that a hang, a crash or a grab for memory costs one step of it.

The work is a generator that names each step before taking it. When the child is lost, a new one goes on from the last
result, and the step that was to blame raises `Unreadable` instead of being taken.
"""

import fcntl
import itertools
import mmap
import os
import resource
import signal
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple, TypeVar

from apps.ingest.core.limits import OUT_OF_MEMORY, Reason, Unreadable, memory_for, seconds_for
from apps.ingest.core.machine import memory_share
from apps.ingest.core.nursery import Forked

T = TypeVar("T")
Step = tuple[int, int]  # Which result, and which part of it.

TICK_SECONDS = 0.1
SEND_SECONDS = 0.05
# One call of a program such as tesseract cannot report progress, and takes as long on a small scan as on a large one.
# Its time, like time spent waiting for a disk, counts for this much.
LENIENCE = 1 / 8
MOST_FALSE_STARTS = 3
NICENESS = 5
NO_MEMORY_STATUS = 12


class Pulse(NamedTuple):
    """What the child is doing, in memory that it shares with its parent, where it outlasts a crash."""

    beats: int
    result: int
    part: int
    size: int


F_SETPIPE_SZ = 1031  # Linux's own number: a portable Python, such as conda's, has no name for it.
_PULSE = struct.Struct("4q")


class Watch:
    """The child's side. The work yields its results from number `start` on."""

    def __init__(self, shared: mmap.mmap, start: int, faults: dict[Step, Unreadable]) -> None:
        self.start, self._shared, self._faults = start, shared, faults
        self._beats, self._step = itertools.count(1), (-1, 0, 0)

    def begin(self, result: int, part: int, size: int) -> None:
        """Name the next step, which works on `size` bytes. If a result is too large to send, part 0 is blamed."""
        self._step = (result, part, size)
        self.still_working()
        if self._faults and (fault := self._faults.get((result, part))):
            raise fault

    def still_working(self) -> None:
        self._shared[:] = _PULSE.pack(next(self._beats), *self._step)


class Stopped(Exception):
    """Whoever wanted the results no longer does."""


class _Lost(Exception):
    def __init__(self, fault: Unreadable, *, certain: bool = False) -> None:
        self.fault, self.certain = fault, certain


class Isolator:
    """Keeps one child, started when it is first needed. `tick` is called while waiting, with whether work advanced."""

    def __init__(self, tick: Callable[[bool], None] = lambda advanced: None) -> None:
        self._tick = tick
        self._child: _Child | None = None

    def run(self, work: Callable[..., Iterator[T]], *arguments: Any) -> Iterator[T]:
        """The results of `work(watch, *arguments)`, which must be the same whenever it is run."""
        faults: dict[Step, Unreadable] = {}
        doubted: set[Step] = set()
        done = false_starts = 0
        if self._child and self._child.busy:  # With results that were abandoned.
            self.close()
        while True:
            child = self._child = self._child or _Child()
            try:
                for result in child.results((work, arguments, done, faults), self._tick):
                    done += 1
                    yield result
                return
            except _Lost as lost:
                pulse = child.pulse()
                self.close()
                step = (pulse.result, 0 if (pulse.result, pulse.part) in faults else pulse.part)
                if pulse.result < 0 or step in faults:
                    false_starts += 1
                    if false_starts >= MOST_FALSE_STARTS:
                        raise OSError(f"the process that reads files does not run ({lost.fault})") from None
                elif lost.certain or step in doubted:
                    faults[step] = lost.fault
                # An earlier file or another process may be to blame for a death, so the step gets a second chance.
                doubted.add(step)

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._child = None


class _Child:
    def __init__(self) -> None:
        self.busy = False
        with ExitStack() as ours, ExitStack() as theirs:
            (far_in, near_out), (near_in, far_out) = os.pipe(), os.pipe()
            with TemporaryFile(buffering=0) as file:
                file.write(bytes(_PULSE.size))
                memory = os.dup(file.fileno())
            passed = (far_in, far_out, memory)
            for descriptor in passed:
                theirs.callback(os.close, descriptor)
            self._orders = ours.enter_context(Connection(near_out, readable=False))
            self._answers = ours.enter_context(Connection(near_in, writable=False))
            for descriptor in (near_in, near_out):
                with suppress(OSError):
                    fcntl.fcntl(descriptor, F_SETPIPE_SZ, 1 << 20)
            self._shared = ours.enter_context(mmap.mmap(memory, _PULSE.size))
            self._process = Forked(serve, passed, memory_share())
            self._resources = ours.pop_all()

    def pulse(self) -> Pulse:
        return Pulse(*_PULSE.unpack(self._shared))

    def results(self, order: object, tick: Callable[[bool], None]) -> Iterator[Any]:
        self.busy = True
        self._shared[:] = _PULSE.pack(0, -1, 0, 0)
        with suppress(BrokenPipeError):  # Its death shows when we listen.
            self._orders.send(order)
        while self.busy:
            self._wait(tick)
            try:
                results, self.busy, error = self._answers.recv()
            except (EOFError, OSError):
                raise _Lost(self._cause_of_death()) from None
            yield from results
            if error:
                raise error

    def kill(self) -> None:
        self._process.kill()
        self._resources.close()

    def _wait(self, tick: Callable[[bool], None]) -> None:
        seen, meter = self.pulse(), None
        while not self._answers.poll(TICK_SECONDS):
            # A program that it started can keep the pipe open after it.
            if self._process.status() is not None and not self._answers.poll():
                raise _Lost(self._cause_of_death())
            pulse = self.pulse()
            tick(pulse != seen)
            if pulse != seen or meter is None:
                seen, meter = pulse, _Meter(self._process.pid)
                continue
            meter.sample()
            if meter.memory > min(memory_share(), memory_for(pulse.size)):
                raise _Lost(OUT_OF_MEMORY)
            if meter.seconds > (limit := seconds_for(pulse.size)):
                detail = f"reading it made no progress in the {limit:,.0f} seconds allowed for its size"
                raise _Lost(Unreadable(Reason.OVER_A_LIMIT, detail), certain=True)

    def _cause_of_death(self) -> Unreadable:
        code = self._process.status(wait=10) or 0
        if code in (-signal.SIGKILL, NO_MEMORY_STATUS):  # The kernel's way with a process that takes too much.
            return OUT_OF_MEMORY
        how = signal.strsignal(-code) if code < 0 else f"status {code}"
        return Unreadable(Reason.CORRUPT, f"it crashed the program that reads it ({how})")


class _Meter:
    """The time that a child has had: what it computed or slept, but not what it waited for a core on a busy machine."""

    def __init__(self, pid: int) -> None:
        self.seconds, self.memory = 0.0, 0
        self._pid = pid
        self._used: dict[int, float] = {}

    def sample(self) -> None:
        import psutil  # Only a slow step needs it.

        computed, states, self.memory = 0.0, set(), 0
        with suppress(psutil.Error):
            child = psutil.Process(self._pid)
            for process in (child, *child.children(recursive=True)):
                with suppress(psutil.Error), process.oneshot():
                    used = sum(process.cpu_times()[:2])
                    computed += (used - self._used.get(process.pid, used)) * (1 if process is child else LENIENCE)
                    self._used[process.pid] = used
                    states.add(process.status())
                    memory = process.memory_info()
                    self.memory += memory.rss - memory.shared
        share = 0 if psutil.STATUS_RUNNING in states else LENIENCE if psutil.STATUS_DISK_SLEEP in states else 1
        self.seconds += max(computed, share * TICK_SECONDS)


def serve(orders_descriptor: int, answers_descriptor: int, memory_descriptor: int, share: int) -> None:
    """The child's main function."""
    _restrain(share)
    orders, answers = Connection(orders_descriptor, writable=False), Connection(answers_descriptor, readable=False)
    shared = mmap.mmap(memory_descriptor, _PULSE.size)
    try:
        while True:
            work, arguments, start, faults = orders.recv()
            _answer(work(Watch(shared, start, faults), *arguments), answers)
            del arguments
    except (EOFError, BrokenPipeError):
        os._exit(0)
    except MemoryError:
        os._exit(NO_MEMORY_STATUS)


def _answer(results: Iterator[Any], answers: Connection) -> None:
    ready, sent_at = [], time.monotonic()
    try:
        for result in results:
            ready.append(result)
            if time.monotonic() - sent_at > SEND_SECONDS:
                answers.send((ready, True, None))
                ready, sent_at = [], time.monotonic()
    except (Unreadable, OSError) as error:
        answers.send((ready, False, error))
    else:
        answers.send((ready, False, None))


def _restrain(share: int) -> None:
    os.nice(NICENESS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would leave a client's document lying about.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    # For when the parent is not looking. It is looser than the parent's limit, as it counts untouched memory too.
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (2 * share, hard))
