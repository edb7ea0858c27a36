"""Forks the children that read files from a small process that has imported the readers once.

The process that wants them cannot fork them itself: it has threads, connections and much memory.
"""

import atexit
import gc
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

PRELOADED = ("apps.ingest.core.pieces", "apps.ingest.core.unpacking")
IDLE_SECONDS = 60
MOST_DESCRIPTORS = 8

_nurseries: dict[tuple[int, str], "_Nursery"] = {}
_lock = threading.Lock()


class Forked:
    """Runs `main(*descriptors, *arguments)` with our environment, working folder and cores.

    It leads a process group, all of which is killed however we end.
    """

    def __init__(self, main: Callable[..., None], descriptors: Sequence[int], *arguments: object) -> None:
        self._status: int | None = None
        order = (main, arguments, _environment(), os.sched_getaffinity(0))
        key = (os.getpid(), order[2]["PYTHONPATH"])
        with _lock:
            if nursery := _nurseries.get(key):
                with suppress(OSError):
                    self._line, self.pid = nursery.fork(order, descriptors)
                    return
                nursery.close()  # It has been idle too long, or was killed.
            nursery = _nurseries[key] = _Nursery()
            self._line, self.pid = nursery.fork(order, descriptors)

    def status(self, wait: float = 0) -> int | None:
        """As `Popen.returncode`."""
        if self._status is None and self._line.poll(wait):
            try:
                self._status = self._line.recv()
            except (EOFError, OSError):
                self._status = -signal.SIGKILL
        return self._status

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        with self._line, suppress(EOFError, OSError):
            self._line.send("end")
            while True:  # Its keeper hangs up once it is dead.
                self._line.recv()


class _Nursery:
    def __init__(self) -> None:
        self._door, far = socket.socketpair()
        with far:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({far.fileno()})"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far.fileno()],
                process_group=0,  # The keepers must outlive a signal to our group.
                env=_environment(),
            )

    def fork(self, order: object, descriptors: Sequence[int]) -> tuple[Connection, int]:
        line, far = Pipe()
        folder = os.open(".", os.O_RDONLY)
        try:
            with far:
                socket.send_fds(self._door, [b"f"], [far.fileno(), folder, *descriptors])
            line.send(order)
            return line, line.recv()
        except (EOFError, OSError):
            line.close()
            raise OSError("the process that reads files does not run") from None
        finally:
            os.close(folder)

    def close(self) -> None:
        with self._door, suppress(OSError):
            self._door.shutdown(socket.SHUT_RDWR)
        self._process.wait()


@atexit.register
def _close_nurseries() -> None:
    for key in [key for key in _nurseries if key[0] == os.getpid()]:
        _nurseries.pop(key).close()


def _environment() -> dict[str, str]:
    # It imports this very package, installed or not, whatever the working folder holds.
    path = os.pathsep.join(filter(None, [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH")]))
    return {**os.environ, "PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}


def serve(door_descriptor: int) -> None:
    """The nursery's main function."""
    for module in PRELOADED:
        import_module(module)
    gc.freeze()
    door = socket.socket(fileno=door_descriptor)
    door.settimeout(IDLE_SECONDS)
    with suppress(TimeoutError):
        while descriptors := socket.recv_fds(door, 1, MOST_DESCRIPTORS)[1]:
            if os.fork() == 0:
                door.close()
                _keep(Connection(descriptors[0]), descriptors[1:])
                os._exit(0)
            for descriptor in descriptors:
                os.close(descriptor)
            _reap()
    _reap()


def _reap() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _keep(line: Connection, descriptors: list[int]) -> None:
    """A child's keeper says how it ended, and kills its group when told to, or when the line closes."""
    try:
        main, arguments, environment, cores = line.recv()
    except (EOFError, OSError):
        return
    if (pid := os.fork()) == 0:
        line.close()
        os.setpgid(0, 0)
        os.fchdir(descriptors[0])
        os.sched_setaffinity(0, cores)
        os.environ.clear()
        os.environ.update(environment)
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        main(*descriptors[1:], *arguments)
        return

    def report() -> None:
        with suppress(OSError):
            # Not yet reaped, so that the id of its group cannot become another's.
            if end := os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT):
                line.send(end.si_status if end.si_code == os.CLD_EXITED else -end.si_status)

    os.setpgid(pid, pid)
    for descriptor in descriptors:
        os.close(descriptor)
    with suppress(EOFError, OSError):
        line.send(pid)
        threading.Thread(target=report, daemon=True).start()
        line.recv()
    os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
