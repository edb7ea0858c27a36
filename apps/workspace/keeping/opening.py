"""Opening an archive of this version or of any earlier one.

An earlier one's rows go into a scratch SQLite database that has just the migrations which its manifest names. The later
migrations then run on it as they would on a site, and the rows are read back. Archives need none of their own.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.db import DataError, IntegrityError, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.utils import ConnectionHandler

from apps.matters.errors import Refusal
from apps.matters.progress import Progress
from apps.workspace.core import archive_file
from apps.workspace.core.archive_file import BadArchive, checked_manifest, members, table_of, writing_archive
from apps.workspace.keeping import contents, tables
from apps.workspace.keeping.contents import Table, label_of
from apps.workspace.keeping.people import people_in
from apps.workspace.keeping.tables import Database, Row

SCRATCH = "scratch"


@dataclass
class Opened:
    path: Path
    rows_path: Path  # The same, unless its rows had to be brought up to date.
    manifest: dict[str, Any]
    progress: Progress

    def files(self) -> Iterator[tuple[str, IO[bytes]]]:
        for name, file in self._members(self.path, "Restoring files"):
            if name.startswith("files/"):
                yield name.removeprefix("files/"), file

    def batches(self, known: list[Table]) -> Iterator[tuple[Table, list[Row]]]:
        """Each table's come after those of the tables that it refers to."""
        by_label, counts = {label_of(each): each for each in known}, dict.fromkeys(self.manifest["tables"], 0)
        for label, parts in groupby(self._members(self.rows_path, "Restoring rows"), lambda each: table_of(each[0])):
            for batch in tables.batches(by_label[label], (file for _, file in parts)) if label else ():
                counts[label] += len(batch)
                yield by_label[str(label)], batch
        for label, entry in self.manifest["tables"].items():
            if counts[label] != entry["rows"]:
                raise BadArchive(f"is damaged: {label} has {counts[label]:,} rows of {entry['rows']:,}.")

    def tables_in(self, registry: Any) -> list[Table]:
        return (contents.site_tables if self.manifest["holds"] == "site" else contents.matter_tables)(registry)

    def _members(self, path: Path, stage: str) -> Iterator[tuple[str, IO[bytes]]]:
        size = path.stat().st_size
        return members(path, lambda done: self.progress(stage, done, size))


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except BadArchive as error:
        raise Refusal(f"{path.name} {error}") from error
    except OSError as error:
        raise Refusal(f"{path.name} was not restored: {error.strerror or error}.") from error


@contextmanager
def refusing_nonsense() -> Iterator[None]:
    """For content that matches its hashes, and so was written wrongly or edited."""
    try:
        yield
    except (LookupError, ValueError, TypeError, AttributeError, OverflowError, DataError, IntegrityError) as error:
        said = (str(error).splitlines() or [""])[0][:200]
        raise BadArchive(f"holds what this site cannot take ({type(error).__name__}: {said}).") from error


def check_archive(path: Path, scratch: Path, progress: Progress) -> dict[str, Any]:
    size = path.stat().st_size
    manifest = checked_manifest(path, scratch, lambda done: progress("Checking", done, size))
    with refusing_nonsense():
        if manifest["holds"] not in ("matter", "site"):
            raise ValueError(manifest["holds"])
        loader = MigrationLoader(None)
        if newer := _applied(manifest) - set(loader.disk_migrations):
            raise BadArchive(f"was made by a newer reviewplatform ({'.'.join(min(newer))[:99]}). Upgrade this site.")
    return manifest


def open_archive(path: Path, scratch: Path, progress: Progress) -> Opened:
    """`scratch` is a folder that the caller removes afterwards."""
    opened = Opened(path, path, check_archive(path, scratch, progress), progress)
    with refusing_nonsense():
        if set(MigrationLoader(None).graph.nodes) - _applied(opened.manifest):
            opened = _upgraded(opened, scratch)
        _check_columns(opened, opened.tables_in(apps))
    return opened


def _applied(manifest: dict[str, Any]) -> set[tuple[str, str]]:
    return {(app, name) for app, name in manifest["migrations"]}


def _check_columns(opened: Opened, known: list[Table]) -> None:
    ours = {label_of(each): set(tables.columns_of(each)) for each in known}
    theirs = {label: set(entry["columns"]) for label, entry in opened.manifest["tables"].items()}
    if odd := sorted(label for label in {*ours, *theirs} if ours.get(label) != theirs.get(label)):
        raise BadArchive(f"does not fit the migrations that it names: its table {odd[0][:99]} differs.")


def _upgraded(old: Opened, scratch: Path) -> Opened:
    old.progress("Upgrading an older archive", 0)
    with _scratch_database(scratch / "older") as database:
        executor = MigrationExecutor(database)
        nodes = executor.loader.graph.nodes
        wanted = sorted(_applied(old.manifest) & set(nodes))
        steps = dict.fromkeys(step for each in wanted for step in executor.loader.graph.forwards_plan(each))
        registry = executor.migrate(wanted, plan=[(nodes[step], False) for step in steps]).apps
        # Which tables an older version left out is for its manifest to say.
        known = [registry.get_model(label) for label in old.manifest["tables"]]
        _check_columns(old, known)
        with transaction.atomic(SCRATCH):
            for person in old.manifest.get("people", ()):
                registry.get_model("matters.User")._base_manager.using(SCRATCH).create(**person)
            for table, batch in old.batches(known):
                _insert(database, table, batch)

        executor = MigrationExecutor(database)
        registry = executor.migrate(executor.loader.graph.leaf_nodes()).apps
        manifest = dict[str, Any](old.manifest, migrations=tables.applied_migrations(database), tables={})
        if "people" in manifest:
            manifest["people"] = people_in(database, {person["id"] for person in manifest["people"]})
        path = scratch / f"format-{archive_file.VERSION}.tar"
        with path.open("wb") as file, writing_archive(file, scratch) as archive:
            for table in old.tables_in(registry):
                rows = tables.read_rows(database, table._base_manager.all())
                manifest["tables"][label_of(table)] = tables.write_table(archive, table, rows)
            archive.finish(manifest)
    return Opened(old.path, path, manifest, old.progress)


@contextmanager
def _scratch_database(folder: Path) -> Iterator[Database]:
    folder.mkdir()
    options = {"init_command": "PRAGMA synchronous=OFF"}
    terms = {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "rows.sqlite3", "OPTIONS": options}
    with closing(ConnectionHandler({"default": {}, SCRATCH: terms})[SCRATCH]) as database:
        connections[SCRATCH] = database
        try:
            yield database
        finally:
            del connections[SCRATCH]
    shutil.rmtree(folder)


def _insert(database: Database, table: Table, batch: list[Row]) -> None:
    names = list(map(database.ops.quote_name, [table._meta.db_table, *tables.stored_columns(table)]))
    statement = f"INSERT INTO {names[0]} ({', '.join(names[1:])}) VALUES ({', '.join(['%s'] * len(names[1:]))})"
    with database.cursor() as cursor:
        cursor.executemany(statement, tables.stored_values(table, batch, "sqlite"))
