"""What a production's row has besides its values."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File


class Image(NamedTuple):
    key: str
    file: File
    frame: int | None  # From 0. None is every page that the file has.


class PageImage(NamedTuple):
    key: str
    blob: Blob
    frame: int


@dataclass(slots=True)
class Produced:
    parent: str = ""
    attachments: int = 0  # How many rows have it as their parent.
    # In a table that does not give families: the names and MD5s of its rows, by which an attachment is known as one.
    listed: Set[str] = frozenset()
    native: File | None = None
    images: list[Image] = field(default_factory=list)
    declared_pages: int = 0
    pages: list[PageImage] = field(default_factory=list)  # Once the images have been opened.
    missing: list[str] = field(default_factory=list)  # What it names that cannot be had.
    warnings: list[str] = field(default_factory=list)
    date_stands_in: bool = False  # It is from a column such as Date Created, and gives way to a document's own.
    overlays: bool = False  # It has been matched with a document, which it changes.

    def blobs(self) -> list[Blob]:
        files = [self.native, *(image.file for image in self.images)]
        return list({id(file.blob): file.blob for file in files if file and file.blob}.values())
