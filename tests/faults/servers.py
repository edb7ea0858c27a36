"""A PostgreSQL and a Redis that belong to the fault suite alone, so that it may kill them."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psutil
import psycopg2
import pytest
import redis

from benchmarks.site import free_port, is_running, wait_until

# PostgreSQL refuses to run as root.
AS_POSTGRES = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.getuid() == 0 else {}


def program(name):
    versions = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))
    return versions[-1] if versions else shutil.which(name) or pytest.skip(f"The fault suite needs {name}.")


class Server:
    process = None
    user = {}
    stop_signal = signal.SIGKILL

    def __enter__(self):
        # Not in TMPDIR, which may be in memory, or closed to another user.
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="reviewplatform-", dir="/var/tmp")), free_port()
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *failure):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        """What a service manager does. It leaves a running server alone."""
        if self.process and self.process.poll() is None:
            return
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, cwd=self.folder, **self.user)
        wait_until(lambda: self.answers() or self.process.poll() is not None, "a server to answer")
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def kill(self):
        """`kill -9` of each of its processes."""
        parent = psutil.Process(self.process.pid)
        parent.suspend()  # Or it could start another meanwhile.
        family = [parent, *parent.children(recursive=True)]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        wait_until(lambda: not any(map(is_running, family)), "a server to die")


class Postgres(Server):
    user = AS_POSTGRES
    stop_signal = signal.SIGQUIT

    def prepare(self):
        if self.user:
            shutil.chown(self.folder, "postgres")
        options = ["--no-sync", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8"]
        subprocess.run([program("initdb"), *options], cwd=self.folder, check=True, capture_output=True, **self.user)
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self.command = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.command += ["--fsync=on", "--synchronous_commit=on", "--shared_buffers=32MB"]

    def answers(self):
        with suppress(psycopg2.OperationalError), closing(psycopg2.connect(self.url)):
            return True


class Redis(Server):
    def prepare(self):
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.command = [program("redis-server"), "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]

    def ask(self, *command):
        with redis.Redis.from_url(self.url) as client:
            return client.execute_command(*command)

    def answers(self):
        with suppress(redis.ConnectionError):
            return self.ask("PING")
