"""The way back from a backup: the whole site, with every key as it was, into an empty one."""

import tempfile
from pathlib import Path
from typing import IO
from uuid import UUID

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction

from apps.documents.builders import build_derived
from apps.documents.core.disk import sync
from apps.documents.natives import refuse_if_in_bucket
from apps.matters import keys
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.workspace.core.archive_file import BadArchive
from apps.workspace.keeping import contents
from apps.workspace.keeping.archiving import has_matter_folders, is_empty_site
from apps.workspace.keeping.contents import label_of
from apps.workspace.keeping.deleting import remove_files
from apps.workspace.keeping.files import put_back, sync_folders, write_durably
from apps.workspace.keeping.opening import Opened, refusing_nonsense
from apps.workspace.keeping.rekeying import check_file_names, make_room
from apps.workspace.keeping.restoring import insert, refresh_statistics


def restore_site(opened: Opened) -> list[Matter]:
    if not is_empty_site():
        raise Refusal(f"{opened.path.name} is a backup of a whole site, and needs an empty database and data folder.")
    if has_matter_folders():  # They may be another site's, whose secret key this would replace.
        raise Refusal(f"{settings.DATA_FOLDER} has the files of matters already. Restore into a new data folder.")
    begun: dict[UUID, Matter] = {}
    with tempfile.TemporaryDirectory(dir=settings.DATA_FOLDER) as folder:
        try:
            with refusing_nonsense():
                for name, file in opened.files():
                    _put_back(name, file, begun, Path(folder))
                sync_folders(settings.DATA_FOLDER / "matters")
                # Before the rows commit, or a crash would leave second factors under a key that cannot open them.
                (Path(folder) / contents.SECRET_KEY).replace(settings.DATA_FOLDER / contents.SECRET_KEY)
                sync(settings.DATA_FOLDER)
                _restore_rows(opened)
        except BaseException:
            for matter in begun.values():
                remove_files(matter)
            raise
        for path in [path for path in Path(folder).rglob("*") if path.is_file()]:
            place = settings.DATA_FOLDER / path.relative_to(folder)
            place.parent.mkdir(exist_ok=True)
            path.replace(place)
    matters = list(Matter.objects.all())
    for matter in matters:
        build_derived(matter, opened.progress, "restore")
    return matters


def _put_back(name: str, file: IO[bytes], begun: dict[UUID, Matter], aside: Path) -> None:
    top, _, rest = name.partition("/")
    if top not in contents.SITE_CARRIED:
        raise BadArchive(f"holds {name[:200]!r}, which is no file of a site's.")
    if top != "matters":
        write_durably(aside / name, file)
        return
    folder, _, rest = rest.partition("/")
    if (uuid := UUID(folder)) not in begun:
        matter = Matter(uuid=uuid)
        refuse_if_in_bucket(matter)
        begun[uuid] = matter
    put_back(begun[uuid], rest, file, (*contents.CARRIED, *contents.BACKED_UP))


def _restore_rows(opened: Opened) -> None:
    tables, entries = opened.tables_in(apps), opened.manifest["tables"]
    make_room(tables, entries)
    keys.start_afresh()  # The site that was backed up may live on, and go on counting.
    with transaction.atomic():
        for table in reversed(tables):
            table._base_manager.all().delete()  # Such as the first admin's link, if the empty site was started.
        if connection.vendor == "postgresql":
            connection.cursor().execute("SET CONSTRAINTS ALL IMMEDIATE")  # Or it would keep a check for every row.
        for table, batch in opened.batches(tables):
            check_file_names(table, batch)
            insert(table, batch)
        for table in filter(keys.is_counted, tables):
            keys.count_on_from(table, entries[label_of(table)].get("last", 0))
    refresh_statistics(tables, opened.manifest)
