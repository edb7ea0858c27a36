"""What an analysis has published: named arrays and a few facts, replaced whole so that a reader never sees half."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from apps.documents.core.disk import sync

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
    except (OSError, ValueError, KeyError):
        return None


def publish(folder: Path, arrays: Mapping[str, np.ndarray], facts: dict[str, Any], *, count: int, revised: int) -> None:
    """The edition before stays, for readers that have just found it."""
    before, draft = current_edition(folder), folder / uuid4().hex
    draft.mkdir(parents=True)
    for name, array in arrays.items():
        if before and array is before.arrays.get(name):
            (draft / f"{name}.npy").hardlink_to(before.folder / f"{name}.npy")
        else:
            np.save(draft / f"{name}.npy", array, allow_pickle=False)
            sync(draft / f"{name}.npy")
    sizes = {name: (draft / f"{name}.npy").stat().st_size for name in arrays}
    manifest = {"name": draft.name, "count": count, "revised": revised, "facts": facts, "sizes": sizes}
    (draft / CURRENT).write_text(json.dumps(manifest))
    sync(draft / CURRENT)
    sync(draft)
    (draft / CURRENT).replace(folder / CURRENT)
    sync(folder)
    for old in folder.iterdir():
        if old.is_dir() and old not in (draft, before and before.folder):
            shutil.rmtree(old)


@lru_cache(maxsize=32)
def _opened(folder: Path, content: str) -> Edition:
    manifest = json.loads(content)
    home = folder / manifest["name"]
    arrays = {name: np.asarray(np.load(home / f"{name}.npy", mmap_mode="r")) for name in manifest["sizes"]}
    return Edition(home, manifest["count"], manifest["revised"], manifest["facts"], arrays)
