"""The container of archives and backups: a tar file that is written and read in one pass each. See docs/archives.md.

It is a tar and not a zip because a zip's directory is held in memory, and a production may have millions of files.
"""

import gzip
import hashlib
import io
import json
import lzma
import os
import re
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

FORMAT, VERSION = "reviewplatform-archive", 1
OPENING, MANIFEST, SUMS = "format.json", "manifest.json", "SHA256SUMS"
PART_ROWS, PART_BYTES = 5000, 4 << 20
BLOCK = 1 << 20
MOST_MANIFEST_BYTES = 64 << 20

Watcher = Callable[[int], None]  # Is told how many of the file's bytes have been read.


class BadArchive(Exception):
    """The message goes after the file's name."""


class ArchiveWriter:
    def __init__(self, file: IO[bytes], sums: IO[bytes]) -> None:
        self._tar, self._sums = tarfile.TarFile(fileobj=file, mode="w", copybufsize=BLOCK), sums
        self.add_bytes(OPENING, json.dumps({"format": FORMAT, "version": VERSION}).encode())

    def add_bytes(self, name: str, content: bytes) -> None:
        self.add_file(name, io.BytesIO(content))

    def add_file(self, name: str, file: IO[bytes]) -> str:
        """Returns its SHA-256."""
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        self._add(name, size, hashed := _Hashed(file))
        self._sums.write(_sum_line(hashed.digest.hexdigest(), name))
        return hashed.digest.hexdigest()

    def add_table(self, label: str, lines: Iterable[bytes]) -> None:
        """In parts, as tar must know a member's size before its bytes."""
        for number, part in enumerate(_parts(lines), 1):
            self.add_bytes(f"tables/{label}/{number:06}.jsonl.gz", gzip.compress(part, 1, mtime=0))

    def finish(self, manifest: dict[str, Any]) -> None:
        self.add_bytes(MANIFEST, json.dumps(manifest, indent=1).encode())
        size = self._sums.tell()
        self._sums.seek(0)
        self._add(SUMS, size, self._sums)
        self._tar.close()

    def _add(self, name: str, size: int, file: Any) -> None:
        member = tarfile.TarInfo(name)
        member.size, member.mode = size, 0o600
        self._tar.addfile(member, file)
        self._tar.members.clear()  # type: ignore[attr-defined]


class _Hashed:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.digest = file, hashlib.sha256()

    def read(self, size: int) -> bytes:
        block = self._file.read(size)
        self.digest.update(block)
        return block


@contextmanager
def writing_archive(file: IO[bytes], scratch: Path) -> Iterator[ArchiveWriter]:
    with tempfile.TemporaryFile(dir=scratch) as sums:
        yield ArchiveWriter(file, sums)


def checked_manifest(path: Path, scratch: Path, watcher: Watcher = lambda _: None) -> dict[str, Any]:
    """Reads every byte, so that damage is known before anything is changed."""
    manifest, is_whole = b"", False
    with tempfile.TemporaryFile(dir=scratch) as sums, _reading():
        for place, (name, file) in enumerate(members(path, watcher)):
            if is_whole:
                raise BadArchive(f"is damaged: {name[:200]!r} comes after its list of hashes.")
            if place == 0:
                _check_opening(name, content := file.read(4096))
                file = io.BytesIO(content)
            elif name == MANIFEST:
                file = io.BytesIO(manifest := file.read(MOST_MANIFEST_BYTES))
            elif name == SUMS:
                sums.seek(0)
                _compare(sums, file)
                is_whole = True
                continue
            sums.write(_sum_line(hashlib.file_digest(file, "sha256").hexdigest(), name))  # type: ignore[call-overload]
        if not is_whole:
            raise BadArchive("is cut short or damaged: its list of hashes is missing.")
    try:
        return dict(json.loads(manifest))
    except (ValueError, TypeError):
        raise BadArchive("is damaged: its manifest cannot be read.") from None


def members(path: Path, watcher: Watcher = lambda _: None) -> Iterator[tuple[str, IO[bytes]]]:
    """Only plain files whose names stay below the top. The whole may have been compressed with gzip, bzip2 or xz."""
    with path.open("rb") as raw, _reading():
        try:
            tar = tarfile.open(fileobj=raw)  # noqa: SIM115
        except tarfile.TarError:
            raise BadArchive("is not an archive or a backup of reviewplatform.") from None
        with tar:
            while member := tar.next():
                tar.members.clear()  # type: ignore[attr-defined]
                if not member.isreg() or member.issparse() or not all(map(is_plain_name, member.name.split("/"))):
                    raise BadArchive(f"holds {member.name[:200]!r}, which is a link or leads out of its folder.")
                watcher(raw.tell())
                yield member.name, tar.extractfile(member)  # type: ignore[misc]


def is_plain_name(name: str) -> bool:
    return name not in ("", ".", "..") and "/" not in name and "\0" not in name


def table_of(name: str) -> str | None:
    return found[1] if (found := re.fullmatch(r"tables/([\w.]+)/\d+\.jsonl\.gz", name)) else None


def lines_of(part: IO[bytes]) -> Iterator[bytes]:
    with _reading(), gzip.open(part) as file:
        yield from io.BufferedReader(file, BLOCK)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise BadArchive(f"is cut short or damaged: {error}.") from error


def _check_opening(name: str, content: bytes) -> None:
    try:
        said = json.loads(content)
        is_ours, version = name == OPENING and said["format"] == FORMAT, int(said["version"])
    except (ValueError, TypeError, KeyError):
        is_ours = False
    if not is_ours:
        raise BadArchive("is not an archive or a backup of reviewplatform.")
    if version > VERSION:
        raise BadArchive(f"was made by a newer reviewplatform (format {version}). Upgrade this site first.")


def _compare(found: IO[bytes], listed: IO[bytes]) -> None:
    for ours, theirs in zip_longest(found, iter(lambda: listed.readline(BLOCK), b"")):
        if ours != theirs:
            name = (theirs or ours)[66:266].strip().decode(errors="replace")
            raise BadArchive(f"is damaged: {name!r} does not match its list of hashes.")


def _sum_line(digest: str, name: str) -> bytes:
    """As `sha256sum` writes and checks it."""
    escaped = name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")
    return os.fsencode("\\" * (escaped != name) + f"{digest}  {escaped}\n")


def _parts(lines: Iterable[bytes]) -> Iterator[bytes]:
    part, size = [], 0
    for line in lines:
        part.append(line)
        size += len(line)
        if len(part) == PART_ROWS or size >= PART_BYTES:
            yield b"".join(part)
            part, size = [], 0
    if part:
        yield b"".join(part)
