"""Uploaded files, kept on disk until they are loaded.

Each file or folder that was chosen is stored by number: its name is only a label. Below a folder, paths are kept.
"""

import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile

from apps.documents.core.disk import durable_file
from apps.matters.models import Matter


def new_upload(matter: Matter) -> str:
    """Make an empty upload, and return its name."""
    upload = uuid.uuid4().hex
    upload_folder(matter, upload).mkdir(parents=True)
    return upload


def keep_upload(matter: Matter, files: Sequence[UploadedFile]) -> str:
    """Make the files durable, and return the upload's name."""
    upload = new_upload(matter)
    try:
        for index, file in enumerate(files):
            with durable_file(uploaded_path(matter, upload, index)) as kept:
                kept.writelines(file.chunks(1 << 20))
    except BaseException:
        remove_upload(matter, upload)
        raise
    return upload


def uploaded_path(matter: Matter, upload: str, index: int) -> Path:
    """A folder lies one level down, under its own name, since that may be the custodian's."""
    path = upload_folder(matter, upload) / str(index)
    return next(path.iterdir(), path) if path.is_dir() else path


def remove_upload(matter: Matter, upload: str) -> None:
    if upload:
        shutil.rmtree(upload_folder(matter, upload), ignore_errors=True)


def upload_folder(matter: Matter, upload: str) -> Path:
    return matter.folder / "uploads" / upload
