"""The folder of the server's from which pages and the API may load. Nothing outside it can be named or seen."""

import heapq
import os
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from apps.documents.core.content import storable
from apps.matters.errors import Refusal

MAX_LISTED = 500


class Entry(NamedTuple):
    name: str
    path: str
    folder: bool
    size: int | None


class Listing(NamedTuple):
    path: str
    entries: list[Entry]
    more: int


def load_root() -> Path:
    if not settings.LOAD_ROOT:
        raise Refusal("Loading from the server is switched off. Set REVIEWPLATFORM_LOAD_ROOT to a folder to allow it.")
    return Path(os.path.realpath(settings.LOAD_ROOT))


def under_root(path: str | Path) -> Path:
    """Where `path` leads, with links followed. One wording for absent and outside, so that neither can be told."""
    root = load_root()
    try:
        found = Path(os.path.realpath(root / path, strict=True))
        if found.is_relative_to(root) and not found.is_relative_to(settings.DATA_FOLDER.resolve()):
            return found
    except (OSError, ValueError):
        pass
    raise Refusal(storable(f"The server's load folder has no file or folder at {path}."))


def label_of(found: Path) -> str:
    root = load_root()
    return storable(str(found.relative_to(root)) if found != root else root.name)


def list_folder(path: str) -> Listing:
    """Folders first. Links are left out, as a load does not follow them."""
    folder, root = under_root(path), load_root()
    try:
        with os.scandir(folder) as listing:
            found = [item for item in listing if not item.is_symlink() and (item.is_dir() or item.is_file())]
        first = heapq.nsmallest(MAX_LISTED, found, key=lambda item: (not item.is_dir(), item.name.casefold()))
        entries = [Entry(storable(item.name), label_of(Path(item.path)), item.is_dir(), _size(item)) for item in first]
    except OSError as error:
        raise Refusal(storable(f"{path or root.name} cannot be listed: {error.strerror}.")) from error
    return Listing(label_of(folder) if folder != root else "", entries, len(found) - len(first))


def _size(item: os.DirEntry[str]) -> int | None:
    return None if item.is_dir() else item.stat().st_size
