import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.db import connection
from rest_framework.test import APIClient

from apps.coding import migrations as coding_migrations
from apps.coding.fields import create_field
from apps.matters.accounts import create_user, issue_token
from apps.matters.matters import matter_named
from apps.matters.members import set_role
from apps.matters.models import Matter, Role, User
from apps.matters.progress import silent
from apps.modeling.rounds import run_round
from apps.validation.models import Recheck
from apps.workspace.keeping import contents, restoring, tables
from apps.workspace.verifying import matter_faults
from benchmarks.site import CHECKOUT, Site
from tests.desk import Desk
from tests.keeping.observing import observed, unknown_files
from tests.keeping.samples import ARCHIVES, SITES, all_files, all_rows, files_in, packed, with_manifest, with_rows


@pytest.fixture
def other_site():
    """Empty, and on the kind of database that these tests are not running on."""
    server = os.environ.get("TEST_DATABASE_URL", "") if connection.vendor == "sqlite" else ""
    if connection.vendor == "sqlite" and not server:
        pytest.skip("Moving a matter to PostgreSQL needs TEST_DATABASE_URL.")
    with Site(environment={"DATABASE_URL": server, "REDIS_URL": ""}) as site:
        yield site


def test_a_matter_with_everything_goes_to_the_other_database_and_comes_back(run, other_site, loaded, tmp_path, data):
    neighbour = loaded("neighbour")
    run("restore", ARCHIVES[-1])
    matter = matter_named("acme")
    review, trusted = matter.reviews.first(), User.objects.get(username="trusted")
    assert not trusted.has_usable_password() and not User.objects.filter(is_superuser=True).exists()
    desk = Desk(APIClient(headers={"Authorization": f"Token {issue_token(trusted)}"}), review)
    for identifier in desk.next(2):
        desk.decide(identifier, False)
    desk.post("release/")
    newest = create_field(matter, name="Added here", kind="text", actor=None)
    run_round(review)
    before = observed(matter, "trusted")
    assert before["faults"] == [] and len(before["next"]) == 8 and before["saved In scope"]
    assert before["fields"][-1] == [newest.pk, "Added here"] and not unknown_files(data)

    run("archive", "acme", there := tmp_path / "there.tar")
    assert not [name for name in files_in(there) if "User" in name or "Token" in name]
    command = [sys.executable, "-m", "tests.keeping.observing", there, back := tmp_path / "back.tar"]
    environment = other_site.environment | {"DJANGO_SETTINGS_MODULE": "reviewplatform.settings"}
    done = subprocess.run(command, env=environment, cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    stay = json.loads(done.stdout)
    assert stay["vendor"] != connection.vendor and stay["seen"] == before
    assert "reviewer.moved (in the archive, reviewer) is a new account" in stay["said"]
    assert "trusted was matched" in stay["said"]

    with pytest.raises(CommandError, match="is here already, as 'acme'"):
        run("restore", back)
    rows = {table: contents.rows_of(table, matter.pk).count() for table in contents.matter_tables()}
    run("delete", "acme", "--confirm", "acme")
    assert {path.name for path in data.glob("matters/*")} == {neighbour.uuid.hex}
    assert not any(contents.rows_of(table, matter.pk).exists() for table in rows)
    said = run("restore", back, "--slug", "acme", "--same", "trusted")
    matter = matter_named("acme")
    assert "reviewer (in the archive, reviewer.moved) is the same account" in said
    assert observed(matter, "trusted") == before and observed(neighbour)["faults"] == []
    assert all(contents.rows_of(table, matter.pk).count() >= count for table, count in rows.items())
    for recheck in Recheck.objects.filter(of__startswith="reviewer:"):
        assert matter.memberships.filter(user=recheck.of.partition(":")[2]).exists()

    # The seals still hold each decision to its author, whose key has changed three times.
    decision = matter.decisions.filter(author__username="admin").earliest("position")
    matter.decisions.filter(pk=decision.pk).update(author=trusted)
    assert any(f"Decision {decision.position} was altered" in fault for fault in matter_faults(matter, silent))


@pytest.mark.parametrize("archive", ARCHIVES[:-1] or [None], ids=str)
def test_an_older_archive_is_migrated_on_its_way_in(run, loaded, archive, tmp_path, settings, monkeypatch):
    """Until there is an older one, the past is made up: in it, a field's `name` was `label`, and in capitals."""
    if archive is None:
        loaded("acme")
        names = [field.name for field in matter_named("acme").fields.all()]
        run("archive", "acme", archive := tmp_path / "new.tar")
        run("delete", "acme", "--confirm", "acme")
        files = with_rows(files_in(archive), "coding.Field", lambda row: {"label": row.pop("name").upper(), **row})

        def date_back(manifest):
            manifest["migrations"].append(["coding", "9001_past"])
            columns = manifest["tables"]["coding.Field"]["columns"]
            columns[columns.index("name")] = "label"

        archive = packed(tmp_path / "old.tar", with_manifest(files, date_back))
        _invent_migrations(tmp_path / "invented", settings, monkeypatch)
    run("restore", archive)
    matter = matter_named("acme")
    assert observed(matter)["faults"] == []
    if archive.name == "old.tar":
        assert [field.name for field in matter.fields.all()] == [name.capitalize() for name in names]


def _invent_migrations(package, settings, monkeypatch):
    package.mkdir()
    real = sorted(Path(coding_migrations.__file__).parent.glob("*.py"))
    for path in real:
        (package / path.name).write_text(path.read_text())
    text = """from django.db import migrations
def calm(apps, editor):
    for field in apps.get_model("coding.Field").objects.using(editor.connection.alias):
        field.name = field.name.capitalize()
        field.save()
class Migration(migrations.Migration):
    dependencies = [("coding", "{}")]
    operations = [migrations.RenameField("field", {})]
"""
    (package / "9001_past.py").write_text(text.format(real[-2].stem, '"name", "label"'))
    now = text.format("9001_past", '"label", "name"), migrations.RunPython(calm')
    (package / "9002_now.py").write_text(now)
    monkeypatch.syspath_prepend(package.parent)
    settings.MIGRATION_MODULES = {"coding": package.name}


@pytest.mark.parametrize("stored", SITES, ids=lambda path: path.name)
def test_the_data_folder_of_each_release_is_migrated_and_sound(stored):
    with Site(environment={"DATABASE_URL": "", "REDIS_URL": ""}) as site, tarfile.open(stored) as tar:
        tar.extractall(site.data, filter="data")
        assert site.run("verify", "acme") == "acme is sound.\n"


def test_a_restore_that_is_refused_says_why_in_a_line_and_leaves_nothing(run, loaded, tmp_path, data, monkeypatch):
    neighbour, matter = loaded("neighbour"), loaded("acme")
    set_role(matter, create_user("ann"), Role.REVIEWER, actor=None)
    run("archive", "acme", good := tmp_path / "good.tar")
    with pytest.raises(CommandError, match="exists already"):
        run("archive", "acme", good)
    run("delete", "acme", "--confirm", "acme")
    User.objects.all().delete()
    stranger, files, bad = create_user("Ann"), files_in(good), tmp_path / "bad.tar"
    pack = next(name for name in files if name.startswith("files/natives/"))
    rows, stored = all_rows(but=["workspace.Operation"]), all_files(data)

    def refused(reason, *options):
        with pytest.raises(CommandError, match=reason) as refusal:
            run("restore", bad, *options)
        assert "\n" not in str(refusal.value)

    refused("is not a file")
    for content in (b"", b"PK\3\4 a zip"):
        bad.write_bytes(content)
        refused("not an archive")
    whole = good.read_bytes()
    for length in (1800, len(whole) // 2 // 512 * 512, len(whole.rstrip(b"\0")) - 1):
        bad.write_bytes(whole[:length])
        refused("cut short")
    packed(bad, files | {pack: b"x" + files[pack][1:]}, rehash=False)
    refused("files/natives/.* does not match")
    packed(bad, {name: content for name, content in files.items() if name != pack}, rehash=False)
    refused("does not match")
    theirs = neighbour.jobs.first().pk
    for reason, edited in {
        "newer reviewplatform .format 2": files | {"format.json": files["format.json"].replace(b"1", b"2")},
        "newer reviewplatform .coding.0099": with_manifest(files, lambda m: m["migrations"].append(["coding", "0099"])),
        "'files/../../x', which .* leads out": files | {"files/../../x": b""},
        "'/x', which .* leads out": files | {"/x": b""},
        "no file of a matter's": files | {"files/features/model": b""},
        "names the file '../x'": with_rows(files, "documents.Native", lambda row: row | {"pack": "../x"}),
        "job_id names a row": with_rows(files, "documents.Copy", lambda row: row | {"job_id": theirs}),
        "cannot take": with_rows(files, "documents.Document", lambda row: row | {"subject": None}),
    }.items():
        packed(bad, edited)
        refused(reason)
    packed(bad, files)
    refused("Another matter has the short name", "--slug", "neighbour")
    refused("cannot be a matter's short name", "--slug", "a/b")
    refused("has nobody named 'bob'", "--same", "bob")
    refused("no account named 'bob'", "--same", "ann=bob")
    with monkeypatch.context() as late:
        late.setattr(restoring, "build_derived", lambda matter, *_: (matter.folder / "x" / "y").touch())
        refused("was not restored")
    assert "ann.acme (in the archive, ann)" in run("restore", bad, "--check")
    assert (all_rows(but=["workspace.Operation"]), all_files(data)) == (rows, stored)

    monkeypatch.setattr(tables, "BATCH_ROWS", 1)
    run("restore", bad, "--name", "Acme again")
    matter = Matter.objects.get(name="Acme again")
    assert [each.user.username for each in matter.memberships.all()] == ["ann.acme"]
    assert not stranger.memberships.exists() and observed(matter)["faults"] == []
