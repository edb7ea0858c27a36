"""Keeps the web server and the workers running as one program."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

SUPERVISED = "REVIEWPLATFORM_SUPERVISED"
GRACE_SECONDS = 2


def supervise(commands: Sequence[Sequence[str]], on_tick: Callable[[], None]) -> None:
    """Run each of our commands until Ctrl-C or SIGTERM, starting again any that dies."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    children = [_start(command) for command in commands]
    try:
        while not stopping.wait(0.25):
            for index, child in enumerate(children):
                if child.poll() is not None:
                    _signal_group(child, signal.SIGKILL)
                    print(f"`{' '.join(commands[index])}` stopped; starting it again.", file=sys.stderr)
                    children[index] = _start(commands[index])
            on_tick()
    finally:
        for child in children:
            _signal_group(child, signal.SIGTERM)
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(GRACE_SECONDS)
            _signal_group(child, signal.SIGKILL)  # Every task is safe to interrupt.
            child.wait()


def die_with_supervisor() -> None:
    """In a child: stop when the supervisor does, even by `kill -9`, which closes our standard input."""

    def watch() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(SUPERVISED, ""):
        threading.Thread(target=watch, daemon=True).start()


def _start(command: Sequence[str]) -> subprocess.Popen[bytes]:
    # Children import this very package, installed or not, whatever the working folder holds.
    path = os.pathsep.join(filter(None, [str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "reviewplatform", *command],
        stdin=subprocess.PIPE,
        start_new_session=True,
        env={**os.environ, SUPERVISED: "1", "PYTHONPATH": path},
    )


def _signal_group(child: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, number)
