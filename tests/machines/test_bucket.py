"""Natives in a real S3 server."""

import io
import os
import random
import socket
import tarfile
from uuid import uuid4

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command

from apps.documents import natives
from apps.documents.models import Document, Native
from apps.documents.packs import site_bucket
from apps.ingest.loads import load_paths
from apps.ingest.sweeping import sweep_matter
from apps.ingest.withdrawing import withdraw_load
from apps.matters.errors import Refusal, Unavailable
from apps.matters.jobs import run_job
from apps.matters.matters import create_matter, matter_named
from apps.workspace.watching.findings import findings
from apps.workspace.watching.probes import Probes
from reviewplatform.environment import bucket_setting
from tests.ingest.samples import mail, put
from tests.machines.s3 import s3_server


def pdf(padding):
    """One page with words on it, so that nothing needs OCR."""
    stream = b"BT /F1 12 Tf 20 100 Td (The pipeline was inspected on Monday and found to be sound.) Tj ET"
    font = b"<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R/Resources%s>>" % font,
        b"<</Length %d>>stream\n%s\nendstream" % (len(stream), stream),
        b"<%s>" % random.Random(0).randbytes(padding // 2).hex().encode(),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%%PDF-1.4\n%strailer<</Root 1 0 R>>\n%%%%EOF\n" % body


LARGE = pdf(2 << 20)
FILES = {"memo.txt": b"a memo", "mail.eml": mail(), "small.pdf": pdf(2), "large.pdf": LARGE}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("no_proxy", "127.0.0.1")
        with s3_server(tmp_path_factory.mktemp("s3")) as details:
            yield details


@pytest.fixture
def details(server):
    return server | {"url": f"s3://natives/{uuid4().hex}"}


@pytest.fixture
def run(transactional_db, monkeypatch):
    monkeypatch.setattr("apps.matters.commands.prepare_database", lambda: None)

    def command(*arguments):
        call_command(*map(str, arguments), stdout=(out := io.StringIO()))
        return out.getvalue()

    return command


def in_bucket(matter):
    return {key.rpartition("/")[2] for key in site_bucket().keys(str(matter.uuid))}


def in_folder(matter):
    return {path.name for path in matter.folder.glob("natives/??/*")}


def packs_of(matter):
    return set(Native.objects.filter(matter=matter).values_list("pack", flat=True))


def contents(matter):
    found = {}
    for document in Document.objects.of(matter).filter(state=""):
        with natives.open_native(document) as file:
            found[document.name] = file.read()
    return found


def test_natives_are_loaded_read_drawn_checked_and_removed(matter, details, settings, admin, pages_as, tmp_path):
    settings.BUCKET = details
    put(tmp_path, {f"a/{name}": data for name, data in FILES.items()} | {"b/copy.txt": b"a memo"})
    first = load_paths(matter, [tmp_path / "a"])
    assert (in_bucket(matter), in_folder(matter), len(packs_of(matter))) == (packs_of(matter), set(), 2)
    assert contents(matter) == FILES
    assert list(natives.native_faults(matter)) == []

    ranges, client = [], pages_as(admin)
    site_bucket().client.meta.events.register(
        "before-send.s3.GetObject", lambda request, **_: ranges.append(request.headers.get("Range"))
    )
    memo, small, large = (Document.objects.get(name=name) for name in ("memo.txt", "small.pdf", "large.pdf"))
    assert natives.stored_bytes_or_path(matter, memo.sha256) == b"a memo"
    offset = Native.objects.get(sha256=memo.sha256).offset
    assert ranges == [f"bytes={offset}-{offset + 5}".encode()]

    download = client.get(f"{large.get_absolute_url()}native/")
    assert (int(download["Content-Length"]), b"".join(download.streaming_content)) == (len(LARGE), LARGE)
    with natives.open_native(large) as file:
        file.seek(-1_500_000, os.SEEK_END)
        assert file.read(9) == LARGE[-1_500_000:][:9]
    assert not list(matter.folder.glob("natives/fetched/*"))
    for document in (small, large):
        assert client.get(f"{document.get_absolute_url()}pages/1/")["Content-Type"] == "image/jpeg"
    path = natives.stored_bytes_or_path(matter, large.sha256)
    assert (path.name, path.read_bytes()) == (large.sha256, LARGE)
    os.utime(path, (0, 0))
    sweep_matter(matter)
    assert not path.exists()

    natives.stored_bytes_or_path(matter, large.sha256)
    load_paths(matter, [tmp_path / "b"])
    assert run_job(withdraw_load(first, actor=None).job).error == ""
    assert (in_bucket(matter), path.exists()) == ({memo.sha256}, False)
    assert list(contents(matter).values()) == [b"a memo"]

    [key] = site_bucket().keys(str(matter.uuid))
    site_bucket().put(key, io.BytesIO(b"a mem"))
    assert "was altered" in next(natives.native_faults(matter))
    site_bucket().delete(key)
    assert "it is not in the bucket" in next(natives.native_faults(matter))


def test_a_file_of_several_parts_comes_back_whole_though_its_response_is_dropped(details, settings, monkeypatch):
    monkeypatch.setattr("apps.documents.core.bucket.PART_BYTES", 5 << 20)
    settings.BUCKET, data = details, random.Random(1).randbytes(6 << 20)
    site_bucket().put("large", io.BytesIO(data))
    with site_bucket().open("large") as file:
        start = file.read(10)
        file.raw._body._raw_stream._fp.close()
        assert start + file.read() == data


def test_a_matter_moves_in_and_out_and_is_archived_restored_and_deleted(run, matter, details, settings, tmp_path):
    load_paths(matter, [put(tmp_path, {"a/memo.txt": b"a memo", "a/mail.eml": mail()})])
    files, packs = contents(matter), packs_of(matter)
    with pytest.raises(CommandError, match="Set REVIEWPLATFORM_S3_URL"):
        run("movenatives", "--to", "bucket")
    settings.BUCKET = details
    assert contents(matter) == files
    assert "Packs moved: 1" in run("movenatives", "--to", "bucket")
    assert "Packs moved: 0" in run("movenatives", "acme", "--to", "bucket")
    assert (in_bucket(matter), in_folder(matter), contents(matter)) == (packs, set(), files)

    run("archive", "acme", tmp_path / "acme.tar")
    run("backup", tmp_path / "site.tar")
    with tarfile.open(tmp_path / "site.tar") as backup:
        assert packs <= {name.rpartition("/")[2] for name in backup.getnames()}
    with pytest.raises(Refusal, match="Name an empty folder"):
        natives.refuse_if_in_bucket(matter)

    settings.BUCKET = {}
    for attempt in (contents, natives.remove_natives):
        with pytest.raises(Unavailable, match="not set on this machine"):
            attempt(matter)
    settings.BUCKET, other = details, create_matter(name="Brill", slug="brill")
    natives.restore_pack(other, "ab" * 32, io.BytesIO(b"another matter's"))
    run("delete", "acme", "--confirm", "acme")
    assert (in_bucket(matter), in_bucket(other)) == (set(), {"ab" * 32})

    run("restore", tmp_path / "acme.tar")
    matter = matter_named("acme")
    assert (in_bucket(matter), in_folder(matter), contents(matter)) == (packs, set(), files)
    run("verify", "acme")

    run("movenatives", "--to", "folder")
    assert (in_bucket(matter), in_folder(matter)) == (set(), packs)
    settings.BUCKET = {}
    assert contents(matter) == files


def test_a_bucket_that_is_away_is_named_and_loses_nothing(
    matter, details, settings, admin, pages_as, api_as, tmp_path, monkeypatch
):
    settings.BUCKET = details
    put(tmp_path, files := {"first.pdf": pdf(2), "second.txt": b"second"})
    load_paths(matter, [tmp_path / "first.pdf"])
    document, client = Document.objects.get(), pages_as(admin)
    client.raise_request_exception = False
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    with socket.socket() as closed:  # Ours, and not listening.
        closed.bind(("127.0.0.1", 0))
        settings.BUCKET = details | {"endpoint": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        page = client.get(f"{document.get_absolute_url()}native/", follow=True)
        answer = api_as(admin).get(f"/api/v1/matters/acme/documents/{document.identifier}/native/")
        picture = client.get(f"{document.get_absolute_url()}pages/1/")
        assert answer.status_code == picture.status_code == 503
        assert all("original files is not answering" in each.text for each in (page, answer, picture))
        assert client.get(document.get_absolute_url()).status_code == 200
        assert [each.level for each in findings(Probes()) if each.part == "Bucket"] == ["fault"]
        with pytest.raises(Unavailable):
            list(natives.native_faults(matter))
        with pytest.raises(Refusal, match="not answering"):
            load_paths(matter, [tmp_path / "second.txt"])
    assert Native.objects.count() == Document.objects.count() == 1

    for wrong, code in [({"secret": "mistyped"}, "SignatureDoesNotMatch"), ({"url": "s3://absent"}, "NoSuchBucket")]:
        settings.BUCKET = details | wrong
        with pytest.raises(Unavailable, match=code):
            contents(matter)
    settings.BUCKET = details
    load_paths(matter, [tmp_path / "second.txt"])
    assert contents(matter) == files


def test_half_a_setting_is_named(monkeypatch):
    for name, value, reason in [
        ("ENDPOINT", "http://127.0.0.1:9000", "also needs REVIEWPLATFORM_S3_URL"),
        ("URL", "s3:///folder", "must look like s3://"),
        ("URL", "s3://natives/site", "Set both"),
        ("KEY_ID", "review", "Set both"),
    ]:
        monkeypatch.setenv(f"REVIEWPLATFORM_S3_{name}", value)
        with pytest.raises(ImproperlyConfigured, match=reason):
            bucket_setting()
    monkeypatch.setenv("REVIEWPLATFORM_S3_SECRET", "secret")
    assert bucket_setting()["url"] == "s3://natives/site"
