"""Original files, kept byte for byte.

Small ones are packed together, since an fsync for each message would cost more than reading it. A pack never
changes and is named by its SHA-256, so a load that is run again after a crash writes the same pack, not a second.
"""

import hashlib
import io
import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple, Protocol

from django.db import transaction
from django.db.models import Count, Exists, Max, Min, OuterRef, QuerySet

from apps.documents.bulk import insert_rows, rows_having
from apps.documents.core.disk import sync
from apps.documents.models import Copy, Document, Native, Page, document_key
from apps.matters.models import Matter
from apps.matters.progress import Progress

OWN_PACK_BYTES = 1 << 20


class Original(Protocol):
    @property
    def sha256(self) -> str: ...
    @property
    def size(self) -> int: ...
    def open(self) -> BinaryIO: ...


class Packed(NamedTuple):
    matter_id: int
    sha256: str
    pack: str
    offset: int
    size: int


class _Stored:
    def __init__(self, matter: Matter, native: Native) -> None:
        self.sha256, self.size = native.sha256, native.size
        self._matter, self._native = matter, native

    def open(self) -> BinaryIO:
        return _open(self._matter, self._native)


class NativeChanged(Exception):
    """A file's bytes are no longer those that were hashed."""


def pack_natives(matter: Matter, originals: Iterable[Original]) -> list[Packed]:
    """Make durable those that the matter lacks. One process a matter may do so at a time, outside any transaction."""
    new = {original.sha256: original for original in originals}
    for (sha256,) in rows_having(Native.objects.filter(matter=matter), "sha256", new):
        del new[sha256]
    small = [original for original in new.values() if original.size < OWN_PACK_BYTES]
    large = [[original] for original in new.values() if original.size >= OWN_PACK_BYTES]
    return [packed for group in (small, *large) if group for packed in _write_pack(matter, group)]


def record_natives(packed: Sequence[Packed]) -> None:
    insert_rows(Native, Packed._fields, packed)


def open_native(document: Document) -> BinaryIO | None:
    """A seekable file of the document's original bytes, which the caller closes. A table's row has none."""
    if document.size is None:
        return None
    return open_stored(document.matter, document.sha256)


def open_stored(matter: Matter, sha256: str) -> BinaryIO:
    try:
        return _open(matter, Native.objects.get(matter=matter, sha256=sha256))
    except FileNotFoundError:
        # Its pack may have been rewritten since it was looked up.
        return _open(matter, Native.objects.get(matter=matter, sha256=sha256))


def stored_bytes_or_path(matter: Matter, sha256: str) -> bytes | Path:
    """A native's bytes or, if it has a pack to itself, the path of that, which is only to be read."""
    native = Native.objects.get(matter=matter, sha256=sha256)
    if native.pack == native.sha256 and native.size >= OWN_PACK_BYTES:
        return _pack_path(matter, native.pack)
    with _open(matter, native) as file:
        return file.read()


def remove_unused_natives(matter: Matter, also_used: QuerySet[Any, Any], progress: Progress) -> None:
    """Take off the disk those that no document, copy or page refers to, nor `also_used`, a query for hashes.

    Only whoever may pack natives may call it. A pack that holds others too is written anew without them.
    """
    natives, documents = Native.objects.filter(matter=matter), Document.objects.of(matter).order_by()
    inside = {"document__gte": document_key(matter.pk, 0), "document__lt": document_key(matter.pk + 1, 0)}
    users = (documents, Copy.objects.filter(**inside), Page.objects.filter(**inside))
    unused = natives.values("sha256").difference(*(rows.values("sha256") for rows in users), also_used.order_by())
    doomed = defaultdict(list)
    for key, pack in natives.filter(sha256__in=unused).values_list("pk", "pack").iterator():
        doomed[pack].append(key)
    # A pack's rows are recorded together, so a short range of keys finds them.
    spans = list(natives.values_list("pack").annotate(Min("pk"), Max("pk"), Count("pk")))
    packs = {pack for pack, *_ in spans} - set(doomed)
    for done, (pack, first, last, count) in enumerate(span for span in spans if span[0] in doomed):
        progress("Removing files", done, len(doomed))
        rows = natives.filter(pk__range=(first, last), pack=pack)
        staying = list(rows.exclude(pk__in=doomed[pack]).order_by("offset")) if count > len(doomed[pack]) else []
        packed = _write_pack(matter, [_Stored(matter, native) for native in staying]) if staying else []
        with transaction.atomic():
            rows.delete()
            record_natives(packed)
        packs.update(native.pack for native in packed)
    # By what is on the disk, so that this also finishes what a crash interrupted.
    folder = matter.folder / "natives"
    for path in [*folder.glob("??/*"), *folder.glob("partial*")]:
        if path.name not in packs and path.is_file():
            path.unlink()


def native_faults(matter: Matter) -> Iterator[str]:
    natives = Native.objects.filter(matter=matter)
    copies = Copy.objects.filter(document__in=Document.objects.of(matter)).exclude(sha256="")
    for native in natives.order_by("pk").iterator():
        try:
            with _open(matter, native) as file:
                intact = hashlib.file_digest(file, "sha256").hexdigest() == native.sha256  # type: ignore[call-overload]
            fault = "" if intact else "was altered"
        except OSError as error:
            fault = f"cannot be read ({error.strerror})"
        if fault:
            yield f"Native {native.sha256} in pack {native.pack} {fault}."
    lacking = copies.exclude(Exists(natives.filter(sha256=OuterRef("sha256"))))
    for identifier, source in lacking.values_list("document__identifier", "source").iterator():
        yield f"Document {identifier} has no stored native for {source}."


def open_pack(matter: Matter, pack: str) -> BinaryIO:
    """The whole of it, for an archive. Raises FileNotFoundError if it is gone."""
    return _pack_path(matter, pack).open("rb")


def restore_pack(matter: Matter, pack: str, source: IO[bytes]) -> None:
    """From an archive, whose hashes have been checked."""
    (path := _pack_path(matter, pack)).parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(source, file, 1 << 20)
    sync(path)


def remove_natives(matter: Matter) -> None:
    """All of them, of a matter that is being deleted."""
    with suppress(FileNotFoundError):
        shutil.rmtree(matter.folder / "natives")


def _write_pack(matter: Matter, originals: Sequence[Original]) -> list[Packed]:
    partial = matter.folder / "natives" / "partial"
    partial.parent.mkdir(parents=True, exist_ok=True)
    digest, offsets = hashlib.sha256(), []
    with partial.open("wb") as file:
        for original in originals:
            offsets.append(file.tell())
            check = hashlib.sha256()
            with original.open() as source:
                while block := source.read(1 << 20):
                    digest.update(block)
                    check.update(block)
                    file.write(block)
            if check.hexdigest() != original.sha256:
                raise NativeChanged("A file changed while it was being loaded.")
        file.flush()
        os.fsync(file.fileno())
    path = _pack_path(matter, digest.hexdigest())
    path.parent.mkdir(exist_ok=True)
    partial.replace(path)
    for folder in path.parents[:3]:
        sync(folder)
    return [
        Packed(matter.pk, original.sha256, path.name, offset, original.size)
        for original, offset in zip(originals, offsets, strict=True)
    ]


def _pack_path(matter: Matter, pack: str) -> Path:
    return matter.folder / "natives" / pack[:2] / pack


def _open(matter: Matter, native: Native) -> BinaryIO:
    file = _pack_path(matter, native.pack).open("rb")
    if native.pack == native.sha256:
        return file
    with file:
        file.seek(native.offset)
        return io.BytesIO(file.read(native.size))
