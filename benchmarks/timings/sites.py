"""The sites that are timed. Each size is built once on SQLite, and copied to PostgreSQL."""

import multiprocessing
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.firm_preparing import MATTER, join, read_far
from benchmarks.firm_site import FirmSite, firm_site
from benchmarks.judged import documents_of, topics_of
from benchmarks.splice import splice
from benchmarks.timings.inputs import Inputs

SQLITE, POSTGRESQL = BACK_ENDS = ("SQLite", "PostgreSQL")
ATTORNEYS, READ_SHARE = 50, 0.1


@dataclass(frozen=True)
class Kept:
    """A site in the --data folder."""

    root: Path
    size: int
    back_end: str

    def __str__(self) -> str:
        return f"{self.size:,} on {self.back_end}"

    @property
    def folder(self) -> Path:
        return self.root / str(self.size) / self.back_end.lower()

    @property
    def spliced(self) -> Path:
        return self.folder.parent / "spliced"

    def opened(self, *, hasty: bool = False) -> AbstractContextManager[FirmSite]:
        self.folder.mkdir(parents=True, exist_ok=True)
        return firm_site(self.folder, embedded=self.back_end == SQLITE, hasty=hasty)

    def has(self, step: str) -> bool:
        return (self.folder / "done" / step).exists()

    def once(self, step: str, work: Callable[[], object]) -> None:
        """A later run passes over the steps that are done."""
        if not self.has(step):
            began = time.monotonic()
            work()
            (self.folder / "done").mkdir(parents=True, exist_ok=True)
            (self.folder / "done" / step).touch()
            print(f"{self}: {step} took {time.monotonic() - began:.0f} s", flush=True)


def apart(work: Callable[..., object], *arguments: object) -> None:
    """In a new process, since a process can join only one site."""
    process = multiprocessing.get_context("spawn").Process(target=work, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        sys.exit(1)


def prepare(source: Path, kept: Kept) -> None:
    original = replace(kept, back_end=SQLITE)
    if not (kept.spliced / "qrels.txt").exists():
        splice(source, kept.spliced, kept.size)
    original.once("loading, analysis and reading", lambda: apart(_load_and_read, original))
    original.once("furnishing", lambda: apart(_furnish, original))
    if kept != original:
        kept.once("copying", lambda: apart(_copy, original, kept))


def _load_and_read(kept: Kept) -> None:
    topics = topics_of(kept.spliced)
    request, relevant = " ".join(each.request for each in topics), set().union(*(each.relevant for each in topics))
    with kept.opened() as firm:
        mail = Inputs(kept.spliced).mailbox(kept.folder / "mail")
        kept.once("load", lambda: firm.site.run("load", MATTER, documents_of(kept.spliced), mail))
        analysis = firm.site.spawn("analyze", MATTER)
        join(firm)
        kept.once("reading", lambda: read_far(request, relevant, int(kept.size * READ_SHARE), ATTORNEYS))
        if analysis.wait():
            sys.exit("`analyze` failed.")


def _furnish(kept: Kept) -> None:
    with kept.opened() as firm:
        join(firm)
        from benchmarks.timings.furnishing import furnish

        furnish(kept, firm)


def _copy(original: Kept, kept: Kept) -> None:
    """The data folder is the same on either database."""
    shutil.rmtree(kept.folder, ignore_errors=True)
    with original.opened() as firm:
        firm.site.run("migrate", "--skip-checks")
    shutil.copytree(original.folder / "data", kept.folder / "data", ignore=shutil.ignore_patterns("*.sqlite3*"))
    with kept.opened(hasty=True) as firm:
        join(firm)
        from benchmarks.timings.copying import copy_rows

        copy_rows(original.folder / "data" / "database.sqlite3")
