"""Files that only hold other files. To add a kind, list it in `CONTAINERS`."""

import bz2
import gzip
import lzma
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from apps.ingest.core import calendars, mbox, slack
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import MEMORY_BYTES, Blob
from apps.ingest.core.limits import MEMBER_BYTES, OUT_OF_MEMORY, Allowance, OverExpanded, Reason, Unreadable

DAMAGE = (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
COMPRESSIONS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
# Office documents are zip files too, but each is one document.
OFFICE_FOLDERS = ("word/", "xl/", "ppt/", "visio/", "fixeddoc")
OPENDOCUMENT = (b"application/vnd.oasis.opendocument", b"application/vnd.sun.xml")
OFFICE_PART = re.compile(rb"\0(?:word|xl|ppt)/")
IWORK_PART = "index/document.iwa"
SPLIT_NAME = re.compile(r"\.(z\d\d|(zip|7z|tar|tgz|gz)\.\d{3})$", re.IGNORECASE)
TAR_MARKS = (b"ustar\0", b"ustar ")
ZIP_ENCRYPTED, ZIP_UTF8 = 1, 1 << 11
ZIP_DEFLATE64 = 9


@dataclass(slots=True)
class Member:
    path: str
    size: int  # As the container declares it; 0 if it does not.
    open: Callable[[], IO[bytes]]  # Good only until the next member is taken.


class File(NamedTuple):
    path: str
    blob: Blob | None
    exception: str = ""
    inline: bool = False  # An image that a message's body shows, or that Outlook hides.


class Container(NamedTuple):
    matches: Callable[[Blob], bool]
    members: Callable[[Blob, str, Aids], Iterator[Member]]
    archive: bool = False  # Unlike a mailbox, it is quick to list, and its folders may name custodians.


def container_of(blob: Blob) -> Container | None:
    return next((container for container in CONTAINERS if container.matches(blob)), None)


def members_of(container: Container, blob: Blob, name: str, allowance: Allowance, aids: Aids) -> Iterator[Member]:
    with _damage_reported():
        for member in container.members(blob, name, aids):
            allowance.spend(MEMBER_BYTES + member.size)
            yield member


def unpack(container: Container, blob: Blob, name: str, allowance: Allowance, aids: Aids) -> Iterator[File]:
    """Each member, readable or not. Raises `Unreadable` if the container itself is, perhaps after some members."""
    for member in members_of(container, blob, name, allowance, aids):
        yield take(member, allowance, aids)


def take(member: Member, allowance: Allowance, aids: Aids, begin: Callable[[], None] | None = None) -> File:
    """`begin` is called first, and may raise `Unreadable` in the member's stead."""
    try:
        (begin or aids.still_working)()
        return File(member.path, _spool(member, allowance, aids))
    except OverExpanded:
        raise
    except Unreadable as error:
        return File(member.path, None, str(error))


def decompressed(stream: IO[bytes]) -> Any:
    """`stream`, through gzip, bzip2 or xz if it starts as one of them."""
    head = stream.read(10)
    stream.seek(0)
    return next((opener(stream) for magic, opener in COMPRESSIONS.items() if head.startswith(magic)), stream)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise Unreadable(Reason.UNSUPPORTED, f"the archive cannot be unpacked ({error})") from error
    except Unreadable:
        raise
    except MemoryError:
        raise Unreadable(OUT_OF_MEMORY.reason, OUT_OF_MEMORY.detail) from None
    except Exception as error:  # A parser can fail on hostile input in any way at all.
        raise Unreadable(Reason.CORRUPT, f"the archive is damaged or cut short ({error})") from error


def _blocks(member: Member) -> Iterator[bytes]:
    with _damage_reported(), member.open() as stream:
        while block := stream.read(MEMORY_BYTES):
            yield block


def _spool(member: Member, allowance: Allowance, aids: Aids) -> Blob:
    """A member is never written under its own name, so no name can reach outside the scratch folder."""
    blocks = _blocks(member)
    block = next(blocks, b"")
    if len(block) < MEMORY_BYTES:
        allowance.spend(max(0, len(block) - member.size))
        return Blob.of(block)
    # Writing is outside `_damage_reported`: a full disk must stop the load, not pass for a damaged archive.
    with tempfile.NamedTemporaryFile(dir=aids.scratch, delete=False) as file:
        paid = member.size
        while block:
            file.write(block)
            aids.still_working()
            allowance.spend(max(0, file.tell() - paid))
            paid = max(paid, file.tell())
            block = next(blocks, b"")
        return Blob(file.tell(), Path(file.name), temporary=True)


def refuse(reason: Reason, detail: str) -> IO[bytes]:
    raise Unreadable(reason, detail)


def _is_zip(blob: Blob) -> bool:
    head = blob.head()
    self_extracting = head.startswith(b"MZ")
    if not (self_extracting or head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08PK"))):
        return False
    if head.startswith(b"mimetype", 30) and head.startswith(OPENDOCUMENT, 38):
        return False
    if head.startswith(b"[Content_Types].xml", 30) and b"_rels/.rels" in head and OFFICE_PART.search(head):
        return False  # As Office writes them, they are known without reading their directory.
    try:
        with blob.open() as stream, zipfile.ZipFile(stream) as archive:
            names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
            if "mimetype" in names and "content.xml" in names:
                with archive.open(names["mimetype"]) as media_type:
                    return not media_type.read(64).startswith(OPENDOCUMENT)
            if IWORK_PART in names:
                return False
            return not ("_rels/.rels" in names and any(name.startswith(OFFICE_FOLDERS) for name in names))
    except (*DAMAGE, RuntimeError):
        # Unpacking it, or reading it as a document, will report the damage.
        first_parts = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"mimetype")
        return not self_extracting and not head.startswith(first_parts, 30)


def is_split_part(name: str, blob: Blob) -> bool:
    """Only its name shows it, since a part starts anywhere. The last of a zip's parts is a .zip, and counts them."""
    if not name.lower().endswith(".zip"):
        return bool(SPLIT_NAME.search(name))
    with blob.open() as stream:
        stream.seek(max(0, blob.size - 1024))
        _, found, end = stream.read().rpartition(b"PK\x05\x06")
    return bool(found) and end[:2] not in (b"\0\0", b"\xff\xff")


def zip_path(info: zipfile.ZipInfo) -> str:
    path = info.filename
    if not info.flag_bits & ZIP_UTF8 and not path.isascii():
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so.
            path = path.encode("cp437").decode()
    return path.replace("\\", "/")


def _zip_members(blob: Blob, name: str, aids: Aids) -> Iterator[Member]:
    with blob.open() as stream, zipfile.ZipFile(stream) as archive:
        opener = None
        for index, info in enumerate(archive.infolist()):
            if (path := zip_path(info)).endswith("/"):
                continue
            if info.flag_bits & ZIP_ENCRYPTED or info.compress_type == ZIP_DEFLATE64:
                from apps.ingest.core.zips import Opener

                opener = opener or Opener(stream, aids)
                yield Member(path, info.file_size, partial(opener.open, index))
            else:
                yield Member(path, info.file_size, partial(archive.open, info))


def _is_7z(blob: Blob) -> bool:
    return blob.head().startswith(b"7z\xbc\xaf\x27\x1c")


def _7z_members(blob: Blob, name: str, aids: Aids) -> Iterator[Member]:
    from apps.ingest.core.sevenzip import members

    return members(blob, aids)


def _is_tar(blob: Blob) -> bool:
    if not is_compressed(blob):
        return blob.head().startswith(TAR_MARKS, 257)
    try:
        with blob.open() as stream:
            return decompressed(stream).read(tarfile.BLOCKSIZE).startswith(TAR_MARKS, 257)
    except DAMAGE:
        return False


def _tar_members(blob: Blob, name: str, aids: Aids) -> Iterator[Member]:
    with blob.open() as raw, decompressed(raw) as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header it has read.
            if info.isfile():
                yield Member(info.name, info.size, partial(archive.extractfile, info))  # type: ignore[arg-type]
            elif not info.isdir():
                what = f"a link to {info.linkname}" if info.linkname else "a device or pipe"
                yield Member(info.name, 0, partial(refuse, Reason.NOT_A_FILE, f"it is {what}"))
        # tarfile takes a damaged or missing header for the end. A whole archive has only zeros from here on.
        stopped_short = stream.tell() < archive.offset + tarfile.BLOCKSIZE
        if stopped_short or stream.read(1 << 20).strip(b"\0"):
            raise tarfile.ReadError("a header cannot be read")


def is_compressed(blob: Blob) -> bool:
    return blob.head().startswith(tuple(COMPRESSIONS))


def _compressed_member(blob: Blob, name: str, aids: Aids) -> Iterator[Member]:
    with blob.open() as stream:
        yield Member(PurePosixPath(name).stem, 0, partial(decompressed, stream))


def _mailbox_members(kind: str, blob: Blob, name: str, aids: Aids) -> Iterator[Member]:
    from apps.ingest.core.mailboxes import MEMBERS

    return MEMBERS[kind](blob, aids)


CONTAINERS = (
    Container(lambda blob: blob.head().startswith(b"!BDN"), partial(_mailbox_members, "outlook")),
    Container(mbox.is_mbox, partial(_mailbox_members, "mbox")),
    Container(calendars.has_several_items, partial(_mailbox_members, "calendar")),
    Container(_is_zip, slack.with_names(_zip_members), archive=True),
    Container(_is_7z, slack.with_names(_7z_members), archive=True),
    Container(_is_tar, slack.with_names(_tar_members), archive=True),
    Container(is_compressed, _compressed_member, archive=True),
)
