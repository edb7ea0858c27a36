"""A real `serve` on a loopback port, with data of its own, for tests and benchmarks to drive from outside."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg2

CHECKOUT = Path(__file__).resolve().parent.parent
MANAGE = (sys.executable, str(CHECKOUT / "manage.py"))
PATIENCE_SECONDS = 120

T = TypeVar("T")


def wait_until(condition: Callable[[], T | None], what: str = "a condition", *, every: float = 0.05) -> T:
    """Return the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(every)
    return value


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Site:
    """`with Site() as site:` gives an empty site that `site.start()` serves. Leaving removes all trace of it.

    With DATABASE_URL set, it makes a database of its own on that server. It can share REDIS_URL as it is, since
    each data folder has its own keys there. Given a `template`, which must not be running, it starts with a copy of
    that site's database. Its loads are analysed only with `analyses`, since that keeps a core busy.
    """

    def __init__(
        self,
        *,
        program: Sequence[str] = MANAGE,
        environment: Mapping[str, str] | None = None,
        template: "Site | None" = None,
        analyses: bool = False,
    ) -> None:
        self.program, self._template = program, template
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {**os.environ, "REVIEWPLATFORM_URL": "", **(environment or {})}
        self.environment["REVIEWPLATFORM_ANALYZE_LOADS"] = "on" if analyses else "off"
        for inherited in ("DJANGO_SETTINGS_MODULE", "DJANGO_ALLOW_ASYNC_UNSAFE"):
            self.environment.pop(inherited, None)
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix="reviewplatform-site-"))
        self._cleanup.callback(shutil.rmtree, self.folder, ignore_errors=True)
        self.data = self.folder / "data"
        self.environment["REVIEWPLATFORM_DATA"] = str(self.data)
        self._log = self.folder / "log"
        self._log.touch()
        if server := self.environment.get("DATABASE_URL"):
            name = f"site_{secrets.token_hex(6)}"
            original = urlsplit(self._template.environment["DATABASE_URL"]).path[1:] if self._template else "DEFAULT"
            _execute(server, f"CREATE DATABASE {name} TEMPLATE {original}")
            self._cleanup.callback(_execute, server, f"DROP DATABASE {name} WITH (FORCE)")
            self.environment["DATABASE_URL"] = urlsplit(server)._replace(path=f"/{name}").geturl()
        elif self._template:
            self.data.mkdir(mode=0o700)
            shutil.copy(self._template.data / "database.sqlite3", self.data)
        return self

    def __exit__(self, *failure: object) -> None:
        log = self.log
        self._cleanup.close()
        print(log, end="", file=sys.stderr)

    @property
    def log(self) -> str:
        """All that the site's long-running processes have printed."""
        return self._log.read_text(errors="replace")

    def start(self, *options: str) -> Self:
        """Run `serve`, and return once it answers."""
        self.server = self.spawn_server("serve", "--port", self.port, *options)
        return self

    def stop(self) -> None:
        _stop(self.server)

    def spawn(self, *arguments: object) -> subprocess.Popen[bytes]:
        """Start a command in the background. It is stopped with the site."""
        with self._log.open("ab") as log:
            process = subprocess.Popen(
                [*self.program, *map(str, arguments)],
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Or its workers, which are niced, would wait behind every other test.
            )
        self._cleanup.callback(_stop, process)
        return process

    def spawn_server(self, *arguments: object) -> subprocess.Popen[bytes]:
        earlier = len(self.log)
        process = self.spawn(*arguments)
        wait_until(lambda: "is running at" in self.log[earlier:] or process.poll() is not None, "the server to answer")
        if process.poll() is not None:
            raise RuntimeError(f"The server stopped:\n{self.log[earlier:]}")
        return process

    def attempt(self, *arguments: object, timeout: float | None = None) -> subprocess.CompletedProcess[str]:
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, cwd=self.folder, input="", capture_output=True, text=True, timeout=timeout
        )

    def run(self, *arguments: object) -> str:
        """Run a command that must succeed, and return its standard output."""
        done = self.attempt(*arguments)
        if done.returncode:
            raise RuntimeError(f"`{' '.join(map(str, arguments))}` failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    @property
    def first_admin_link(self) -> str:
        return re.findall(r"\S+/welcome/\S+", self.log)[-1]

    def add_user(self, name: str, matter: str = "", role: str = "reviewer") -> str:
        """Return the link that sets their password and signs them in. With no matter, they are a site admin."""
        link = self._register("adduser", name, *(["--matter", matter, "--role", role] if matter else ["--site-admin"]))
        return self.url + urlsplit(link).path

    def api(self, name: str, matter: str = "") -> httpx.Client:
        """A client with a new token of the user's. Its paths are relative to the matter, or else to /api/v1/."""
        client = httpx.Client(
            base_url=f"{self.url}/api/v1/" + (f"matters/{matter}/" if matter else ""),
            headers={"Authorization": f"Token {self._register('token', name)}"},
            timeout=PATIENCE_SECONDS,
            trust_env=False,
        )
        self._cleanup.callback(client.close)
        return client

    def processes(self, *command: str) -> list[psutil.Process]:
        """Every process under `serve`, or those that run a command, such as ("worker", "training")."""
        found = []
        for process in psutil.Process(self.server.pid).children(recursive=True):
            with suppress(psutil.Error):
                if is_running(process) and set(command) <= set(process.name().split()):
                    found.append(process)
        return found

    def _register(self, *command: str) -> str:
        assert self._registrar.stdin and self._registrar.stdout
        print(json.dumps(command), file=self._registrar.stdin, flush=True)
        if not (answer := self._registrar.stdout.readline()):
            del self._registrar
            raise RuntimeError(f"`{' '.join(command)}` failed.")
        return answer.strip()

    @cached_property
    def _registrar(self) -> subprocess.Popen[str]:
        command, pipe = [sys.executable, "-m", "benchmarks.registrar"], subprocess.PIPE
        process = subprocess.Popen(command, env=self.environment, cwd=CHECKOUT, stdin=pipe, stdout=pipe, text=True)
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(20)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _execute(server: str, statement: str) -> None:
    with closing(psycopg2.connect(server)) as connection:
        connection.autocommit = True
        connection.cursor().execute(statement)
