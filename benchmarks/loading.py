"""How fast `load` takes a collection to rankable, and in how much memory: python -m benchmarks.loading PATH…"""

import argparse
import gzip
import re
import resource
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import format_datetime
from itertools import islice
from pathlib import Path

import orjson
import psutil

from benchmarks.site import Site

FILES_A_MAILBOX = 5000


@dataclass(frozen=True)
class LoadFigures:
    items: int  # Rows or files, duplicates included.
    seconds: float
    cpu_seconds: float  # Of `load` and its workers, without a database server's.
    peak_bytes: int  # Resident memory of `load` and its workers together, so shared pages count more than once.
    peak_private_bytes: int  # The same, less mapped files, which the kernel can take back.
    report: str

    @property
    def per_second(self) -> float:
        return self.items / self.seconds

    def __str__(self) -> str:
        return (
            f"{self.per_second:,.0f} a second ({self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU), "
            f"{self.peak_bytes >> 20} MiB resident, {self.peak_private_bytes >> 20} MiB private; {self.report}"
        )


def time_load(site: Site, matter: str, collection: Path) -> LoadFigures:
    """Time the whole command, start-up included, on a JSONL file or on a folder or archive of raw mail."""
    # Creating the database and compiling the kernels happen once an installation, and are no part of a load.
    (site.folder / "first.txt").write_text("The first document.")
    site.run("load", "warm-up", "first.txt")
    earlier, peak, peak_private = len(site.log), 0, 0
    began, cpu_before = time.perf_counter(), cpu_of_children()
    command = site.spawn("load", matter, collection.resolve())
    process = psutil.Process(command.pid)
    while command.poll() is None:
        with suppress(psutil.Error):
            memory = [each.memory_info() for each in (process, *process.children(recursive=True))]
            peak = max(peak, sum(each.rss for each in memory))
            peak_private = max(peak_private, sum(each.rss - getattr(each, "shared", 0) for each in memory))
        with suppress(subprocess.TimeoutExpired):
            command.wait(0.4)  # Listing processes more often would slow what is being timed.
    seconds, cpu_seconds = time.perf_counter() - began, cpu_of_children() - cpu_before
    report = re.search(r"^([\d,]+) files and rows = .*", site.log[earlier:], re.MULTILINE)
    if command.returncode or not report:
        raise RuntimeError(f"The load failed:\n{site.log[earlier:]}")
    return LoadFigures(int(report[1].replace(",", "")), seconds, cpu_seconds, peak, peak_private, report[0])


def time_fresh_load(collection: Path) -> LoadFigures:
    """The same, into an empty site that is removed afterwards."""
    with Site() as site:
        return time_load(site, "benchmark", collection)


def write_mailboxes(table: Path, folder: Path, size: int | None = None) -> Path:
    """Write the first `size` rows of a JSONL collection as raw mail, a file each, and return `folder`."""
    with gzip.open(table) if table.suffix == ".gz" else table.open("rb") as lines:
        for number, row in enumerate(map(orjson.loads, islice(lines, size))):
            headers = {
                "Message-ID": f"<{number}@example.org>",
                "Date": format_datetime(datetime.fromisoformat(row["date"])) if row.get("date") else "",
                **{name.title(): " ".join(row.get(name, "").split()) for name in ("from", "to", "cc", "subject")},
                "MIME-Version": "1.0",
                "Content-Type": "text/plain; charset=utf-8",
                "Content-Transfer-Encoding": "8bit",
            }
            head = "".join(f"{name}: {value}\n" for name, value in headers.items() if value)
            path = folder / f"person{number // FILES_A_MAILBOX}" / "inbox" / str(number)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(f"{head}\n{row['text']}".encode())
    return folder


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="path")
    for path in parser.parse_args().paths:
        print(f"{path}: {time_fresh_load(path)}", flush=True)


if __name__ == "__main__":
    main()
