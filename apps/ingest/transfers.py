"""Uploads that arrive a piece at a time, and go on from where a dropped connection left them."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import orjson
from django.db import transaction
from django.db.models import QuerySet
from django.template.defaultfilters import filesizeformat

from apps.documents.bulk import insert_rows
from apps.documents.core.content import storable
from apps.ingest.models import Upload, UploadFile
from apps.ingest.uploads import new_upload, remove_upload, upload_folder
from apps.matters.access import Access
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, User

MAX_FILES = 100_000
MAX_BYTES = 500 << 30
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 2000
MAX_FOLDERS_DEEP = 100


def begin_upload(matter: Matter, files: Sequence[Mapping[str, Any]], *, actor: User) -> Upload:
    """Each file has `path`, `size` and perhaps `modified`. If all have that, the same files resume their upload."""
    size = sum(file["size"] for file in files)
    if len(files) > MAX_FILES:
        raise Refusal(f"An upload holds up to {MAX_FILES:,} files. Put more than that in a zip file.")
    if size > MAX_BYTES:
        raise Refusal(f"An upload holds up to {MAX_BYTES >> 30} GB. Send these in several.")
    paths = [storable(file["path"]) for file in files]
    labels, places = _places(paths)
    stamps = [(path, file["size"], file.get("modified")) for path, file in zip(paths, files, strict=True)]
    signature = hashlib.sha256(orjson.dumps(stamps)).hexdigest() if all(stamp[2] for stamp in stamps) else ""
    if signature and (earlier := matter.uploads.filter(signature=signature, created_by=actor).first()):
        return earlier
    matter.folder.mkdir(parents=True, exist_ok=True)
    if size > (free := shutil.disk_usage(matter.folder).free):
        raise Refusal(f"These files take {filesizeformat(size)}, and the server has {filesizeformat(free)} free.")
    with transaction.atomic():
        upload = Upload.objects.create(
            name=new_upload(matter), matter=matter, created_by=actor, labels=labels, size=size, signature=signature
        )
        rows = [(upload.pk, at, paths[at], places[at], file["size"]) for at, file in enumerate(files)]
        insert_rows(UploadFile, ("upload_id", "index", "path", "place", "size"), rows)
    return upload


def uploads_of(access: Access) -> QuerySet[Upload]:
    """Each admin sees only their own."""
    return access.matter.uploads.filter(created_by=access.user)


def upload_named(access: Access, name: str) -> Upload | None:
    """None if no name is given."""
    if name and not (upload := uploads_of(access).filter(name=name).first()):
        raise Refusal("That upload is no longer here: it was loaded, discarded or swept away.")
    return upload if name else None


def received(file: UploadFile) -> int:
    try:
        return _path(file).stat().st_size
    except FileNotFoundError:
        return 0


def receive_piece(file: UploadFile, offset: int, stream: IO[bytes], length: int) -> int:
    """Append a piece, and return how much of the file has come. What arrives of a piece that is cut off counts."""
    if offset + length > file.size:
        raise Refusal(f"{file.path} was said to have {file.size:,} bytes, and this piece goes beyond that.")
    path = _path(file)
    try:
        os.utime(upload_folder(file.upload.matter, file.upload.name))  # The sweep goes by this.
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as kept:
            start = _take_turn(kept, file)
            if start != offset:
                raise Conflict(f"{start:,} bytes of {file.path} have come, so its next piece starts there.")
            while length and (block := stream.read(min(length, 1 << 20))):
                length -= kept.write(block)
            kept.flush()
            os.fsync(kept.fileno())
            return kept.tell()
    except OSError as error:
        raise Refusal(f"{file.path} could not be stored: {error.strerror or error}.") from error


def complete_upload(upload: Upload) -> None:
    """Refuses if a file is not whole. Empty files need no piece, and are made here."""
    for file in upload.files.all():
        if (size := received(file)) < file.size:
            raise Conflict(f"Only {size:,} of the {file.size:,} bytes of {file.path} have come.")
        if not file.size:
            _path(file).parent.mkdir(parents=True, exist_ok=True)
            _path(file).touch()


def hand_over(upload: str) -> None:
    """In the transaction that makes the job which takes the files. They can no longer be added to or discarded."""
    Upload.objects.filter(name=upload).delete()


def discard_upload(upload: Upload) -> None:
    if Upload.objects.filter(pk=upload.pk).delete()[0]:
        remove_upload(upload.matter, upload.name)


def _take_turn(kept: IO[bytes], file: UploadFile) -> int:
    try:
        fcntl.flock(kept, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Conflict(f"Another piece of {file.path} is still arriving.") from None
    return kept.seek(0, os.SEEK_END)


def _path(file: UploadFile) -> Path:
    return upload_folder(file.upload.matter, file.upload.name) / file.place


def _places(paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """The names of the files and folders at the top, and where each file is to be kept."""
    tops: dict[str, int] = {}
    places, files, folders = [], set[str](), set[str]()
    for path in paths:
        names = path.split("/")
        if not {"", ".", ".."}.isdisjoint(names):
            raise Refusal(f"{path!r} is not a path below the folder that was chosen.")
        too_long = len(names) > 1 and any(len(name.encode()) > MAX_NAME_BYTES for name in names)
        if too_long or len(names) > MAX_FOLDERS_DEEP or len(path.encode()) > MAX_PATH_BYTES:
            raise Refusal(f"The path {path[:200]} is too long to keep. Put its folder in a zip file.")
        if path in files:
            raise Refusal(f"{path} was chosen twice. Upload the folders that hold the two.")
        files.add(path)
        folders.update("/".join(names[:depth]) for depth in range(1, len(names)))
        top = tops.setdefault(names[0], len(tops))
        places.append(f"{top}/{path}" if names[1:] else str(top))
    if both := files & folders:
        raise Refusal(f"{min(both)} is named both as a file and as a folder.")
    return list(tops), places
