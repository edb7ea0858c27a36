"""Writing a matter, or the whole site, to one file as it stood at one moment."""

import fcntl
import glob
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.utils import timezone

from apps.documents.core.disk import sync
from apps.matters.core.rounding import counted
from apps.matters.errors import Refusal
from apps.matters.joining import refuse_another_folder
from apps.matters.models import Counters, Matter, User
from apps.matters.progress import Progress
from apps.matters.readings import append_waiting
from apps.matters.writes import writing
from apps.workspace.core.archive_file import ArchiveWriter, BadArchive, members, writing_archive
from apps.workspace.keeping import contents
from apps.workspace.keeping.contents import Table, label_of, references
from apps.workspace.keeping.files import FileGone, MatterFiles, refuse_if_any_gone
from apps.workspace.keeping.people import people_in
from apps.workspace.keeping.tables import Database, Row, applied_migrations, fetch, read_rows, snapshot, write_table

Manifest = dict[str, Any]
Filler = Callable[[ArchiveWriter, IO[bytes]], Manifest]

ATTEMPTS = 3


def archive_matter(
    matter: Matter, path: Path, *, replace: bool = False, actor: User | None = None, progress: Progress
) -> Manifest:
    if replace and _key_in(path):
        raise Refusal(f"{path} is a backup of a whole site, which an archive does not replace. Choose another name.")
    append_waiting(matter)
    manifest = _write(path, replace, lambda archive, listing: _add_matter(archive, listing, matter, progress))
    with writing(matter, actor) as write:
        write.audit("matter.archived", file=path.name, audit_position=manifest["matter"]["audit"])
    return manifest


def back_up(path: Path, *, replace: bool = False, progress: Progress) -> Manifest:
    """A scheduled run may lack the site's variables, and must not then put an empty site in a good backup's place."""
    refuse_another_folder()
    if is_empty_site() and has_matter_folders():
        raise Refusal(
            f"{settings.DATA_FOLDER} has matters, and the database is empty. Set DATABASE_URL as the site does."
        )
    if replace and (key := _key_in(path)) and (key != settings.SECRET_KEY.encode() or is_empty_site()):
        raise Refusal(
            f"{path} was left as it is: the site in {settings.DATA_FOLDER} is empty, or not the one that it backs up. "
            "Set REVIEWPLATFORM_DATA as the site does, or choose another name."
        )
    return _write(path, replace, lambda archive, listing: _add_site(archive, listing, progress))


def is_empty_site() -> bool:
    return not (User.objects.exists() or Matter._base_manager.exists())


def has_matter_folders() -> bool:
    return any((settings.DATA_FOLDER / "matters").glob("*"))


def figures_of(counters: tuple[Any, ...]) -> dict[str, Any]:
    return dict(zip(("documents", "decisions", "audit", "audit_hash"), counters, strict=True))


def in_words(figures: dict[str, Any]) -> str:
    return " and ".join(counted(figures[f"{noun}s"], noun) for noun in ("document", "decision"))


def counters_of(matter: Matter) -> Any:
    return Counters.objects.filter(pk=matter.pk).values_list("documents", "ledger", "audit", "audit_hash")


def _key_in(path: Path) -> bytes | None:
    """The secret key of the site that it is a backup of, if it is one."""
    with suppress(BadArchive, OSError):
        for name, file in islice(members(path), 2) if path.is_file() else ():
            if name == f"files/{contents.SECRET_KEY}":
                return file.read(4096)
    return None


def _is_the_sites_own(path: Path) -> bool:
    place = path.resolve()
    if not place.is_relative_to(settings.DATA_FOLDER):
        return False
    top = place.relative_to(settings.DATA_FOLDER).parts[0].removesuffix("-wal").removesuffix("-shm")
    return top != contents.ARCHIVES and top in (*contents.SITE_CARRIED, *contents.SITE_LEFT)


def _write(path: Path, replace: bool, fill: Filler) -> Manifest:
    """The file appears whole or not at all."""
    try:
        if path.exists() and not path.is_file():
            raise Refusal(f"{path} is not a file. Give the name of the file to write.")
        if _is_the_sites_own(path):
            raise Refusal(f"{path} is among the site's own files. Choose a place outside them.")
        if path.exists() and path.stat().st_size and not replace:
            raise Refusal(f"{path} exists already. Choose another name, or give --replace.")
        if not path.parent.is_dir():
            raise Refusal(f"{path} was not written: there is no folder {path.parent}.")
        _remove_abandoned_drafts(path)
        for _ in range(ATTEMPTS):
            try:
                return _attempt(path, fill)
            except FileGone as gone:
                missed = gone
    except OSError as error:
        raise Refusal(f"{path} was not written: {error.strerror or error}.") from error
    raise Refusal(f"{path} was not written: {missed} is missing. Let running jobs end, and run `verify`.")


