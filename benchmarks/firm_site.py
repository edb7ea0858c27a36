"""The firm's site, kept in one folder: embedded, or with a PostgreSQL and a Redis of its own on loopback."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg2

from benchmarks.site import Site, free_port, wait_until

# Only while preparing. A timed run has PostgreSQL's own defaults, so each commit waits for the disk.
HASTE = ["fsync=off", "synchronous_commit=off", "full_page_writes=off", "wal_level=minimal", "max_wal_senders=0"]
HASTE += ["shared_buffers=1GB", "autovacuum=off"]


class FirmSite:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.roots: dict[str, psutil.Process] = {}

    def start(self) -> None:
        """`serve` runs the web server and each worker as processes of their own, on either back end."""
        site = self.site.start()
        wait_until(lambda: site.processes("worker", "training"), "the training worker")
        for process in psutil.Process(site.server.pid).children():
            name = process.name()
            self.roots[f"another {name}" if name in self.roots else name] = process

    def cpu_seconds(self) -> dict[str, float]:
        """Of each program so far, with its children."""
        used = dict.fromkeys(self.roots, 0.0)
        for name, root in self.roots.items():
            with suppress(psutil.Error):
                for process in (root, *root.children(recursive=True)):
                    with suppress(psutil.NoSuchProcess):
                        used[name] += sum(process.cpu_times()[:4])
        return used | {"this client": sum(psutil.Process().cpu_times()[:2])}


@contextmanager
def firm_site(folder: Path, *, embedded: bool, hasty: bool = False) -> Iterator[FirmSite]:
    """DATABASE_URL and REDIS_URL are ignored: the load must never reach servers that others use."""
    with ExitStack() as cleanup:
        servers, environment = {}, {"DATABASE_URL": "", "REDIS_URL": ""}
        if not embedded:
            servers["PostgreSQL"], environment["DATABASE_URL"] = cleanup.enter_context(_postgres(folder, hasty))
            servers["Redis"], environment["REDIS_URL"] = cleanup.enter_context(_redis())
        site = cleanup.enter_context(Site(environment={"DATABASE_URL": ""}))
        site.environment |= environment | {"REVIEWPLATFORM_DATA": str(folder / "data")}
        firm = FirmSite(site)
        firm.roots |= servers
        yield firm


@contextmanager
def _postgres(folder: Path, hasty: bool) -> Iterator[tuple[psutil.Process, str]]:
    cluster, port = folder / "postgres", free_port()
    # PostgreSQL refuses to run as root.
    owner: dict[str, Any] = {"user": "postgres", "group": "postgres", "cwd": "/"} if os.geteuid() == 0 else {}
    if not cluster.exists():
        cluster.mkdir()
        if owner:
            folder.chmod(0o711)
            shutil.chown(cluster, "postgres", "postgres")
        options = ["-D", str(cluster), "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run([_program("initdb"), *options], check=True, stdout=subprocess.DEVNULL, **owner)
    settings = [f"port={port}", "listen_addresses=127.0.0.1", "unix_socket_directories=", *(HASTE if hasty else [])]
    command = [_program("postgres"), "-D", str(cluster), *(f"--{setting}" for setting in settings)]
    url = f"postgres://postgres@127.0.0.1:{port}/postgres"
    with (folder / "postgres.log").open("ab") as log, _running(command, stderr=log, **owner) as server:

        def answers() -> bool:
            if server.poll() is not None:
                raise SystemExit(f"PostgreSQL stopped: see {log.name}.")
            with suppress(psycopg2.OperationalError), closing(psycopg2.connect(url)):
                return True
            return False

        wait_until(answers, "PostgreSQL")
        yield psutil.Process(server.pid), url


@contextmanager
def _redis() -> Iterator[tuple[psutil.Process, str]]:
    port = free_port()
    command = [_program("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with _running(command, stdout=subprocess.DEVNULL) as server:
        yield psutil.Process(server.pid), f"redis://127.0.0.1:{port}/0"


@contextmanager
def _running(command: list[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)  # For PostgreSQL, a clean stop that waits for no client.


def _program(name: str) -> str:
    debians = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if found := shutil.which(name) or (debians and str(debians[-1])):
        return found
    raise SystemExit(f"{name} is not installed. Install it, or give --embedded.")
