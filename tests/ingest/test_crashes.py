"""Loads in real processes, which are killed or run side by side."""

import json

import psutil
import pytest

from apps.ingest.following import WORTH_FOLLOWING
from apps.modeling.core.store import open_features
from benchmarks.site import is_running, wait_until
from tests.ingest.samples import jsonl, put, zipped

FILES, DISTINCT = 10_000, 5_000  # Enough for the builders to run beside the load.
REPORT = "10,000 files and rows = 5,000 readable + 5,000 duplicates + 0 exceptions"


def mailboxes(folder, files, distinct):
    message = b"Message-ID: <%d@x>\nFrom: a@x\nSubject: Note %d\n\nWords"
    members = {f"person{n // 3000}/inbox/{n}": message % (n, n % distinct) for n in range(files)}
    return put(folder, {"mail.zip": zipped(members)})


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return mailboxes(tmp_path_factory.mktemp("crashes"), FILES, DISTINCT)


def packs(site):
    return list(site.data.glob("matters/*/natives/*/*"))


def features_of(site):
    [folder] = site.data.glob("matters/*/features")
    return open_features(folder)


def kill_mid_load(site, process):
    wait_until(lambda: len(packs(site)) >= 3, "the load to be under way", every=0.005)
    extractors = process.children(recursive=True)
    process.kill()
    assert extractors
    assert len(packs(site)) < FILES / 500
    wait_until(lambda: not any(map(is_running, extractors)), "the extractors to die with their parent")


def assert_loaded_once(site, files=FILES, distinct=DISTINCT):
    documents = [json.loads(line) for line in site.run("export", "acme").splitlines()]
    assert [document["subject"] for document in documents] == [f"Note {n}" for n in range(distinct)]
    assert sum(len(document["copies"]) for document in documents) == files
    assert len(packs(site)) == files / 500
    assert features_of(site).count == distinct


def test_a_killed_command_resumes_when_run_again(site, archive):
    assert FILES >= WORTH_FOLLOWING
    kill_mid_load(site, psutil.Process(site.spawn("load", "acme", archive).pid))
    assert site.run("load", "acme", archive).strip() == REPORT
    assert_loaded_once(site)


def test_an_upload_finishes_by_itself_after_its_worker_is_killed(site, archive):
    site.add_user("ada")
    site.start().api("ada").post("matters/", json={"name": "acme"}).raise_for_status()
    api = site.api("ada", "acme")
    url = f"loads/{api.post('loads/', files={'files': ('mail.zip', archive.read_bytes())}).json()['id']}/"
    [worker] = wait_until(lambda: [each for each in site.processes("worker", "jobs") if each.children()], "extractors")
    kill_mid_load(site, worker)
    wait_until(lambda: api.get(url).json()["job"]["state"] == "done", "the load to finish", every=0.5)
    assert [api.get(url).json()[name] for name in ("files", "documents")] == [FILES, DISTINCT]
    assert_loaded_once(site)


def test_two_loads_at_once_do_not_double_anything(site, tmp_path):
    archive = mailboxes(tmp_path, 3000, 2500)
    same_archive = archive.parent / ".." / archive.parent.name / archive.name
    loads = [site.spawn("load", "acme", path) for path in (archive, same_archive)]
    assert [load.wait() for load in loads] == [0, 0]
    assert "3,000 files and rows = 2,500 readable + 500 duplicates + 0 exceptions" in site.log
    assert "3,000 already loaded" in site.log
    assert_loaded_once(site, 3000, 2500)


def test_features_made_beside_a_load_are_those_made_after_it(site, tmp_path):
    rows = [{"text": f"word{n % 97} word{n % 1009} " * (1 + n % 3)} for n in range(WORTH_FOLLOWING * 3 // 2)]
    site.run("load", "acme", put(tmp_path, {"t.jsonl": jsonl(*rows)}))
    beside = features_of(site)
    assert (beside.count, beside.version) == (len(rows), 1)
    site.run("rebuild", "acme")
    after = features_of(site)
    for name in ("columns", "counts", "idf", "scales"):
        assert getattr(beside, name).tolist() == getattr(after, name).tolist()
