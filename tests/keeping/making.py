"""`python -m tests.keeping.making NAME` writes the fixtures NAME.archive.tar.xz and NAME.site.tar.xz.

Make a pair for each release. Never remake an older one: later versions must open it as it is.
"""

import lzma
import os
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

FIXTURES = Path(__file__).resolve().with_name("fixtures")


def make(name, folder):
    if made := [part for part in ("archive", "site") if (FIXTURES / f"{name}.{part}.tar.xz").exists()]:
        sys.exit(f"{name}.{made[0]}.tar.xz exists, and a release's fixtures are never remade. Give a new name.")
    import django

    for inherited in ("DATABASE_URL", "REDIS_URL", "REVIEWPLATFORM_URL"):
        os.environ.pop(inherited, None)
    os.environ |= {"REVIEWPLATFORM_DATA": str(folder / "data"), "DJANGO_SETTINGS_MODULE": "reviewplatform.settings"}
    django.setup()
    from django.conf import settings
    from django.db import connection
    from django.test.utils import setup_test_environment

    from apps.matters.commands import prepare_database
    from apps.matters.progress import silent
    from apps.workspace.keeping import contents
    from apps.workspace.keeping.archiving import archive_matter
    from tests.keeping.everything import Everything
    from tests.keeping.observing import observed, unknown_files

    setup_test_environment()
    prepare_database()
    with chdir(folder):  # Documents' sources are paths as given.
        matter = Everything(Path("evidence")).matter
    assert not (faults := observed(matter)["faults"]), faults
    assert not (unknown := unknown_files(settings.DATA_FOLDER)), f"Declare in contents.py: {unknown}"
    tables = archive_matter(matter, folder / "matter.tar", progress=silent)["tables"]
    if empty := [label for label, entry in tables.items() if not entry["rows"]]:
        sys.exit(f"These tables have no row. Give them one in everything.py: {', '.join(empty)}")
    (FIXTURES / f"{name}.archive.tar.xz").write_bytes(lzma.compress((folder / "matter.tar").read_bytes(), preset=9))

    connection.cursor().execute("VACUUM")
    connection.close()
    pack_folder(settings.DATA_FOLDER, FIXTURES / f"{name}.site.tar.xz", {*contents.TEMPORARY})


def pack_folder(data, target, left_out):
    def unowned(member):
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    with tarfile.open(target, "w:xz") as site:
        for path in [data / "database.sqlite3", *sorted((data / "matters").rglob("*"))]:
            inside = path.relative_to(data)
            if path.is_file() and path.suffix != ".lock" and not left_out & set(inside.parts):
                site.add(path, str(inside), filter=unowned)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        make(sys.argv[1], Path(scratch))
