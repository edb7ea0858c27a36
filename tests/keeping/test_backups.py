import fcntl
import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from rest_framework.test import APIClient

from apps.coding.decisions import VIEWER, code_document
from apps.coding.models import Decision
from apps.documents.models import Document
from apps.matters.accounts import create_user, issue_token
from apps.matters.commands import prepare_database
from apps.matters.errors import Refusal
from apps.matters.matters import matter_named
from apps.matters.members import set_role
from apps.matters.models import Role, User
from apps.matters.progress import silent
from apps.workspace.keeping import archiving
from tests.ingest.samples import put
from tests.keeping.observing import observed
from tests.keeping.samples import files_in


def test_a_backup_taken_while_people_code_restores_whole(run, loaded, tmp_path, settings, monkeypatch):
    matters, ann = [loaded("acme"), loaded("brill")], create_user("ann", password="a long password")
    set_role(matters[0], ann, Role.SUPERVISOR, actor=None)
    token, saved, stop, each_save = issue_token(ann), [], threading.Event(), threading.Semaphore(0)

    def code(matter):
        try:
            document = Document.objects.of(matter).first()
            while not stop.is_set():
                key = uuid4().hex
                code_document(matter, document, {"Notes": key}, key=key, origin=VIEWER, actor=ann)
                saved.append(key)
                each_save.release()
        finally:
            connection.close()

    def wait_for_saves():
        while each_save.acquire(blocking=False):
            pass
        assert all(each_save.acquire(timeout=60) for _ in range(3))

    def write_table(archive, table, rows, write=archiving.write_table):
        if table._meta.model_name in ("counters", "auditentry", "decision", "coding"):
            wait_for_saves()  # So people are not held up, and no two of these tables are read at one moment.
        return write(archive, table, rows)

    monkeypatch.setattr(archiving, "write_table", write_table)
    with ThreadPoolExecutor() as people:
        working = [people.submit(code, matter) for matter in matters]
        try:
            wait_for_saves()
            acknowledged = list(saved)
            run("backup", backup := tmp_path / "site.tar")
        finally:
            stop.set()
        assert [each.result() for each in working] == [None, None]
    exports = [observed(matter)["jsonl"] for matter in matters]
    assert backup.stat().st_mode & 0o077 == 0
    with pytest.raises(CommandError, match="needs an empty database"):
        run("restore", backup)

    run("flush", "--noinput")
    with pytest.raises(CommandError, match="the database is empty"):
        run("backup", backup, "--replace")
    with pytest.raises(CommandError, match="has the files of matters already"):
        run("restore", backup)
    settings.DATA_FOLDER = tmp_path / "new"
    settings.DATA_FOLDER.mkdir()
    with pytest.raises(CommandError, match="was left as it is"):
        run("backup", backup, "--replace")
    assert "acme, brill" in run("restore", backup)
    kept = {key.partition(":")[0] for key in Decision.objects.values_list("key", flat=True)}
    assert set(acknowledged) <= kept < set(saved)
    seen = [observed(matter_named(slug)) for slug in ("acme", "brill")]
    assert [each["faults"] for each in seen] == [[], []] and [each["jsonl"] for each in seen] == exports
    assert User.objects.get().check_password("a long password")
    assert (settings.DATA_FOLDER / "secret-key").read_text() == settings.SECRET_KEY
    api, body = APIClient(headers={"Authorization": f"Token {token}"}), {"values": {"Responsive": True}, "key": "k"}
    identifier = Document.objects.of(matter_named("acme")).first().identifier
    assert api.post(f"/api/v1/matters/acme/documents/{identifier}/coding/", body).status_code == 201


def test_a_mistaken_command_writes_over_neither_a_backup_nor_the_site(run, loaded, tmp_path, settings, data):
    loaded("acme")
    killed, running = (put(tmp_path, {f".site.tar.{name}.partial": b"x"}) for name in "ab")
    with running.open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        run("backup", backup := tmp_path / "site.tar")
    assert running.exists() and not killed.exists()
    run("backup", backup, "--replace")
    good = backup.read_bytes()

    def refused(reason, *command):
        with pytest.raises(CommandError, match=reason):
            run(*command, "--replace")

    refused("an archive does not replace", "archive", "acme", backup)
    refused("there is no folder", "backup", tmp_path / "unmounted" / "site.tar")
    for name in ("database.sqlite3", "database.sqlite3-wal", "secret-key", "matters/site.tar"):
        refused("the site's own files", "backup", data / name)
    settings.SECRET_KEY = "that of a new data folder"
    refused("not the one that it backs up", "backup", backup)
    settings.DATA_FOLDER = tmp_path / "mistyped"
    refused("has none of their folders", "backup", tmp_path / "other.tar")
    assert backup.read_bytes() == good


def test_a_database_that_a_newer_version_migrated_is_refused(transactional_db):
    (recorder := MigrationRecorder(connection)).record_applied("coding", "9999_later")
    try:
        with pytest.raises(Refusal, match=r"newer reviewplatform .*coding\.9999_later"):
            prepare_database()
    finally:
        recorder.record_unapplied("coding", "9999_later")


def test_a_file_that_is_removed_meanwhile_starts_the_archive_again(run, loaded, tmp_path):
    matter = loaded("acme")
    doomed = put(matter.folder, {"imports/b.csv": b"b", "imports/a.csv": b"a"})
    attempts = []

    def remove(stage, done, *_):
        attempts.extend([stage] if (stage, done) == ("Copying files", 0) else [])
        doomed.unlink(missing_ok=True)

    archiving.archive_matter(matter, path := tmp_path / "a.tar", progress=remove)
    assert len(attempts) == 2 and [name for name in files_in(path) if "imports" in name] == ["files/imports/a.csv"]

    next(matter.folder.glob("natives/??/*")).unlink()
    with pytest.raises(archiving.Refusal, match=r"pack of natives .* is missing"):
        archiving.archive_matter(matter, tmp_path / "b.tar", progress=silent)
    assert not list(tmp_path.glob("*b.tar*"))
