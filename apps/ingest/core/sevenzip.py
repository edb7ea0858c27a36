"""7z archives. py7zr's own extraction pushes files at its caller, so each solid block is pulled from its decoder."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any

import py7zr
from py7zr.compressor import SevenZipDecompressor, SupportedMethods
from py7zr.exceptions import PasswordRequired, UnsupportedCompressionMethodError

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import Member, refuse
from apps.ingest.core.limits import Reason, Unreadable

# The decoder takes in a megabyte at every call, however little is asked for, and would hoard the rest.
DECODED_BYTES = 32 << 20


def members(blob: Blob, aids: Aids) -> Iterator[Member]:
    with blob.open() as stream:
        archive = _opened(stream, aids)
        with _failure_reported():
            starts = _starts(archive)
        passwords = list(aids.passwords)
        block, offset = None, 0
        for entry in archive.files:
            if entry.is_directory:
                continue
            path, size = entry.filename.replace("\\", "/"), entry.uncompressed
            if entry.emptystream:
                yield Member(path, 0, io.BytesIO)
                continue
            if block is None or block.folder is not entry.folder:
                block, offset = _Block(stream, starts[id(entry.folder)], entry, passwords, aids), 0
            if entry.is_symlink:
                yield Member(path, size, partial(refuse, Reason.NOT_A_FILE, "it is a link"))
            else:
                yield Member(path, size, partial(block.open, offset, entry))
            offset += size


def _opened(stream: IO[bytes], aids: Aids) -> Any:
    with _failure_reported(), suppress(PasswordRequired):
        return py7zr.SevenZipFile(stream)
    for password in aids.passwords:
        aids.still_working()
        stream.seek(0)
        with suppress(Exception):  # A wrong password gives noise, on which the parser can fail in any way.
            archive = py7zr.SevenZipFile(stream, password=password)
            if len(archive.files):
                return archive
    raise _locked(aids)


def _starts(archive: Any) -> dict[int, int]:
    """Where each block's packed bytes begin."""
    starts, index = {}, 0
    if streams := getattr(getattr(archive, "header", None), "main_streams", None):
        for folder in streams.unpackinfo.folders:
            starts[id(folder)] = archive.afterheader + streams.packinfo.packpos + streams.packinfo.packpositions[index]
            index += max(coder["numinstreams"] for coder in folder.coders)
    return starts


def _locked(aids: Aids) -> Unreadable:
    return Unreadable(Reason.ENCRYPTED, "none of the passwords opens it" if aids.passwords else "it needs a password")


@contextmanager
def _failure_reported() -> Iterator[None]:
    try:
        yield
    except (Unreadable, MemoryError):
        raise
    except UnsupportedCompressionMethodError as error:
        raise Unreadable(Reason.UNSUPPORTED, "its method of compression is not known; pack it as a zip file") from error
    except Exception as error:
        raise Unreadable(Reason.CORRUPT, f"the archive is damaged or cut short ({error})") from error


class _Block:
    """Files that were compressed as one, and so can be decoded only in order."""

    def __init__(self, stream: IO[bytes], start: int, first: Any, passwords: list[str], aids: Aids) -> None:
        self.folder = first.folder
        self._stream, self._start, self._first, self._passwords, self._aids = stream, start, first, passwords, aids
        self._decoder: Any = None
        self._decoded, self._position = io.BytesIO(), 0
        self._failure: Unreadable | None = None

    def open(self, offset: int, entry: Any) -> IO[bytes]:
        with self._failure_kept():
            if self._decoder is None:
                self._rewind(self._password() if SupportedMethods.needs_password(self.folder.coders) else None)
        while self._position < offset:
            self.read(offset - self._position)
        return io.BufferedReader(_Entry(self, entry.uncompressed, entry.crc32))

    def read(self, most: int) -> bytes:
        with self._failure_kept():
            return self._decode(most)

    @contextmanager
    def _failure_kept(self) -> Iterator[None]:
        """Nothing after a fault in a block can be decoded."""
        if self._failure:
            raise Unreadable(self._failure.reason, self._failure.detail)
        try:
            with _failure_reported():
                yield
        except Unreadable as error:
            self._failure = error
            raise

    def _decode(self, most: int) -> bytes:
        while not (data := self._decoded.read(min(most, DECODED_BYTES))):
            self._aids.still_working()
            before, left = self._stream.tell(), self.folder.get_unpack_size() - self._position
            decoded = self._decoder.decompress(self._stream, min(left, DECODED_BYTES))
            if not decoded and self._stream.tell() == before:
                raise EOFError("its data ends too soon")
            self._decoded = io.BytesIO(decoded)
        self._position += len(data)
        return data

    def _rewind(self, password: str | None) -> None:
        folder = self.folder
        self._decoder = SevenZipDecompressor(folder.coders, self._first.compressed, folder.unpacksizes, None, password)
        self._decoded, self._position = io.BytesIO(), 0
        self._stream.seek(self._start)

    def _password(self) -> str:
        """The one with which the first file decodes to its checksum."""
        for password in self._passwords:
            self._rewind(password)
            checksum = 0
            with suppress(Exception):
                while left := self._first.uncompressed - self._position:
                    checksum = zlib.crc32(self._decode(left), checksum)
                if self._first.crc32 in (None, checksum):
                    self._passwords.sort(key=lambda other: other != password)  # The next block tries it first.
                    return password
        raise _locked(self._aids)


class _Entry(io.RawIOBase):
    def __init__(self, block: _Block, size: int, checksum: int | None) -> None:
        self._block, self._left, self._expected, self._checksum = block, size, checksum, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._block.read(min(len(buffer), self._left)) if self._left else b""
        self._left -= len(data)
        self._checksum = zlib.crc32(data, self._checksum)
        if not self._left and self._expected not in (None, self._checksum):
            raise Unreadable(Reason.CORRUPT, "the archive is damaged (a checksum is wrong)")
        buffer[: len(data)] = data
        return len(data)