def _remove_abandoned_drafts(path: Path) -> None:
    """Those of killed runs, each as large as a backup. One that is being written is locked."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*.partial"):
        with suppress(OSError), draft.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            draft.unlink()


def _attempt(path: Path, fill: Filler) -> Manifest:
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as file, tempfile.TemporaryFile(dir=path.parent) as listing:
            with suppress(OSError):  # A backup's disk need not have locks.
                fcntl.flock(file, fcntl.LOCK_EX)
            with writing_archive(file, path.parent) as archive:
                manifest = fill(archive, listing)
                refuse_if_any_gone(listing)
                archive.finish(manifest)
            file.flush()
            os.fsync(descriptor)
            Path(draft).replace(path)
        sync(path.parent)
    finally:
        Path(draft).unlink(missing_ok=True)
    return manifest


def _add_matter(archive: ArchiveWriter, listing: IO[bytes], matter: Matter, progress: Progress) -> Manifest:
    files, people = MatterFiles(archive, matter, "files/", contents.FOLDERS), set[int]()
    files.before(listing)
    with snapshot() as database:
        manifest = _heading("matter", database)
        if not (counters := list(fetch(database, counters_of(matter)))):
            raise Refusal(f"{matter.slug} has been deleted.")
        manifest["matter"] = {"slug": matter.slug, "name": matter.name, **figures_of(counters[0])}
        files.copy(database, progress)
        for table in contents.matter_tables():
            rows = _alone(table, read_rows(database, contents.rows_of(table, matter.pk)), matter, people)
            manifest["tables"][label_of(table)] = write_table(archive, table, _counted(table, rows, progress))
        manifest["people"] = people_in(database, people)
    return manifest


def _add_site(archive: ArchiveWriter, listing: IO[bytes], progress: Progress) -> Manifest:
    folders = (*contents.FOLDERS, *contents.BACKED_UP)
    archive.add_bytes(f"files/{contents.SECRET_KEY}", settings.SECRET_KEY.encode())
    for path in sorted((settings.DATA_FOLDER / contents.WAITING).glob("*.json")):
        with suppress(FileNotFoundError):  # It has reached the log, and so the snapshot.
            archive.add_bytes(f"files/{contents.WAITING}/{path.name}", path.read_bytes())
    files = {m.pk: MatterFiles(archive, m, f"files/matters/{m.uuid.hex}/", folders) for m in Matter.objects.all()}
    for each in files.values():
        each.before(listing)
    with snapshot() as database:
        manifest = _heading("site", database)
        present = dict(fetch(database, Matter.objects.values_list("pk", "slug")))
        if late := set(present) - set(files):
            raise FileGone(f"the new matter {present[late.pop()]}")
        manifest["matters"] = sorted(present.values())
        for key in present:
            files[key].copy(database, progress)
        for table in contents.site_tables():
            rows = read_rows(database, table._base_manager.all())
            manifest["tables"][label_of(table)] = write_table(archive, table, _counted(table, rows, progress))
    return manifest


def _heading(holds: str, database: Database) -> Manifest:
    return {
        "holds": holds,
        "made_at": timezone.now().isoformat(),
        "migrations": applied_migrations(database),
        "tables": {},
    }


def _alone(table: Table, rows: Iterable[Row], matter: Matter, people: set[int]) -> Iterator[Row]:
    """Notes whom the rows refer to, and cuts their ties to other matters, such as the one that a seed came from."""
    users = [field.attname for field in references(table) if field.related_model is User]
    matters = [field.attname for field in references(table) if field.related_model is Matter and field.null]
    for row in rows:
        for name in users:
            people.add(row[name])
        for name in matters:
            row[name] = matter.pk if row[name] == matter.pk else None
        yield row


def _counted(table: Table, rows: Iterable[Row], progress: Progress) -> Iterator[Row]:
    for done, row in enumerate(rows, 1):
        if done % 5000 == 0:
            progress(f"Writing {table._meta.verbose_name} rows", done)
        yield row
