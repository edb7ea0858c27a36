"""A whole volume with its replacements in place. Each file and line is taken only if its Bates number says so."""

import hashlib
import heapq
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pyroaring import BitMap, BitMap64

from apps.documents.core.disk import is_intact, sha256_of
from apps.matters.errors import Refusal
from apps.matters.progress import Progress
from apps.productions.core.loadfiles import MANIFEST, QUOTE, SEPARATOR, manifest_line
from apps.productions.models import Volume
from apps.productions.volumes.packing import files_of


class Source(NamedTuple):
    root: Path
    manifest_sha256: str
    documents: BitMap  # Those that are taken from it.


def assemble(volume: Volume, sources: Sequence[Source], root: Path, progress: Progress) -> str:
    """Returns its manifest's hash. Images, text and natives are hard links, so it takes almost no room."""
    counters = [_counters(volume, source.documents) for source in sources]
    dat, opt = f"DATA/{volume.name}.dat", f"DATA/{volume.name}.opt"
    (root / "DATA").mkdir(parents=True)
    with (root / MANIFEST).open("w", encoding="utf-8", newline="") as manifest:
        for source, own in zip(sources, counters, strict=True):
            _refuse_if_altered(volume, source.root, MANIFEST, source.manifest_sha256)
            for done, (sha256, path) in enumerate(files_of(source.root, source.manifest_sha256)):
                progress(f"Correcting {volume}", done)
                if path in (dat, opt):
                    _refuse_if_altered(volume, source.root, path, sha256)
                elif path != MANIFEST and _counter(volume, path.rpartition("/")[2]) in own:
                    (root / path).parent.mkdir(parents=True, exist_ok=True)
                    os.link(source.root / path, root / path)
                    manifest.write(manifest_line(sha256, path))
        for path in (dat, opt):
            tables = [_lines(volume, source.root / path, own) for source, own in zip(sources, counters, strict=True)]
            digest = hashlib.sha256()
            with (root / path).open("wb") as table:
                last = None
                for counter, line in heapq.merge(*tables):
                    if counter != last:  # Each DAT has the heading.
                        table.write(line)
                        digest.update(line)
                    last = counter
            manifest.write(manifest_line(digest.hexdigest(), path))
    return sha256_of(root / MANIFEST)


def _counters(volume: Volume, documents: BitMap) -> BitMap64:
    counters = BitMap64()
    for number, first, pages in volume.documents.values_list("number", "first", "pages").iterator():
        if number in documents:
            counters.add_range(first, first + pages)
    return counters


def _counter(volume: Volume, name: str) -> int:
    """Of a Bates number, or of a file that is named by one."""
    return int(name.removeprefix(volume.prefix).partition(".")[0])


def _lines(volume: Volume, path: Path, counters: BitMap64) -> Iterator[tuple[int, bytes]]:
    """Each with its counter. A DAT's heading comes before any."""
    is_dat, column = path.suffix == ".dat", volume.agreed.sources.index("BEGBATES")
    with path.open("rb") as lines:
        if is_dat:
            yield -1, next(lines)
        for line in lines:
            bates = line.decode().rstrip("\r\n").split(SEPARATOR if is_dat else ",")[column if is_dat else 0]
            if (counter := _counter(volume, bates.strip(QUOTE))) in counters:
                yield counter, line


def _refuse_if_altered(volume: Volume, root: Path, path: str, sha256: str) -> None:
    if not is_intact(root / path, sha256):
        raise Refusal(f"{path} of {volume} is missing or was altered in the data folder. Restore it from a backup.")
