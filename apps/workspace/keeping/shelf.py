"""The site's folder of archives: those that the pages have made, and those put there to be restored."""

import os
import re
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse, Http404

from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import ACTIVE
from apps.matters.models import User
from apps.workspace.keeping.contents import ARCHIVES
from apps.workspace.models import Operation

NAME = re.compile(r"\w[\w .()+-]{0,199}")


class Shelved(NamedTuple):
    name: str
    size: int
    changed_at: datetime


def folder() -> Path:
    (path := settings.DATA_FOLDER / ARCHIVES).mkdir(exist_ok=True)
    return path


def listed() -> list[Shelved]:
    found = [(path.name, path.stat()) for path in folder().iterdir() if NAME.fullmatch(path.name) and path.is_file()]
    files = [Shelved(name, stat.st_size, datetime.fromtimestamp(stat.st_mtime, UTC)) for name, stat in found]
    return sorted(files, key=lambda each: each.changed_at, reverse=True)


def path_of(name: str) -> Path:
    if not _is_there(name):
        raise Refusal(f"There is no archive named {name[:200]!r} on the server.")
    return folder() / name


def path_or_404(name: str) -> Path:
    if not _is_there(name):
        raise Http404
    return folder() / name


def add(upload: UploadedFile) -> str:
    if not NAME.fullmatch(name := upload.name or "") or len(name.encode()) > 200:
        raise Refusal("Give the file a short name of letters, digits, dots and hyphens.")
    try:
        with tempfile.NamedTemporaryFile(dir=folder(), prefix=".upload") as draft:
            shutil.copyfileobj(upload, draft)
            draft.flush()
            os.link(draft.name, folder() / name)
    except FileExistsError:
        raise Conflict(f"The server has an archive named {name!r} already.") from None
    except OSError as error:
        raise Refusal(f"{name} was not stored: {error.strerror}.") from error
    return name


def download(name: str, *, actor: User) -> FileResponse:
    path_or_404(name)
    _record(Operation.Kind.DOWNLOAD, name, actor)
    return FileResponse((folder() / name).open("rb"), as_attachment=True, content_type="application/x-tar")


def remove(name: str, *, actor: User) -> None:
    path_or_404(name)
    if Operation.objects.filter(file=name, state__in=ACTIVE).exists():
        raise Conflict(f"{name} is in use. Remove it when that has ended.")
    _record(Operation.Kind.REMOVE, name, actor)
    (folder() / name).unlink(missing_ok=True)


def _is_there(name: str) -> bool:
    return bool(NAME.fullmatch(name)) and os.path.isfile(folder() / name)  # noqa: PTH113


def _record(kind: str, name: str, actor: User) -> None:
    Operation(kind=kind, file=name, actor=actor.username).finish({})
