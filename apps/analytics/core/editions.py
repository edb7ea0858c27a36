"""What an analysis has published: named arrays and a few facts, replaced whole so that a reader never sees half."""

import json
import shutil
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from apps.documents.core.disk import sync
from apps.documents.core.saving import save_array

CURRENT = "current.json"


@dataclass(frozen=True, eq=False)
class Edition:
    """It never changes, so what is worked out from it may be cached on it as a key."""

    folder: Path
    count: int  # It covers the documents numbered below this,
    revised: int  # and their changes up to this audit position.
    facts: dict[str, Any]
    arrays: dict[str, np.ndarray]  # Mapped, and read-only.

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[name]


def current_edition(folder: Path) -> Edition | None:
    """None if there is none, or if its files are lost or cut short."""
    try:
        content = (folder / CURRENT).read_text()
        manifest = json.loads(content)
        # Also when cached: touching the lost part of a mapped file would kill the process.
        for name, size in manifest["sizes"].items():
            if (folder / manifest["name"] / f"{name}.npy").stat().st_size != size:
                return None
        return _opened(folder, content)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def publish(folder: Path, arrays: Mapping[str, np.ndarray], facts: dict[str, Any], *, count: int, revised: int) -> None:
    """The edition before stays, for readers that have just found it."""
    before, draft = current_edition(folder), folder / uuid4().hex
    draft.mkdir(parents=True)
    try:
        _write(draft, before, arrays, {"name": draft.name, "count": count, "revised": revised, "facts": facts})
    except OSError:
        shutil.rmtree(draft, ignore_errors=True)  # Or it would keep a full disk full.
        raise
    (draft / CURRENT).replace(folder / CURRENT)
    sync(folder)
    for old in folder.iterdir():
        if old.is_dir() and old not in (draft, before and before.folder):
            shutil.rmtree(old, ignore_errors=True)


def _write(draft: Path, before: Edition | None, arrays: Mapping[str, np.ndarray], manifest: dict[str, Any]) -> None:
    sums, earlier_sums = {}, _manifest(draft.parent).get("sums", {}) if before else {}
    for name, array in arrays.items():
        path, is_shared = draft / f"{name}.npy", False
        if before and array is before.arrays.get(name):
            with suppress(OSError):  # Some network volumes have no hard links.
                path.hardlink_to(before.folder / path.name)
                is_shared = True
        if not is_shared:
            save_array(path, array)
            sync(path)
        sums[name] = earlier_sums[name] if is_shared and name in earlier_sums else _checksum(path)
    sizes = {name: (draft / f"{name}.npy").stat().st_size for name in arrays}
    (draft / CURRENT).write_text(json.dumps(manifest | {"sizes": sizes, "sums": sums}))
    sync(draft / CURRENT)
    sync(draft)


def edition_fault(folder: Path) -> str:
    """What is wrong with the published edition, if there is one. It reads every file."""
    if not (folder / CURRENT).exists():
        return ""
    if not (edition := current_edition(folder)):
        return "a file is missing or cut short"
    sums = _manifest(folder).get("sums", {})
    altered = (name for name, expected in sums.items() if _checksum(edition.folder / f"{name}.npy") != expected)
    return next((f"{name}.npy was altered" for name in altered), "")


def _manifest(folder: Path) -> dict[str, Any]:
    return json.loads((folder / CURRENT).read_text())


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            total = zlib.crc32(block, total)
    return total


@lru_cache(maxsize=32)
def _opened(folder: Path, content: str) -> Edition:
    manifest = json.loads(content)
    home = folder / manifest["name"]
    arrays = {name: np.asarray(np.load(home / f"{name}.npy", mmap_mode="r")) for name in manifest["sizes"]}
    return Edition(home, manifest["count"], manifest["revised"], manifest["facts"], arrays)
