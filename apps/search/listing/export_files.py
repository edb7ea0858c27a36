"""Where long exports wait to be downloaded. They hold clients' data, so they do not stay."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from apps.matters.models import Matter

KEPT_SECONDS = 24 * 3600


def export_folder(matter: Matter) -> Path:
    return matter.folder / "exports"


def remove_exports(matter: Matter) -> None:
    shutil.rmtree(export_folder(matter), ignore_errors=True)


def remove_old_exports() -> None:
    for path in settings.DATA_FOLDER.glob("matters/*/exports/*"):
        with suppress(FileNotFoundError):  # Every worker sweeps.
            if time.time() - path.stat().st_mtime > KEPT_SECONDS:
                path.unlink()
