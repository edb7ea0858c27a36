import io

import pytest
from django.core.management import call_command
from django.db import connection

from apps.ingest.loads import load_paths
from apps.matters.matters import create_matter
from tests.ingest.samples import mail, put


@pytest.fixture(autouse=True)
def data(settings, tmp_path):
    """A data folder for each test, so that it can say all that is in it."""
    settings.DATA_FOLDER = tmp_path / "data"
    settings.DATA_FOLDER.mkdir()
    return settings.DATA_FOLDER


@pytest.fixture
def run(transactional_db, monkeypatch):
    """A snapshot has a connection of its own, which sees only what is committed."""
    monkeypatch.setattr("apps.matters.commands.prepare_database", lambda: None)  # It is migrated, and asking is slow.
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA journal_mode=WAL")  # As that would have.

    def command(*arguments):
        call_command(*map(str, arguments), stdout=(out := io.StringIO()))
        return out.getvalue()

    return command


@pytest.fixture
def loaded(run, tmp_path):
    def make(slug):
        matter = create_matter(name=slug.title(), slug=slug)
        put(tmp_path, {"m/a.eml": mail("Leak", "The pipeline leaks.", {"seam.txt": b"The seam cracked."})})
        load_paths(matter, [tmp_path / "m"], custodian="ann")
        return matter

    return make
