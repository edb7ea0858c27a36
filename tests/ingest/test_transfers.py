"""Resumable uploads, and loading from the server's own folder."""

import os
import time

import pytest

from apps.ingest.sweeping import sweep_matter
from apps.matters.jobs import run_job
from apps.matters.models import Role
from tests.ingest.clerk import API, Clerk
from tests.ingest.samples import exported, mail, put


@pytest.fixture
def clerk(matter, admin, api_as):
    return Clerk(matter, api_as(admin))


def announce(clerk, files):
    plan = [{"path": path, "size": len(data), "modified": "1"} for path, data in files.items()]
    return clerk.client.post(f"{API}uploads/", {"files": plan}).json()


def send(clerk, upload, index, data, offset=0):
    url = f"{API}uploads/{upload['id']}/files/{index}/?offset={offset}"
    return clerk.client.put(url, data, content_type="application/octet-stream")


def test_an_upload_goes_on_where_it_stopped_and_keeps_a_folders_paths(clerk, matter, member, api_as):
    message = mail()
    files = {"ann/inbox/1": message, "ann/sent/empty": b"", "memo.txt": b"memo"}
    upload = announce(clerk, files)
    assert send(clerk, upload, 0, message[:50]).json()["received"] == 50
    assert send(clerk, upload, 0, message[:50]).status_code == 409
    assert send(clerk, upload, 0, message, 50).status_code == 400
    assert "Only 50 of" in clerk.refusal("loads/", upload=upload["id"])
    assert send(Clerk(matter, api_as(member("eve", Role.ADMIN))), upload, 2, b"memo").status_code == 404

    again = announce(clerk, files)
    assert (again["id"], [file["received"] for file in again["files"]]) == (upload["id"], [50, 0, 0])
    send(clerk, upload, 0, message[50:], 50)
    send(clerk, upload, 2, b"memo")
    clerk.do("loads/", upload=upload["id"])
    found = [(record["source"], record["custodians"], record["size"]) for record in exported(matter)]
    assert found == [("ann/inbox/1", ["ann"], len(message)), ("ann/sent/empty", ["ann"], 0), ("memo.txt", [], 4)]
    assert "no longer here" in clerk.refusal("loads/", upload=upload["id"])
    assert list((matter.folder / "uploads").iterdir()) == []


@pytest.mark.parametrize(
    ("paths", "size", "reason"),
    [
        (["a/../../b"], 1, "not a path below"),
        (["/a"], 1, "not a path below"),
        (["a", "a"], 1, "chosen twice"),
        (["a/b", "a/b/c"], 1, "both as a file and as a folder"),
        (["a/" + "é" * 200], 1, "too long"),
        (["a"], 501 << 30, "up to 500 GB"),
    ],
)
def test_an_upload_that_cannot_be_kept_is_refused_before_it_is_sent(clerk, matter, paths, size, reason):
    assert reason in clerk.refusal("uploads/", files=[{"path": path, "size": size} for path in paths])
    assert not matter.uploads.exists()


def test_only_abandoned_uploads_and_the_passwords_of_ended_jobs_are_swept(clerk, matter):
    abandoned, waiting = announce(clerk, {"a": b"a"}), announce(clerk, {"b": b"b"})
    send(clerk, waiting, 0, b"b")
    job = clerk.start("loads/", upload=waiting["id"])
    put(matter.folder / "passwords", {str(job.pk): b"[]", str(job.pk + 1): b"[]"})
    for path in [*matter.folder.glob("uploads/*"), *matter.folder.glob("passwords/*")]:
        os.utime(path, (time.time() - 8 * 86400,) * 2)
    fresh = announce(clerk, {"c": b"c"})
    sweep_matter(matter)
    assert {path.name for path in matter.folder.glob("uploads/*")} == {waiting["id"], fresh["id"]}
    assert [path.name for path in matter.folder.glob("passwords/*")] == [str(job.pk)]
    assert send(clerk, abandoned, 0, b"a").status_code == 404


@pytest.fixture
def root(tmp_path, settings):
    put(tmp_path, {"root/ann/memo": b"memo", "rooted/secret": b"secret"})
    (tmp_path / "root" / "out").symlink_to(tmp_path / "rooted")
    settings.LOAD_ROOT = str(tmp_path / "root")
    return tmp_path / "root"


def test_nothing_is_loaded_from_the_server_without_a_root(clerk, tmp_path):
    assert "REVIEWPLATFORM_LOAD_ROOT" in clerk.refusal("loads/", paths=[str(put(tmp_path, {"memo": b"memo"}))])


def test_no_path_or_link_leads_outside_the_root(clerk, matter, root):
    for path in ("../rooted", str(root.parent / "rooted"), "out", "out/secret", "ann/../../rooted", "absent"):
        assert "has no file or folder at" in clerk.refusal("loads/", paths=[path])
        assert clerk.client.get(f"{API}server-folder/", {"path": path}).status_code == 400
    assert [entry["path"] for entry in clerk.get("server-folder/")["entries"]] == ["ann"]
    clerk.do("loads/", paths=["."])
    assert {record["source"]: record["text"] for record in exported(matter)} == {
        "root/ann/memo": "memo",
        "root/out": "",
    }


def test_a_link_put_in_place_of_a_folder_after_it_was_chosen_is_not_followed(clerk, matter, root):
    job = clerk.start("loads/", paths=["ann"])
    (root / "ann").rename(root / "moved")
    (root / "ann").symlink_to(root.parent / "rooted")
    assert "has no file or folder at" in run_job(job).error
    assert exported(matter) == []


def test_the_data_folder_is_closed_even_under_the_root(clerk, matter, settings):
    settings.LOAD_ROOT = str(settings.DATA_FOLDER.parent)
    assert "has no file or folder at" in clerk.refusal("loads/", paths=[str(settings.DATA_FOLDER / "secret-key")])
    assert "holds the data folder" in clerk.refusal("loads/", paths=["."])
