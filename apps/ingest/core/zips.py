"""The members of a zip file that the standard library cannot open: encrypted ones, and Windows's Deflate64."""

import lzma
import zipfile
import zlib
from typing import IO, Any

import inflate64
import pyzipper
from pyzipper.zipfile_aes import AESZipExtFile

from apps.ingest.core.aids import Aids
from apps.ingest.core.containers import ZIP_DEFLATE64, ZIP_ENCRYPTED
from apps.ingest.core.limits import Reason, Unreadable

# The older cipher is slow, so progress is reported this often.
BLOCK_BYTES = 1 << 20


class _Inflater:
    def __init__(self) -> None:
        self._inflater = inflate64.Inflater()
        self.decompress = self._inflater.inflate

    @property
    def eof(self) -> bool:
        return bool(self._inflater.eof)


class _Stream(AESZipExtFile):
    def get_decompressor(self, compress_type: int) -> Any:
        return _Inflater() if compress_type == ZIP_DEFLATE64 else super().get_decompressor(compress_type)

    def read(self, size: int = -1) -> bytes:
        try:
            return super().read(size)
        except pyzipper.BadZipFile as error:
            raise zipfile.BadZipFile(error) from error


class _Archive(pyzipper.AESZipFile):
    zipextfile_cls = _Stream


class Opener:
    def __init__(self, stream: IO[bytes], aids: Aids) -> None:
        self._stream, self._aids = stream, aids
        self._archive: _Archive | None = None
        self._proven = b""
        # The format does not say how a password is encoded, and programs differ.
        spellings = (word.encode(code, "replace") for word in aids.passwords for code in ("utf-8", "cp1252", "cp437"))
        self._passwords = list(dict.fromkeys(filter(None, spellings)))

    def open(self, index: int) -> IO[bytes]:
        try:
            archive = self._archive = self._archive or _Archive(self._stream)
            info = archive.infolist()[index]
            return archive.open(info, pwd=self._password(archive, info) if info.flag_bits & ZIP_ENCRYPTED else None)
        except pyzipper.BadZipFile as error:
            raise zipfile.BadZipFile(error) from error

    def _password(self, archive: _Archive, info: Any) -> bytes:
        """The older cipher lets one wrong password in 256 pass its first check, so only the checksum is proof."""
        for password in sorted(self._passwords, key=lambda password: password != self._proven):
            self._aids.still_working()
            try:
                with archive.open(info, pwd=password) as stream:
                    if password == self._proven and info.file_size > BLOCK_BYTES:
                        return password
                    while stream.read(BLOCK_BYTES):
                        self._aids.still_working()
            except NotImplementedError:
                raise
            except (RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, ValueError):
                continue
            self._proven = password
            return password
        detail = "none of the passwords opens it" if self._passwords else "it needs a password"
        raise Unreadable(Reason.ENCRYPTED, detail)
