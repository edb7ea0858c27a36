"""What a load was asked to do, as its job keeps it."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes
from zoneinfo import ZoneInfo

from apps.documents.core.content import storable
from apps.ingest.core.dates import DateOrder
from apps.ingest.core.items import Input, Options
from apps.ingest.core.rows import check_table, is_table
from apps.ingest.core.tables import UnreadableTable
from apps.ingest.uploads import uploaded_path
from apps.matters.errors import Refusal
from apps.matters.models import Job, Matter


@dataclass(frozen=True)
class Order:
    labels: list[str]  # Paths as typed, or the names of uploaded files.
    paths: list[str]  # Absolute, and percent-encoded because a path need not be UTF-8. Empty for an upload.
    upload: str = ""
    custodian: str = ""
    keep_duplicates: bool = False
    dates: str = ""

    @classmethod
    def of(cls, job: Job) -> "Order":
        return cls(**job.arguments)

    @staticmethod
    def encode(path: Path) -> str:
        return quote_from_bytes(os.fsencode(path.resolve()))

    @property
    def title(self) -> str:
        first = Path(self.labels[0]).name or self.labels[0]
        return f"{first} and {len(self.labels) - 1:,} more" if self.labels[1:] else first

    def inputs(self, matter: Matter) -> list[Input]:
        if self.upload:
            return [
                Input(uploaded_path(matter, self.upload, index), label, f"upload:{label}")
                for index, label in enumerate(self.labels)
            ]
        paths = [os.fsdecode(unquote_to_bytes(path)) for path in self.paths]
        return [Input(Path(path), label, path) for path, label in zip(paths, self.labels, strict=True)]

    def options(self, matter: Matter) -> Options:
        return Options(self.custodian, DateOrder(self.dates) if self.dates else None, ZoneInfo(matter.time_zone))

    def check(self, matter: Matter) -> None:
        """Refuse, before anything is loaded, what only the person asking can put right."""
        if not self.labels:
            raise Refusal("Name at least one file or folder to load.")
        for given in self.inputs(matter):
            if not (os.path.isfile(given.path) or os.path.isdir(given.path)):  # noqa: PTH112, PTH113 - never raise
                raise Refusal(f"There is no file or folder at {given.label}.")
            if not self.upload and matter.folder.resolve().is_relative_to(given.path):
                raise Refusal(f"{given.label} holds the data folder, which cannot be loaded into itself.")
            if is_table(given):
                try:
                    check_table(given, self.options(matter))
                except UnreadableTable as error:
                    raise Refusal(storable(f"{given.label}: {error}")) from error
