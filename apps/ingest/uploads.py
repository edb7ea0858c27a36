"""Uploaded files, kept on disk until they are loaded. They are stored by number: their names are only labels."""

import os
import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile

from apps.matters.models import Matter


def keep_upload(matter: Matter, files: Sequence[UploadedFile]) -> str:
    """Make the files durable, and return the upload's name."""
    upload = uuid.uuid4().hex
    _folder(matter, upload).mkdir(parents=True)
    try:
        for index, file in enumerate(files):
            with uploaded_path(matter, upload, index).open("wb") as kept:
                kept.writelines(file.chunks(1 << 20))
                kept.flush()
                os.fsync(kept.fileno())
    except BaseException:
        remove_upload(matter, upload)
        raise
    return upload


def uploaded_path(matter: Matter, upload: str, index: int) -> Path:
    return _folder(matter, upload) / str(index)


def remove_upload(matter: Matter, upload: str) -> None:
    shutil.rmtree(_folder(matter, upload), ignore_errors=True)


def _folder(matter: Matter, upload: str) -> Path:
    return matter.folder / "uploads" / upload
