"""Keeps the web server and the workers running as one program."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

SUPERVISED = "REVIEWPLATFORM_SUPERVISED"
GRACE_SECONDS = 2
LONGEST_PAUSE_SECONDS = 30


class Child:
    """One of our commands, in a process group of its own, so that whatever it starts stops with it."""

    def __init__(self, command: Sequence[str]) -> None:
        self.command = command
        self.pause = 0.0
        self.restart_at: float | None = None
        self.start()

    def start(self) -> None:
        # Children import this very package, installed or not, whatever the working folder holds.
        path = os.pathsep.join(filter(None, [str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH")]))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "reviewplatform", *self.command],
            stdin=subprocess.PIPE,
            # Not a session of its own: Linux shares the cores equally among sessions, whatever their niceness.
            process_group=0,
            env={**os.environ, SUPERVISED: "1", "PYTHONPATH": path},
        )
        self.started_at, self.restart_at = time.monotonic(), None

    def keep_alive(self) -> None:
        now = time.monotonic()
        if self.restart_at is None and self.process.poll() is not None:
            self.kill()
            # One that cannot start, say with its database down, must not spin and flood the terminal.
            failing = self.process.returncode > 0 and now - self.started_at < LONGEST_PAUSE_SECONDS
            self.pause = min(2 * self.pause or 1, LONGEST_PAUSE_SECONDS) if failing else 0
            self.restart_at = now + self.pause
            print(f"`{' '.join(self.command)}` stopped; starting it again.", file=sys.stderr)
        if self.restart_at is not None and now >= self.restart_at:
            self.start()

    def signal(self, number: int) -> None:
        if self.restart_at is None:  # Otherwise it is gone, and its id may be someone else's by now.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)

    def kill(self) -> None:
        self.signal(signal.SIGKILL)  # Every task is safe to interrupt.
        with self.process:  # Closes its pipe and waits.
            pass


def supervise(commands: Sequence[Sequence[str]]) -> None:
    """Run each of our commands until Ctrl-C or SIGTERM, starting again any that dies."""
    received: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    signal.signal(signal.SIGTERM, lambda number, _: received.append(number))
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup must keep its meaning.
        signal.signal(signal.SIGHUP, lambda number, _: received.append(number))
    children = [Child(command) for command in commands]
    try:
        while not received:
            for child in children:
                child.keep_alive()
            time.sleep(0.1)
    finally:
        for child in children:
            child.signal(signal.SIGTERM)
        deadline = time.monotonic() + GRACE_SECONDS
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(max(0, deadline - time.monotonic()))
            child.kill()


def die_with_supervisor() -> None:
    """In a child: stop when the supervisor does, even by `kill -9`, which closes our standard input."""

    def watch() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(SUPERVISED, ""):
        threading.Thread(target=watch, daemon=True).start()


def die_with_parent() -> None:
    """In a process that multiprocessing started: never outlive the parent, holding its port."""
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
