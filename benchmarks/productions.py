"""How fast `produce` writes real mail, and in how much memory: python -m benchmarks.productions MAIL [--sizes N…]

MAIL is a folder or tar archive of messages, a file each. Each size is a matter of that many, produced whole.
"""

import argparse
import re
import subprocess
import tarfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil

from benchmarks.loading import cpu_of_children
from benchmarks.site import Site


def messages(source: Path) -> Iterator[bytes]:
    if source.is_dir():
        yield from (path.read_bytes() for path in sorted(source.rglob("*")) if path.is_file())
        return
    with tarfile.open(source, "r|*") as archive:
        yield from (file.read() for file in map(archive.extractfile, filter(tarfile.TarInfo.isfile, archive)) if file)


def time_production(site: Site, source: Path, size: int, image_format: str) -> str:
    """The whole command: start-up, the analyses that the check reads, both checks, and the copy out."""
    matter, mail = f"mail-{size}", site.folder / f"mail-{size}"
    mail.mkdir()
    for number, message in enumerate(islice(messages(source), size)):
        (mail / f"{number:07}.eml").write_bytes(message)
    site.run("load", matter, mail, "--keep-duplicates", "--custodian", "Benchmark")
    earlier, peak, peak_own = len(site.log), 0, 0
    began, cpu_before = time.perf_counter(), cpu_of_children()
    options = ("--prefix", "BENCH", "--out", site.folder / f"out-{size}", "--format", image_format)
    command = site.spawn("produce", matter, "--query", "", *options, "--override", "A benchmark")
    process = psutil.Process(command.pid)
    while command.poll() is None:
        with suppress(psutil.Error):
            memory = [each.memory_info() for each in (process, *process.children(recursive=True))]
            private = [each.rss - each.shared for each in memory]
            peak, peak_own = max(peak, sum(private)), max(peak_own, private[0])
        with suppress(subprocess.TimeoutExpired):
            command.wait(0.25)
    seconds, cpu_seconds = time.perf_counter() - began, cpu_of_children() - cpu_before
    report = re.search(r"([\d,]+) documents, ([\d,]+) pages", site.log[earlier:])
    if command.returncode or not report:
        raise RuntimeError(f"The production failed:\n{site.log[earlier:]}")
    pages = int(report[2].replace(",", ""))
    return (
        f"{report[0]}: {pages / seconds:,.0f} pages a second ({seconds:.1f} s, {cpu_seconds:.1f} s of CPU), "
        f"{peak >> 20} MiB private at the peak, {peak_own >> 20} MiB in the command itself"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mail", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--format", choices=["pdf", "tiff"], default="pdf")
    options = parser.parse_args()
    with Site() as site:
        for size in options.sizes:
            print(time_production(site, options.mail, size, options.format), flush=True)


if __name__ == "__main__":
    main()
