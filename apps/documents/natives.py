"""Original files, kept byte for byte.

Small ones are packed together, since an fsync for each message would cost more than reading it. A pack never
changes and is named by its SHA-256, so a load that is run again after a crash writes the same pack, not a second.
Packs lie in the matter's folder or in a bucket, and no code but this module's needs to know which.
"""

import hashlib
import io
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple, Protocol

from django.db import transaction
from django.db.models import Count, Exists, Max, Min, OuterRef, QuerySet

from apps.documents.bulk import insert_rows, rows_having
from apps.documents.models import Copy, Document, Native, Page, document_key
from apps.documents.packs import BLOCK, Packs
from apps.matters.errors import Refusal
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
    """A native's bytes or, if it is large, the path of a file that holds it alone, which is only to be read."""
    native = Native.objects.get(matter=matter, sha256=sha256)
    if _is_large(native):
        return Packs(matter).path_to_read(native.pack)
    try:
        return Packs(matter).read(native.pack, native.offset, native.size)
    except FileNotFoundError:
        with open_stored(matter, sha256) as file:
            return file.read()


def open_here(matter: Matter, sha256: str) -> BinaryIO:
    """In memory or a real file, as another process needs for its input."""
    held = stored_bytes_or_path(matter, sha256)
    return held.open("rb") if isinstance(held, Path) else io.BytesIO(held)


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
    Packs(matter).remove_all_but(packs)


def native_faults(matter: Matter) -> Iterator[str]:
    """A bucket that is away is no fault of the natives: that raises Unavailable."""
    natives, packs = Native.objects.filter(matter=matter), Packs(matter)
    copies = Copy.objects.filter(document__in=Document.objects.of(matter)).exclude(sha256="")
    # A pack's rows are recorded together and in its order, so each pack is read once, straight through.
    for pack, group in groupby(natives.order_by("pk").iterator(), attrgetter("pack")):
        inside = list(group)
        try:
            with packs.open(pack) as file:
                faults = [(native, "was altered") for native in inside if not _is_intact(file, native)]
        except OSError as error:
            faults = [(native, f"cannot be read ({error.strerror})") for native in inside]
        yield from (f"Native {native.sha256} in pack {pack} {fault}." for native, fault in faults)
    lacking = copies.exclude(Exists(natives.filter(sha256=OuterRef("sha256"))))
    for identifier, source in lacking.values_list("document__identifier", "source").iterator():
        yield f"Document {identifier} has no stored native for {source}."


def open_pack(matter: Matter, pack: str) -> BinaryIO:
    """The whole of it, for an archive. Raises FileNotFoundError if it is gone."""
    return Packs(matter).open(pack)


def restore_pack(matter: Matter, pack: str, source: IO[bytes]) -> None:
    """From an archive, whose hashes have been checked."""
    (packs := Packs(matter)).folder.mkdir(parents=True, exist_ok=True)
    with packs.partial.open("wb") as file:
        shutil.copyfileobj(source, file, BLOCK)
    packs.keep_partial(pack)


def refuse_if_in_bucket(matter: Matter) -> None:
    """Before a backup is restored. Two sites that shared a matter's packs would remove each other's."""
    if Packs(matter).any_in_bucket():
        raise Refusal("The bucket has natives of these matters already. Name an empty folder in REVIEWPLATFORM_S3_URL.")


def remove_natives(matter: Matter) -> None:
    """All of them, of a matter that is being deleted."""
    Packs(matter).remove_all()


def move_natives(matter: Matter, *, to_bucket: bool, progress: Progress) -> int:
    """Returns how many packs it moved. Only whoever may pack natives may call it. It is safe to run again."""
    if not (packs := Packs(matter)).bucket:
        raise Refusal("Set REVIEWPLATFORM_S3_URL first, on every machine.")
    names = list(Native.objects.filter(matter=matter).values_list("pack", flat=True).distinct().order_by("pack"))
    moved = 0
    for done, pack in enumerate(names):
        progress(f"Moving the natives of {matter.slug}", done, len(names))
        try:
            moved += packs.move_to_bucket(pack) if to_bucket else packs.move_to_folder(pack)
        except FileNotFoundError:
            raise Refusal(f"The pack of natives {pack} is missing. `verify {matter.slug}` says more.") from None
    if not to_bucket:
        packs.leave_bucket()
    return moved


def forget_fetched_natives(matter: Matter) -> None:
    """The copies that `stored_bytes_or_path` took from the bucket, once nothing has asked for them in hours."""
    if (matter.folder / "natives" / "fetched").exists():
        Packs(matter).forget_fetched()


def _write_pack(matter: Matter, originals: Sequence[Original]) -> list[Packed]:
    (packs := Packs(matter)).folder.mkdir(parents=True, exist_ok=True)
    digest, offsets = hashlib.sha256(), []
    with packs.partial.open("wb") as file:
        for original in originals:
            offsets.append(file.tell())
            check = hashlib.sha256()
            with original.open() as source:
                while block := source.read(BLOCK):
                    digest.update(block)
                    check.update(block)
                    file.write(block)
            if check.hexdigest() != original.sha256:
                raise NativeChanged("A file changed while it was being loaded.")
    packs.keep_partial(pack := digest.hexdigest())
    return [
        Packed(matter.pk, original.sha256, pack, offset, original.size)
        for original, offset in zip(originals, offsets, strict=True)
    ]


def _is_large(native: Native) -> bool:
    return native.pack == native.sha256 and native.size >= OWN_PACK_BYTES


def _is_intact(pack: BinaryIO, native: Native) -> bool:
    pack.seek(native.offset)
    if native.pack == native.sha256:
        return hashlib.file_digest(pack, "sha256").hexdigest() == native.sha256  # type: ignore[call-overload]
    return hashlib.sha256(pack.read(native.size)).hexdigest() == native.sha256


def _open(matter: Matter, native: Native) -> BinaryIO:
    if _is_large(native):
        return Packs(matter).open(native.pack)
    return io.BytesIO(Packs(matter).read(native.pack, native.offset, native.size))
