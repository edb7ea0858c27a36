"""Where a matter's packs of natives lie: in its folder, or in the site's bucket. Packs are reached through `natives`.

With a bucket, new packs go there, and a reader looks in the folder first. So a site works while its packs are moved.
"""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO

from django.conf import settings

from apps.documents.core.disk import sync
from apps.matters.errors import Refusal, Unavailable
from apps.matters.models import Matter

if TYPE_CHECKING:
    from apps.documents.core.bucket import Bucket

BLOCK = 1 << 20
FETCHED_SECONDS = 6 * 3600


def site_bucket() -> "Bucket | None":
    return _bucket(os.getpid(), **settings.BUCKET) if settings.BUCKET else None


@cache
def _bucket(process: int, **details: str) -> "Bucket":
    """One for each process, since a forked one must not share its parent's connections."""
    from apps.documents.core.bucket import Bucket

    return Bucket(**details)


class Packs:
    def __init__(self, matter: Matter) -> None:
        self.folder, self.bucket = matter.folder / "natives", site_bucket()
        self.partial = self.folder / "partial"  # Where a new pack is put together.
        self._keys = f"{matter.uuid}/natives"
        self._note = self.folder / "bucket"  # Tells a process that lacks the setting where the packs are.
        self._fetched = self.folder / "fetched"

    def keep_partial(self, pack: str) -> None:
        """Returns once it is durable."""
        if self.bucket:
            self._upload(self.bucket, pack, self.partial)
            self.partial.unlink()
        else:
            self._settle(self.partial, pack)

    def open(self, pack: str) -> BinaryIO:
        try:
            return self._path(pack).open("rb")
        except FileNotFoundError:
            if self.bucket:
                return self.bucket.open(self._key(pack))
            self._refuse_without_bucket()
            raise

    def read(self, pack: str, offset: int, size: int) -> bytes:
        if self.bucket and not self._path(pack).exists():
            return self.bucket.read(self._key(pack), offset, size)
        with self.open(pack) as file:
            file.seek(offset)
            return file.read(size)

    def path_to_read(self, pack: str) -> Path:
        """Named as the pack is, and in the data folder, so that a helper on another machine can read it too."""
        if not self.bucket:
            if not self._path(pack).exists():
                self._refuse_without_bucket()
            return self._path(pack)
        try:
            os.utime(path := self._fetched / pack)
        except FileNotFoundError:
            with self.open(pack) as source:
                self._copy(pack, source, path)
        return path

    def forget_fetched(self) -> None:
        for path in self._fetched.glob("*"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - FETCHED_SECONDS:
                    path.unlink()

    def remove_all_but(self, packs: Collection[str]) -> None:
        """By what is stored, so that this also finishes what a crash interrupted."""
        for pattern in ("??/*", "partial*", "fetched/" + "?" * 64):
            for path in self.folder.glob(pattern):
                if path.name not in packs and path.is_file():
                    path.unlink(missing_ok=True)
        self._remove_from_bucket(packs)

    def remove_all(self) -> None:
        if self._note.exists():  # A restore that failed before it stored any must not wait for the bucket.
            self._remove_from_bucket(())
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    def any_in_bucket(self) -> bool:
        return bool(self.bucket and next(self.bucket.keys(self._keys), None))

    def move_to_bucket(self, pack: str) -> bool:
        """Says whether it had to. The file goes only once the bucket has given the same bytes back."""
        assert self.bucket
        if not (path := self._path(pack)).exists():
            return False
        self._upload(self.bucket, pack, path)
        with self.bucket.open(self._key(pack)) as stored:
            _check(pack, stored)
        path.unlink()
        return True

    def move_to_folder(self, pack: str) -> bool:
        assert self.bucket
        if self._path(pack).exists():
            with self._path(pack).open("rb") as file:
                _check(pack, file)  # The bucket's copy is about to go.
            return False
        with self.bucket.open(self._key(pack)) as source:
            self._copy(pack, source, self.partial)
        self._settle(self.partial, pack)
        return True

    def leave_bucket(self) -> None:
        self._remove_from_bucket(())
        self._note.unlink(missing_ok=True)

    def _upload(self, bucket: "Bucket", pack: str, path: Path) -> None:
        if not self._note.exists():
            self._note.write_text(bucket.url)
            for each in (self._note, *self._note.parents[:2]):
                sync(each)
        with path.open("rb") as file:
            bucket.put(self._key(pack), file)

    def _settle(self, draft: Path, pack: str) -> None:
        sync(draft)
        (path := self._path(pack)).parent.mkdir(exist_ok=True)
        draft.replace(path)
        for folder in path.parents[:3]:
            sync(folder)

    def _copy(self, pack: str, source: IO[bytes], path: Path) -> None:
        self._fetched.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=self._fetched, prefix="partial")
        try:
            with os.fdopen(descriptor, "w+b") as file:
                shutil.copyfileobj(source, file, BLOCK)
                file.seek(0)
                _check(pack, file)
                os.fsync(file.fileno())
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)

    def _remove_from_bucket(self, staying: Collection[str]) -> None:
        if not self.bucket:
            self._refuse_without_bucket()
            return
        for key in list(self.bucket.keys(self._keys)):
            if key.rpartition("/")[2] not in staying:
                self.bucket.delete(key)

    def _refuse_without_bucket(self) -> None:
        if self._note.exists():
            raise Unavailable(
                "This matter's original files are in a bucket, and REVIEWPLATFORM_S3_URL is not set on this machine. "
                "Tell your admin."
            )

    def _path(self, pack: str) -> Path:
        return self.folder / pack[:2] / pack

    def _key(self, pack: str) -> str:
        return f"{self._keys}/{pack[:2]}/{pack}"


def _check(pack: str, file: IO[bytes]) -> None:
    if hashlib.file_digest(file, "sha256").hexdigest() != pack:  # type: ignore[call-overload]
        raise Refusal(f"The pack of natives {pack} was altered. `verify` says more.")
