"""What a load is counted in: each file or row, from where it is found to what becomes of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from pathlib import Path

from apps.ingest.core.containers import File
from apps.ingest.core.dates import DateOrder
from apps.ingest.core.families import Family
from apps.ingest.core.loadfiles.produced import Produced

# A batch is one transaction, for which reviewers' writes wait.
BATCH_ITEMS = 500
BATCH_BYTES = 2 << 20


@dataclass(frozen=True)
class Input:
    """A path named to `load`, or an uploaded file."""

    path: Path
    label: str  # The start of its documents' sources.
    origin: str  # The same whenever the same thing is loaded, however its path is spelt.
    load_files: tuple[str, ...] = ()  # Of a folder or zip file that is loaded as a production.
    images: tuple["Input", ...] = ()  # Of a table: the OPT and LFP files that were named with it.
    parts: tuple["Input", ...] = ()  # Of a production whose folders were uploaded side by side.
    alone: bool = False  # It was uploaded, so what lies beside it is nothing of its own.
    fence: Path | None = None  # No file is taken from outside this folder.
    closed: Path | None = None  # Nor from inside this one, the data folder, should its volume hold that.


@dataclass(frozen=True)
class Options:
    custodian: str = ""
    date_order: DateOrder | None = None
    zone: tzinfo = UTC
    columns: Mapping[str, str] = field(default_factory=dict)
    no_header: bool = False
    overlay: bool = False


@dataclass(slots=True)
class Item:
    source: str
    custodian: str = ""
    place: str = ""  # With its custodian and hash, what it is known by when loaded again. A row's id serves instead.
    sha256: str = ""
    size: int = 0
    file: File | None = None
    family: Family | None = None  # A row has it from the start, and a file once it is extracted.
    rejection: str = ""
    warning: str = ""
    position: int = 0
    further_custodians: Sequence[str] = ()  # A row can name several.
    key: bytes | None = None  # The writer's digest of place, custodian and hash.
    produced: Produced | None = None  # Of a production's row.


def batches_of(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Numbers the items too. The same items always fall into the same batches."""
    batch, size = [], 0
    for position, item in enumerate(items):
        item.position = position
        batch.append(item)
        size += item.size
        if len(batch) >= BATCH_ITEMS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
