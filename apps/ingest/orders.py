"""What a load was asked to do, as its job keeps it."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes
from zoneinfo import ZoneInfo

from django.conf import settings

from apps.documents.core.content import storable
from apps.ingest.core.dates import DateOrder
from apps.ingest.core.items import Input, Options
from apps.ingest.core.loadfiles.columns import absent
from apps.ingest.core.loadfiles.finding import arranged
from apps.ingest.core.rows import check_table, is_table
from apps.ingest.core.tables import UnreadableTable
from apps.ingest.server_folders import load_root, under_root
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
    within_custodian: bool = False  # Only one custodian's own copies are duplicates.
    dates: str = ""
    load_files: list[str] = field(default_factory=list)  # Inside a folder or zip file, which they make a production.
    columns: dict[str, str] = field(default_factory=dict)  # A table's fields by column, where the names do not say.
    no_header: bool = False
    overlay: bool = False
    from_root: bool = False  # It was asked for from afar, so its paths must stay under the server's load folder.
    with_passwords: bool = False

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
        fence = load_root() if self.from_root else None
        return arranged(self._given(matter), self.load_files, fence, uploaded=bool(self.upload))

    def _given(self, matter: Matter) -> list[Input]:
        if self.upload:
            return [
                Input(uploaded_path(matter, self.upload, index), label, f"upload:{label}")
                for index, label in enumerate(self.labels)
            ]
        paths = [os.fsdecode(unquote_to_bytes(path)) for path in self.paths]
        closed = settings.DATA_FOLDER.resolve()
        return [Input(Path(path), label, path, closed=closed) for path, label in zip(paths, self.labels, strict=True)]

    def place_of(self, source: str) -> str:
        """What the load knew a file by, from the source that it gave the file. Its inputs may be gone."""
        paths = [os.fsdecode(unquote_to_bytes(path)) for path in self.paths]
        origins = dict(zip(self.labels, paths or [f"upload:{label}" for label in self.labels], strict=True))
        label = max((label for label in origins if f"{source}/".startswith(f"{label}/")), key=len, default="")
        return origins.get(label, "") + source.removeprefix(label)

    def options(self, matter: Matter) -> Options:
        dates, zone = DateOrder(self.dates) if self.dates else None, ZoneInfo(matter.time_zone)
        return Options(self.custodian, dates, zone, self.columns, self.no_header, self.overlay)

    def check(self, matter: Matter) -> None:
        """Refuse, before anything is loaded, what only the person asking can put right."""
        self.check_paths(matter)
        columns = []
        for given in self.inputs(matter):
            if is_table(given):
                try:
                    columns += check_table(given, self.options(matter))
                except UnreadableTable as error:
                    raise Refusal(storable(f"{given.label}: {error}")) from error
            elif self.overlay:
                raise Refusal(f"An overlay is a table or a load file, which {given.label} is not.")
        if unknown := absent(self.columns, columns):
            raise Refusal(
                storable(f"No table has a column {unknown[0]!r}. Their columns: {', '.join(columns)[:1000]}.")
            )

    def check_paths(self, matter: Matter) -> None:
        if not self.labels:
            raise Refusal("Name at least one file or folder to load.")
        for given in self._given(matter):
            # Asked again when the job starts, since a link may have been put in its place meanwhile.
            if self.from_root:
                under_root(given.path)
            if not (os.path.isfile(given.path) or os.path.isdir(given.path)):  # noqa: PTH112, PTH113 - never raise
                raise Refusal(f"There is no file or folder at {given.label}.")
            if not self.upload and matter.folder.resolve().is_relative_to(given.path):
                raise Refusal(f"{given.label} holds the data folder, which cannot be loaded into itself.")
