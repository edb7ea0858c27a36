"""With this folder on PYTHONPATH, every process has a reader and a container that do as their files say."""

import ctypes
import io
import os
import re
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

from apps.documents.core.content import Content
from apps.ingest.core import containers, limits
from apps.ingest.core.readers import registry
from apps.ingest.core.readers.reading import Reader, Reading

limits.FREE_MEMORY_BYTES = int(os.environ.get("UNRULY_BYTES", limits.FREE_MEMORY_BYTES))


def obey(line, aids):
    order, _, argument = line.partition(" ")
    if order == "spin":
        re.match(r"(a+)+$", "a" * 99 + "!")  # It never lets another thread run.
    elif order == "call":
        program = subprocess.Popen(["sleep", "120"])
        Path(argument).write_text(str(program.pid))
        program.wait()
    elif order == "crash":
        ctypes.string_at(0)
    elif order == "die-once" and not Path(argument).exists():
        Path(argument).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    elif order == "hoard":
        hoard = [b"x" * (10 << 20) for _ in range(int(argument) // 10)]
        time.sleep(120)
        del hoard
    elif order == "plod":
        for _ in range(int(argument)):
            time.sleep(0.1)
            aids.still_working()
    elif order == "compute":
        until = time.process_time() + float(argument)
        while time.process_time() < until:
            pass
    elif order == "await":
        Path(f"{argument}.{os.getsid(0)}").touch()
        while not Path(argument).exists():
            time.sleep(0.02)
            aids.still_working()
    return line


def read(blob, aids):
    return Reading(Content("text", text=obey(blob.read().decode().splitlines()[1], aids)))


def members(blob, name, aids):
    for number, line in enumerate(blob.read().decode().splitlines()[1:]):
        obey(line.removeprefix("listing ") if line.startswith("listing ") else "", aids)
        yield containers.Member(str(number), 0, partial(lambda line: io.BytesIO(obey(line, aids).encode()), line))


registry.READERS = (Reader("text", lambda blob: blob.head().startswith(b"READER\n"), read), *registry.READERS)
containers.CONTAINERS = (
    containers.Container(lambda blob: blob.head().startswith(b"CONTAINER\n"), members),
    *containers.CONTAINERS,
)
