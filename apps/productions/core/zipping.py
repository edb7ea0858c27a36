"""A zip that is sent while it is made."""

import hashlib
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

BLOCK = 1 << 20
DEFLATED = (".txt", ".dat", ".opt", ".sha256")  # The rest is compressed already.


class Altered(Exception):
    """A file is not what its manifest says."""


class _Pipe:
    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: bytes) -> int:
        self.waiting += data
        return len(data)

    def flush(self) -> None: ...
    def close(self) -> None: ...

    def taken(self) -> bytes:
        data, self.waiting = bytes(self.waiting), bytearray()
        return data


def zipped(root: Path, files: Iterable[tuple[str, str]], name: str) -> Iterator[bytes]:
    """`files` has the SHA-256 and path of each under `root`, and no other is sent. They go in the folder `name`."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for sha256, path in files:
            entry = zipfile.ZipInfo.from_file(root / path, f"{name}/{path}", strict_timestamps=False)
            entry.external_attr = 0o100644 << 16
            entry.compress_type = zipfile.ZIP_DEFLATED if path.endswith(DEFLATED) else zipfile.ZIP_STORED
            with archive.open(entry, "w") as member:
                for block in checked_blocks(root, path, sha256):
                    member.write(block)
                    if len(pipe.waiting) >= BLOCK:
                        yield pipe.taken()
    yield pipe.taken()


def checked_blocks(root: Path, path: str, sha256: str) -> Iterator[bytes]:
    """A file's bytes. The last block is held back until the hash is known to be right."""
    digest, held = hashlib.sha256(), b""
    with (root / path).open("rb") as file:
        while block := file.read(BLOCK):
            digest.update(block)
            yield held
            held = block
    if digest.hexdigest() != sha256:
        raise Altered(path)
    yield held
