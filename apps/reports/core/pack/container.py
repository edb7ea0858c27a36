"""A pack as a zip or a folder: its manifest, its fingerprint, and the limits on reading one."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from apps.reports.core.pack.material import REPORT
from apps.reports.core.pack.sheets import BadPack

FORMAT, VERSION = "reviewplatform disclosure pack", 1
MANIFEST, GUIDE = "manifest.json", "format.md"
MOST_BYTES, MOST_FILES, LONGEST_MANIFEST = 1 << 30, 20_000, 1 << 22
LITTER = ("__MACOSX/", ".DS_Store", "Thumbs.db", "desktop.ini")  # What file managers add.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, UnicodeDecodeError, NotImplementedError)


class Entry(NamedTuple):
    size: int
    open: Callable[[], IO[Any]]


class Opened(NamedTuple):
    files: dict[str, bytes]  # Those that the manifest lists.
    hashes: dict[str, str]
    fingerprint: str  # As the manifest states it.
    strays: list[str]


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def fingerprint_of(files: Mapping[str, bytes]) -> str:
    """Of the data alone, so that the report can print it. It is `sha256sum data/* sets/* | sha256sum`."""
    names = sorted(name for name in files if name.startswith(("data/", "sets/")))
    return sha256("".join(f"{sha256(files[name])}  {name}\n" for name in names).encode())


def manifest_of(files: Mapping[str, bytes]) -> bytes:
    hashes = {name: sha256(content) for name, content in sorted(files.items()) if name != MANIFEST}
    manifest = {"format": FORMAT, "version": VERSION, "fingerprint": fingerprint_of(files), "files": hashes}
    return json.dumps(manifest, indent=1).encode()


def write_zip(out: IO[bytes], files: Mapping[str, bytes], made_on: date) -> None:
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in {MANIFEST: manifest_of(files), **files}.items():
            entry = zipfile.ZipInfo(name, (made_on.year, made_on.month, made_on.day, 0, 0, 0))
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def open_pack(path: Path) -> Opened:
    """Nothing is unpacked to disk. The pack may lie in a folder of the zip, as it does when it is zipped again."""
    try:
        with _entries(path) as found:
            return _opened({name: entry for name, entry in found.items() if not any(each in name for each in LITTER)})
    except DAMAGE as error:
        raise BadPack(f"{path.name} is not a zip file, or it is damaged or cut short.") from error
    except OSError as error:
        raise BadPack(f"{path} cannot be read: {error.strerror or 'it is damaged'}.") from error


def _opened(found: dict[str, Entry]) -> Opened:
    roots = [name.removesuffix(MANIFEST) for name in found if name.rpartition("/")[2] == MANIFEST]
    if len(roots) != 1:
        raise BadPack(f"This is not one disclosure pack: it has {len(roots) or 'no'} files named {MANIFEST}.")
    if (size := sum(entry.size for entry in found.values())) > MOST_BYTES:
        raise BadPack(f"This holds {size >> 20:,} MiB, and a pack may hold {MOST_BYTES >> 20:,} MiB.")
    root = roots[0]
    hashes, fingerprint = _manifest(found.pop(root + MANIFEST))
    if missing := [name for name in [REPORT, *hashes] if root + name not in found or name not in hashes]:
        raise BadPack(f"The pack is damaged: {missing[0][:100]} is missing.")
    files = {name: _content(found.pop(root + name)) for name in hashes}
    return Opened(files, hashes, fingerprint, sorted(found))


def _manifest(entry: Entry) -> tuple[dict[str, str], str]:
    try:
        manifest = json.loads(_content(entry)) if entry.size <= LONGEST_MANIFEST else None
    except (ValueError, RecursionError):
        manifest = None
    match manifest:
        case {"format": kind} if kind != FORMAT:
            raise BadPack("This is not a disclosure pack.")
        case {"version": int(version)} if version > VERSION:
            raise BadPack(f"This pack is of format {version}, and this program reads format {VERSION}. Upgrade it.")
        case {"format": _, "version": version, "files": dict(hashes), "fingerprint": str(stated)} if version == VERSION:
            return hashes, stated
    raise BadPack(f"The pack is damaged: {MANIFEST} cannot be read.")


def _content(entry: Entry) -> bytes:
    with entry.open() as file:
        return file.read(entry.size + 1)  # Not without a size: a zip that understates one could fill the memory.


@contextmanager
def _entries(path: Path) -> Iterator[dict[str, Entry]]:
    too_many = BadPack(f"This holds over {MOST_FILES:,} files, which no pack does.")
    if path.is_dir():
        found = {}
        for folder, _, names in os.walk(path):
            for file in (Path(folder, name) for name in names):
                if file.is_file() and not file.is_symlink():
                    found[file.relative_to(path).as_posix()] = Entry(file.stat().st_size, partial(open, file, "rb"))
            if len(found) > MOST_FILES:
                raise too_many
        yield found
        return
    if (size := path.stat().st_size) > MOST_BYTES:
        raise BadPack(f"This holds {size >> 20:,} MiB, and a pack may hold {MOST_BYTES >> 20:,} MiB.")
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
        if len(members) > MOST_FILES:
            raise too_many
        if any(member.flag_bits & 1 for member in members):
            raise BadPack(f"{path.name} has a password. Unzip it, and name the folder.")
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise BadPack(f"{path.name} is compressed in an unusual way. Unzip it, and name the folder.")
        found = {m.filename.replace("\\", "/"): Entry(m.file_size, partial(archive.open, m)) for m in members}
        if len(found) != len(members):  # One program would show the first of the two, and another the second.
            raise BadPack("The pack is damaged: it has two files of one name.")
        yield found
