"""A load of mixed files against the bare libraries, and how it scales: python -m benchmarks.mixed FOLDER

The folder's files are multiplied into a collection of distinct files. Left out are those that need OCR or give an
exception, and kinds that no bare library reads: archives, mailboxes and Outlook's messages.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.extraction import read_isolated
from benchmarks.bare import bare
from benchmarks.loading import LoadFigures, cpu_of_children, time_load
from benchmarks.site import CHECKOUT, Site

OLE = b"\xd0\xcf\x11\xe0"
COMPARABLE = {"email", "document", "spreadsheet", "presentation", "pdf", "html", "text"}


def comparable_files(folder: Path, scratch: Path) -> Iterator[Path]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    search_path, os.environ["PATH"] = os.environ["PATH"], ""  # Without tesseract, what needs it is an exception.
    try:
        families = read_isolated([File(path.name, Blob.at(path)) for path in paths], Aids(scratch))
    finally:
        os.environ["PATH"] = search_path
    for path, family in zip(paths, families, strict=True):
        kind = family.members[0].content.kind
        outlook = kind == "email" and b"\0" in Blob.at(path).head()[:512]
        if kind in COMPARABLE and not outlook and not any(member.content.exception for member in family.members):
            with suppress(Exception):  # The bare libraries give up on some damage that a load reads past.
                if bare(path):
                    yield path


def multiply(paths: list[Path], copies: int, folder: Path) -> Path:
    for number in range(copies):
        (folder / f"person{number}").mkdir(parents=True)
        for index, path in enumerate(paths):
            _write_distinct(path.read_bytes(), number, folder / f"person{number}" / f"{index}-{path.name}")
    return folder


def _write_distinct(data: bytes, number: int, path: Path) -> None:
    mark = b"copy %d" % number
    if data.startswith(b"PK"):
        path.write_bytes(data)
        with zipfile.ZipFile(path, "a") as archive:
            archive.comment = mark
    elif data.startswith(OLE):
        path.write_bytes(data + mark.ljust(512, b"\0"))
    elif b"\nSubject:" in b"\n" + data[: 16 << 10]:
        path.write_bytes((b"\n" + data).replace(b"\nSubject:", b"\nSubject: " + mark, 1)[1:])
    else:
        line = f"\n%copy {number}\n"
        wide = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}
        path.write_bytes(data + line.encode(wide.get(data[:2], "ascii")))


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def timed_load(collection: Path, cores: int, extractors: int) -> LoadFigures:
    with on_cores(cores), Site(environment={"REVIEWPLATFORM_EXTRACTORS": str(extractors)}) as site:
        figures = time_load(site, "benchmark", collection)
    print(f"  {collection.name}, {extractors} extractors on {cores} cores: {figures}")
    return figures


def timed_bare(collection: Path, cores: int, *options: str) -> tuple[float, float]:
    """Seconds on the clock and of CPU."""
    began, cpu_before = time.perf_counter(), cpu_of_children()
    with on_cores(cores):
        command = [sys.executable, "-m", "benchmarks.bare", str(collection), *options]
        subprocess.run(command, cwd=CHECKOUT, check=True, capture_output=True)
    seconds, cpu_seconds = time.perf_counter() - began, cpu_of_children() - cpu_before
    return seconds, cpu_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, default=30, help="of each file in the small collection")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    with tempfile.TemporaryDirectory() as name:
        paths = list(comparable_files(options.folder, Path(name)))
        print(f"{len(paths)} files of {sum(path.stat().st_size for path in paths) >> 10:,} KiB are multiplied")
        small = multiply(paths, options.copies, Path(name, "small"))
        large = multiply(paths, 10 * options.copies, Path(name, "large"))
        two = timed_load(large, 2, 2)
        for baseline, flags in (("the bare libraries", []), ("its own readers alone", ["--readers"])):
            seconds, cpu_seconds = timed_bare(large, 2, *flags)
            ratios = f"{two.seconds / seconds:.2f} on the clock, {two.cpu_seconds / cpu_seconds:.2f} in CPU time"
            print(f"load to {baseline} ({seconds:.1f} s, {cpu_seconds:.1f} s of CPU): {ratios}")
        print(f"two extractors on two cores to one on one: {timed_load(large, 1, 1).seconds / two.seconds:.2f}")
        print(f"two extractors to one, both on two cores: {timed_load(large, 2, 1).seconds / two.seconds:.2f}")
        tenth = timed_load(small, 2, 2)
        memory = two.peak_private_bytes / tenth.peak_private_bytes
        print(f"ten times the input: {two.seconds / tenth.seconds:.1f} times as long, in {memory:.2f} times the memory")


if __name__ == "__main__":
    main()
