import csv
from contextlib import nullcontext
from uuid import uuid4

import pytest

from apps.coding.decisions import VIEWER, code_document
from apps.documents.models import Document
from apps.matters.jobs import run_job
from apps.productions.core.imaging.pool import Pool
from apps.productions.volumes import building
from apps.productions.volumes.staging import finalise_volume, stage_volume


@pytest.fixture(scope="module")
def pool():
    with Pool(1) as pool:
        yield pool


@pytest.fixture
def stage(matter, pool, monkeypatch):
    """stage("a query") returns a staged volume. All share one child process, as starting it takes the most time."""
    monkeypatch.setattr(building, "Pool", lambda **_: nullcontext(pool))

    def make(query, prefix="ACME", *, run=True, final=False, **options):
        options = {"override": "A test"} | options
        volume = stage_volume(matter, query=query, prefix=prefix, actor=None, send=False, **options)
        if run:
            assert run_job(volume.job).error == ""
            volume.refresh_from_db()
        if final:
            finalise_volume(volume, recipient="Brill LLP", actor=None)
        return volume

    return make


@pytest.fixture
def code(matter, supervisor):
    def save(document, **values):
        document = Document.objects.of(matter).get(identifier=document) if isinstance(document, str) else document
        if values.get("Privilege") in ("Withhold", "Redact"):
            values["Basis"] = ["Attorney-client"]
        code_document(matter, document, values, key=uuid4().hex, origin=VIEWER, actor=supervisor)

    return save


@pytest.fixture
def rows_of():
    """A DAT's rows, read by another reader than ours."""

    def read(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, delimiter="\x14", quotechar="þ"))

    return read
