"""What a load is counted in: each file or row, from where it is found to what becomes of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import Path

from apps.ingest.core.containers import File
from apps.ingest.core.dates import DateOrder
from apps.ingest.core.families import Family

# A batch is one transaction, for which reviewers' writes wait.
BATCH_ITEMS = 500
BATCH_BYTES = 2 << 20


@dataclass(frozen=True)
class Input:
    """A path named to `load`, or an uploaded file."""

    path: Path
    label: str  # The start of its documents' sources.
    origin: str  # The same whenever the same thing is loaded, however its path is spelt.


@dataclass(frozen=True)
class Options:
    custodian: str = ""
    date_order: DateOrder | None = None
    zone: tzinfo = UTC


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
