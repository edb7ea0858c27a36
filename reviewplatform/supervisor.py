"""Keeps the web server and the workers running as one program.

They are forked, so what the supervisor has imported is imported once and held in memory once.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from django.core.management import execute_from_command_line

from reviewplatform.logs import ending_quietly

GRACE_SECONDS = 2
LONGEST_PAUSE_SECONDS = 30


class Child:
    """One of our commands, in a process group of its own, so that whatever it starts stops with it."""

    def __init__(self, command: Sequence[str], lifeline: tuple[int, int]) -> None:
        self.command, self.lifeline = command, lifeline
        self.pause = 0.0
        self.restart_at: float | None = None
        self.start()

    def start(self) -> None:
        self.process = multiprocessing.get_context("fork").Process(target=_run, args=[self.command, *self.lifeline])
        self.process.start()
        self.started_at, self.restart_at = time.monotonic(), None

    def keep_alive(self) -> None:
        now = time.monotonic()
        if self.restart_at is None and (status := self.process.exitcode) is not None:
            self.kill()
            # One that cannot start, say with its database down, must not spin and flood the terminal.
            failing = status > 0 and now - self.started_at < LONGEST_PAUSE_SECONDS
            self.pause = min(2 * self.pause or 1, LONGEST_PAUSE_SECONDS) if failing else 0
            self.restart_at = now + self.pause
            with suppress(OSError):  # The log may be on a full disk.
                os.write(2, f"`{' '.join(self.command)}` stopped; starting it again.\n".encode())
        if self.restart_at is not None and now >= self.restart_at:
            self.start()

    def signal(self, number: int) -> None:
        if self.restart_at is None and self.process.pid:  # Otherwise it is gone, and its id may be someone else's.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)

    def kill(self) -> None:
        self.process.kill()  # It may be too new to have its group.
        self.signal(signal.SIGKILL)  # Every task is safe to interrupt.
        self.process.join()


def supervise(commands: Sequence[Sequence[str]]) -> None:
    """Run each of our commands until Ctrl-C or SIGTERM, starting again any that dies.

    The caller must have no other thread, and no connection open.
    """
    received: list[int] = []
    for number in _stop_signals():
        signal.signal(number, lambda number, _: received.append(number))
    lifeline = os.pipe()
    children = [Child(command, lifeline) for command in commands]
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
            child.process.join(max(0, deadline - time.monotonic()))
            child.kill()


def die_with_parent() -> None:
    """In a process that multiprocessing started: never outlive the parent, holding its port."""
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _run(command: Sequence[str], lifeline: int, supervisors_end: int) -> None:
    def die_with_supervisor() -> None:
        os.read(lifeline, 1)  # Even `kill -9` closes the other end.
        os.killpg(0, signal.SIGKILL)

    # Not a session of its own: Linux shares the cores equally among sessions, whatever their niceness.
    os.setpgid(0, 0)
    for number in _stop_signals():
        signal.signal(number, signal.SIG_DFL)
    os.close(supervisors_end)
    threading.Thread(target=die_with_supervisor, daemon=True).start()
    with suppress(OSError):  # The name that `top` shows. Its command line stays the supervisor's.
        Path("/proc/self/comm").write_text(" ".join(command).partition(" --")[0])
    with ending_quietly():
        execute_from_command_line([sys.argv[0], *command])


def _stop_signals() -> list[signal.Signals]:
    nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([] if nohup else [signal.SIGHUP])]
