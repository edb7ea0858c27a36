"""How fast `load` takes a collection to rankable, and in how much memory."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.site import Site


@dataclass(frozen=True)
class LoadFigures:
    items: int  # Rows or files, duplicates included.
    seconds: float
    peak_bytes: int  # Resident memory of `load` and its workers together, so shared pages count more than once.
    report: str

    @property
    def per_second(self) -> float:
        return self.items / self.seconds


def time_load(site: Site, matter: str, collection: Path) -> LoadFigures:
    """Time the whole command, start-up included, on a JSONL file or on a folder or archive of raw mail."""
    site.run("adduser", "loader")  # Creates the database, which is no part of a load.
    earlier, peak = len(site.log), 0
    began = time.perf_counter()
    command = site.spawn("load", matter, collection.resolve())
    process = psutil.Process(command.pid)
    while command.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    seconds = time.perf_counter() - began
    report = re.search(r"^([\d,]+) files and rows = .*", site.log[earlier:], re.MULTILINE)
    if command.returncode or not report:
        raise RuntimeError(f"The load failed:\n{site.log[earlier:]}")
    return LoadFigures(int(report[1].replace(",", "")), seconds, peak, report[0])


def time_fresh_load(collection: Path) -> LoadFigures:
    """The same, into an empty site that is removed afterwards."""
    with Site() as site:
        return time_load(site, "benchmark", collection)
