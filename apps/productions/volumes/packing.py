"""The only ways by which a volume leaves. Each is audited first, and from then on its numbers are spent."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from django.utils import timezone
from pyroaring import BitMap

from apps.documents.core.disk import is_intact
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import User
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing
from apps.productions.checks.barred import barred
from apps.productions.checks.overriding import not_overridden
from apps.productions.core.findings import Finding
from apps.productions.core.loadfiles import MANIFEST, manifest_entries
from apps.productions.core.zipping import Altered, checked_blocks, zipped
from apps.productions.models import Volume
from apps.productions.privilege.claims import claims_in
from apps.productions.redaction.state import boxed_since
from apps.productions.volumes.changes import refuse_if_changed
from apps.productions.volumes.late_claims import refuse_late_carriers
from apps.productions.volumes.records import WRITTEN


def zip_of(volume: Volume, *, actor: User | None) -> Iterator[bytes]:
    """Refuses at once, or returns the stream. That breaks off rather than send a file that was altered."""
    _let_leave(volume, actor, "volume.downloaded")
    return zipped(volume.root, files_of(volume.root, volume.manifest_sha256), volume.name)


def open_file(volume: Volume, path: str, *, actor: User | None) -> BinaryIO:
    """One file that the manifest lists, such as "DATA/VOL001.dat". The caller closes it."""
    refuse_if_held(volume)
    files = files_of(volume.root, volume.manifest_sha256)
    sha256 = next((sha256 for sha256, listed in files if listed == path), None)
    if sha256 is None:
        raise Refusal(f"{volume} has no such file.")
    if not is_intact(volume.root / path, sha256):
        raise _altered(volume, path)
    _let_leave(volume, actor, "volume.downloaded", file=path)
    return (volume.root / path).open("rb")


def copy_out(volume: Volume, folder: Path, *, actor: User | None, progress: Progress = silent) -> Path:
    """Into a folder of its name inside `folder`, which appears only once it is whole."""
    target, partial = folder / volume.name, folder / f".{volume.name}.partial"
    if target.exists() and not is_intact(target / MANIFEST, volume.manifest_sha256):
        raise Refusal(f"{target} exists, and is not this volume. Move it away, or choose another folder.")
    _let_leave(volume, actor, "volume.copied", progress)
    if target.exists():
        for sha256, path in files_of(volume.root, volume.manifest_sha256):
            if not is_intact(target / path, sha256):
                raise Refusal(f"{target} exists, but its {path} is missing or altered. Move it away.")
        return target
    try:
        shutil.rmtree(partial, ignore_errors=True)
        for done, (sha256, path) in enumerate(files_of(volume.root, volume.manifest_sha256)):
            progress("Copying", done)
            (partial / path).parent.mkdir(parents=True, exist_ok=True)
            with (partial / path).open("wb") as copy:
                copy.writelines(checked_blocks(volume.root, path, sha256))
        return partial.rename(target)
    except Altered as error:
        raise _altered(volume, str(error)) from error
    except OSError as error:
        raise Refusal(f"{volume} could not be copied to {folder}: {error.strerror}.") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def refuse_if_held(volume: Volume) -> None:
    """Raises a Conflict that says why the volume may not leave now."""
    if volume.blocked_by:
        raise Conflict(f"{volume} can no longer be downloaded: {volume.blocked_by}")
    if volume.state not in WRITTEN:
        raise Conflict(f"{volume} {'was discarded' if volume.state == Volume.State.DISCARDED else 'is not ready'}.")
    if volume.state == Volume.State.STAGED:
        refuse_if_changed(volume)
    elif secret := _claimed_since(volume):
        raise Conflict(
            f"{len(secret):,} of the documents in {volume} have been claimed as privileged since it was made. "
            "Claw them back, or correct the coding."
        )
    if not is_intact(volume.root / MANIFEST, volume.manifest_sha256):
        raise _altered(volume, MANIFEST)


def files_of(root: Path, manifest_sha256: str) -> Iterator[tuple[str, str]]:
    """The hash and path of each, the manifest last."""
    with (root / MANIFEST).open(encoding="utf-8") as lines:
        yield from manifest_entries(lines)
    yield manifest_sha256, MANIFEST


def _let_leave(volume: Volume, actor: User | None, event: str, watcher: Progress | None = None, **details: Any) -> None:
    volume.refresh_from_db()
    refuse_if_held(volume)
    if volume.state == Volume.State.FINAL:
        refuse_late_carriers(volume, actor=actor, watcher=watcher)
    with writing(volume.matter, actor) as write:
        volume.refresh_from_db()
        if volume.blocked_by or volume.state not in WRITTEN:
            refuse_if_held(volume)
        volume.left_at = volume.left_at or timezone.now()
        volume.save(update_fields=["left_at"])
        write.audit(event, volume=volume.name, state=volume.state, manifest=volume.manifest_sha256, **details)


def _claimed_since(volume: Volume) -> BitMap:
    matter, outgoing, claims = volume.matter, volume.outgoing, claims_in(volume.matter)
    unredacted = not_overridden(matter, [Finding("unredacted", outgoing.whole & claims.redact)], volume.subject)
    secret = claims.withhold | barred(matter) | boxed_since(matter, volume.audit_position)
    return (outgoing.disclosed & secret).union(*(each.documents for each in unredacted))


def _altered(volume: Volume, path: str) -> Conflict:
    return Conflict(f"{path} of {volume} is missing or was altered in the data folder. Restore it from a backup.")
