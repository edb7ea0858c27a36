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
    (FIXTURES / f"{name}.archive.tar.xz").write_bytes(lzma.compress((folder / "matter.tar").read_bytes(), preset=9))

    connection.cursor().execute("VACUUM")
    connection.close()
    left = {*contents.TEMPORARY}
    with tarfile.open(FIXTURES / f"{name}.site.tar.xz", "w:xz") as site:
        for top in ("database.sqlite3", "matters"):
            for path in [settings.DATA_FOLDER / top, *sorted((settings.DATA_FOLDER / top).rglob("*"))]:
                inside = path.relative_to(settings.DATA_FOLDER)
                if path.is_file() and path.suffix != ".lock" and not left & set(inside.parts):
                    site.add(path, str(inside), filter=lambda each: each.replace(uid=0, gid=0, uname="", gname=""))
    if empty := [label for label, entry in tables.items() if not entry["rows"]]:
        sys.exit(f"These tables have no row. Give them one in everything.py: {', '.join(empty)}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        make(sys.argv[1], Path(scratch))
