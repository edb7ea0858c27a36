"""Work is handed out in pieces of about equal cost: too large, and one extractor is left with all the scans."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from apps.ingest.core.aids import Aids
from apps.ingest.core.containers import File
from apps.ingest.core.families import Family, read_family
from apps.ingest.core.isolation import Watch
from apps.ingest.core.items import BATCH_ITEMS

PIECE_BYTES = 512 << 10
SMALL_BYTES = 16 << 10
_MAY_NEED_OCR = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*", b"BM", b"RIFF")
_OFFICE = (b"PK\3\4", b"\xd0\xcf\x11\xe0", b"{\\rtf")


@dataclass
class Piece:
    files: list[File]
    families: list[Family] = field(default_factory=list)  # Of the files that have been read so far.
    stays_here: bool = False  # Another worker was offered it, and died or could not reach its files.

    @property
    def done(self) -> bool:
        return len(self.families) == len(self.files)


def pieces_of(files: list[File]) -> list[Piece]:
    pieces: list[Piece] = []
    room = 0.0
    for file in files:
        if room <= 0:
            pieces.append(Piece([]))
            room = BATCH_ITEMS
        pieces[-1].files.append(file)
        room -= _cost(file)
    return pieces


def read_files(watch: Watch, files: list[File], aids: Aids, keep_heads: bool) -> Iterator[Family]:
    """What an extractor's child process runs."""
    aids = replace(aids, still_working=watch.still_working)
    for index in range(watch.start, len(files)):
        yield read_family(files[index], aids, keep_head=keep_heads, begin=partial(watch.begin, index))


def _cost(file: File) -> float:
    """A guess, in small messages."""
    if file.blob is None:
        return 1
    head, bulk = file.blob.head(), BATCH_ITEMS * file.blob.size / PIECE_BYTES
    if head.startswith(_MAY_NEED_OCR):
        return BATCH_ITEMS / 2 + bulk
    if head.startswith(_OFFICE):
        return BATCH_ITEMS / 16 + bulk
    return 1 if file.blob.size < SMALL_BYTES else bulk
