import csv
import io

import py7zr
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from apps.documents.models import Document
from apps.ingest.loads import load_paths
from apps.matters.jobs import retry_job, run_job
from apps.matters.matters import create_matter
from apps.modeling.rounds import run_round
from tests.ingest.clerk import API, PASSWORD, Clerk, files_holding, locked_zip, outcome
from tests.ingest.pictures import needs_tesseract, pdf, saved, scan
from tests.ingest.samples import PDF, exported, mail, outcomes, put, zipped

LOCKED = pdf("pipeline leak", password=PASSWORD)
PAGES = "/matters/acme/"


@pytest.fixture
def clerk(matter, admin, api_as):
    return Clerk(matter, api_as(admin))


def shape(matter):
    """All that is exported, with sources in place of ids."""
    records = exported(matter)
    sources = {record["id"]: record["source"] for record in records}
    plain = [record | {"id": None, "parent": sources.get(record["parent"])} for record in records]
    return sorted(plain, key=lambda record: record["source"])


def test_exceptions_are_listed_counted_filtered_and_exported(clerk, matter, supervisor, pages_as, tmp_path):
    put(tmp_path, {"one/ann/=cmd.pdf": LOCKED, "one/bob/cut.pdf": PDF, "one/bob/memo": b"fine"})
    first = load_paths(matter, [tmp_path / "one"])
    load_paths(matter, [put(tmp_path, {"<b>.pdf": PDF + b"2"})], custodian="cy")
    assert clerk.get("exceptions/counts/") == {"encrypted": 1, "corrupt": 2}
    assert clerk.get("exceptions/counts/", load=first.pk, custodian="bob") == {"corrupt": 1}
    [found] = clerk.get("exceptions/", reason="corrupt", load=first.pk)["results"]
    assert (found["name"], found["custodians"], found["loads"]) == ("cut.pdf", ["bob"], [first.pk])
    [row] = csv.DictReader(io.StringIO(clerk.get("exceptions/csv/", custodian="ann").decode("utf-8-sig")))
    assert (row["name"], row["reason"]) == ("'=cmd.pdf", "encrypted")
    page = pages_as(supervisor).get(f"{PAGES}exceptions/?custodian=cy").text
    assert "&lt;b&gt;.pdf" in page and "cut.pdf" not in page and "Retry 1" not in page
    assert "reason" in clerk.refusal("retries/", reason="locked")
    assert "no such exception" in clerk.refusal("retries/", documents=["RP-0000003"])


def test_supervisors_read_and_only_admins_act(matter, supervisor, reviewer, pages_as, api_as, tmp_path):
    load = load_paths(matter, [put(tmp_path, {"cut.pdf": PDF})])
    for path in ("exceptions/", "exceptions/csv/", "set-aside/", f"loads/{load.pk}/report/csv/"):
        for root in (PAGES, API):
            assert [pages_as(user).get(root + path).status_code for user in (supervisor, reviewer)] == [200, 404]
    for path in ("exceptions/", "exceptions/0/", "set-aside/", f"loads/{load.pk}/withdrawal/", "loads/server/"):
        assert pages_as(supervisor).post(PAGES + path).status_code == 404
    for path in ("retries/", "replacements/", "set-aside/bring-back/", f"loads/{load.pk}/withdrawal/", "uploads/"):
        assert api_as(supervisor).post(API + path).status_code == 404


def test_a_retry_keeps_id_and_coding_joins_the_ranking_and_leaves_no_password(
    clerk, review, admin, desk, pages_as, tmp_path
):
    matter = review.matter
    files = {"1.eml": mail(attachments={"a.pdf": LOCKED}), "b.pdf": pdf("pipeline leak leak", password=PASSWORD)}
    put(tmp_path, files)
    load_paths(matter, [tmp_path])
    coded, other = clerk.get("exceptions/")["results"]
    clerk.code(coded["id"])
    assert outcome(clerk.do("retries/", passwords=["wrong"])) == {"unreadable": 2}
    job = clerk.do("retries/", reason="encrypted", passwords=["wrong", PASSWORD])

    assert outcome(job) == {"read": 2, "coded_while_unreadable": 1}
    [record] = [record for record in exported(matter) if record["id"] == coded["id"]]
    assert (record["text"].strip(), record["exception"], record["parent"]) == ("pipeline leak", None, coded["parent"])
    assert clerk.get(f"documents/{coded['id']}/coding/")["values"] == {"Responsive": True}
    assert "coded while unreadable" in pages_as(admin).get(f"{PAGES}exceptions/retries/{job.pk}/").text
    assert "made without it" in pages_as(admin).get(f"{PAGES}documents/61/").text
    run_round(review)
    assert other["id"] in desk(admin).next(3)
    stored = [*matter.jobs.values(), *matter.audit_entries.values(), clerk.get(f"retries/{job.pk}/documents/")]
    assert PASSWORD not in str(stored)
    assert files_holding(matter.folder, PASSWORD.encode()) == []


def test_archives_that_open_end_as_they_would_have_in_a_load(clerk, matter, tmp_path):
    hidden = io.BytesIO()
    with py7zr.SevenZipFile(hidden, "w", password=PASSWORD, header_encryption=True) as archive:
        archive.writestr(b"behind a header", "h.txt")
    message = mail(attachments={"figures.txt": b"figures"})
    members = {
        "ann/1.eml": message,
        "bob/1.eml": message,
        "bob/inner.zip": zipped({"deep.txt": b"deep words", "cut.pdf": PDF}),
        "bob/known.txt": b"known words",
        "bob/.DS_Store": b"\0\0\0\1Bud1\0\0",
    }
    files = {"0.txt": b"known words", "a.zip": locked_zip(members), "b.7z": hidden.getvalue()}
    attached = locked_zip({"x/same.txt": b"x", "y/same.txt": b"y", "2.eml": mail("Two", attachments={"z.txt": b"z"})})
    put(tmp_path, files | {"c.eml": mail("Locked", attachments={"c.zip": attached})})
    straight = create_matter(name="Straight")
    load_paths(straight, [tmp_path], passwords=[PASSWORD])
    load_paths(matter, [tmp_path])
    ids = {record["source"]: record["id"] for record in exported(matter)}

    clerk.do("retries/", reason="encrypted", passwords=[PASSWORD])
    assert shape(matter) == shape(straight)
    assert all(ids.get(record["source"], record["id"]) == record["id"] for record in exported(matter))
    assert set(outcomes(load_paths(matter, [tmp_path]))) == {"already_loaded"}
    for each in (matter, straight):
        assert outcomes(load_paths(each, [tmp_path / "a.zip"], custodian="cy", passwords=[PASSWORD]))["duplicates"] == 6
    assert shape(matter) == shape(straight)


def test_one_member_is_retried_through_its_archive_and_a_coded_archive_is_kept(clerk, matter, tmp_path):
    load_paths(matter, [put(tmp_path, {"a.zip": locked_zip({"one.txt": b"one", "two.txt": b"two"})})])
    before = clerk.by_name()
    clerk.code(before["a.zip"]["id"])
    assert outcome(clerk.do("retries/", documents=[before["one.txt"]["id"]])) == {"unreadable": 2}
    assert clerk.by_name() == before
    job = clerk.do("retries/", documents=[before["one.txt"]["id"]], passwords=[PASSWORD])
    assert outcome(job) == {"read": 2, "unpacked": 1, "coded_while_unreadable": 1}
    texts = {name: (record["text"], record["exception"]) for name, record in clerk.by_name().items()}
    assert texts == {"one.txt": ("one", None), "two.txt": ("two", None), "a.zip": ("", None)}


class Killed(BaseException):
    pass


def test_a_retry_that_dies_halfway_ends_the_same_when_run_again(clerk, matter, tmp_path, monkeypatch):
    monkeypatch.setattr("apps.ingest.rereading.SHOW_SECONDS", 0)
    path = put(tmp_path, {"a.zip": locked_zip({"1.eml": mail(attachments={"a": b"a"}), "z.zip": zipped({"b": b"b"})})})
    straight = create_matter(name="Straight")
    load_paths(straight, [path], passwords=[PASSWORD])
    load_paths(matter, [path])
    job = clerk.start("retries/", passwords=[PASSWORD])

    def die_once_something_is_read(*progress):
        if Document.objects.filter(matter=matter, kind="email").exists():
            raise Killed

    with pytest.raises(Killed):
        run_job(job, die_once_something_is_read)
    assert "passwords were wiped" in run_job(job).error
    clerk.do("retries/", passwords=[PASSWORD])
    retry_job(job, actor=None, send=False)
    run_job(job)
    assert shape(matter) == shape(straight)


def test_the_command_tries_its_passwords_on_what_an_earlier_load_left(clerk, matter, tmp_path):
    put(tmp_path, {"in/a.pdf": LOCKED, "in/a.zip": locked_zip({"one.txt": b"one"})})
    load_paths(matter, [tmp_path / "in"])
    put(tmp_path, {"in/new.pdf": pdf("new", password=PASSWORD), "words": f"no\r\n{PASSWORD} \r\n".encode("utf-16")})
    out = io.StringIO()
    call_command("load", "acme", tmp_path / "in", "--passwords", tmp_path / "words", stdout=out)
    assert "2 read, 1 unpacked" in out.getvalue()
    texts = {name: record["text"].strip() for name, record in clerk.by_name().items()}
    assert texts == {"a.pdf": "pipeline leak", "one.txt": "one", "new.pdf": "new"}
    assert files_holding(matter.folder, PASSWORD.encode()) == []
    with pytest.raises(CommandError, match="cannot be read"):
        call_command("load", "acme", tmp_path / "in", "--passwords", tmp_path / "absent")


@needs_tesseract
def test_scans_are_read_once_tesseract_is_installed(clerk, matter, tmp_path, monkeypatch):
    files = {"scan.png": saved(scan("The boiler burst"), "PNG"), "p/A1.tif": saved(scan("The valve stuck"), "TIFF")}
    put(tmp_path, files | {"p/v.opt": b"A1,V,A1.tif,Y,,,1\n"})
    with monkeypatch.context() as without:
        without.setenv("PATH", "")
        load_paths(matter, [tmp_path / "scan.png", tmp_path / "p/v.opt"])
    assert outcome(clerk.do("retries/", reason="missing program")) == {"read": 2}
    loose, produced = exported(matter)
    assert "boiler" in loose["text"]
    assert ("valve" in produced["text"], produced["bates_begin"], produced["page_count"]) == (True, "A1", 1)


def test_a_replaced_file_brings_its_attachments_and_the_original_stays(clerk, matter, tmp_path):
    load_paths(matter, [put(tmp_path, {"cut.pdf": PDF})], custodian="ann")
    before = clerk.by_name()

    def replace(name, data):
        return clerk.do("replacements/", format="multipart", document="RP-0000001", file=SimpleUploadedFile(name, data))

    assert outcome(replace("worse.pdf", PDF + b"!")) == {"unreadable": 1}
    assert clerk.by_name() == before
    message = mail(attachments={"inside.txt": b"inside"})
    assert outcome(replace("good.eml", message)) == {"read": 1, "added": 1}
    head, child = exported(matter)
    assert (head["id"], head["subject"], head["size"]) == ("RP-0000001", "Budget", len(message))
    assert (child["parent"], child["custodians"], child["text"]) == ("RP-0000001", ["ann"], "inside")
    clerk.do(f"loads/{load_paths(matter, [put(tmp_path, {'other': b'other'})]).pk}/withdrawal/")
    [record] = clerk.get("replacements/")["results"]
    assert clerk.get(f"replacements/{record['id']}/original/") == PDF
    assert "not an exception" in clerk.refusal("replacements/", document="RP-0000001")
    assert list((matter.folder / "uploads").iterdir()) == []
    clerk.do(f"loads/{matter.loads.last().pk}/withdrawal/")
    assert files_holding(matter.folder / "natives", b"") == []


def test_an_archive_replaced_by_an_open_one_fills_in_its_members(clerk, matter, tmp_path):
    load_paths(matter, [put(tmp_path, {"a.zip": locked_zip({"one.txt": b"one"})})])
    file = SimpleUploadedFile("open.zip", zipped({"one.txt": b"one"}))
    clerk.do("replacements/", format="multipart", document=clerk.by_name()["a.zip"]["id"], file=file)
    assert [(record["id"], record["text"]) for record in exported(matter)] == [("RP-0000001", "one")]
    [record] = clerk.get("replacements/")["results"]
    assert clerk.get(f"replacements/{record['id']}/original/") == (tmp_path / "a.zip").read_bytes()


def test_what_was_set_aside_comes_back_one_or_all(clerk, matter, admin, pages_as, tmp_path):
    put(tmp_path, {f"{n}/desktop.ini": b"[.ShellClassInfo]\r\nIconIndex=%d" % n for n in range(3)})
    load_paths(matter, [tmp_path])
    assert clerk.get("set-aside/counts/") == {"unknown": 3}
    assert clerk.get("set-aside/")["results"][0]["detail"] == "system file"
    pages_as(admin).post(f"{PAGES}set-aside/", {"number": "1"})
    run_job(matter.jobs.latest("pk"))
    assert [record["set_aside"] for record in exported(matter)] == [True, False, True]
    assert outcome(clerk.do("set-aside/bring-back/")) == {"read": 2}
    assert all("IconIndex" in record["text"] and not record["metadata"] for record in exported(matter))
    assert Document.objects.filter(rankable=True, state="").count() == 3
    assert "Nothing of the kind" in clerk.refusal("set-aside/bring-back/")


def test_a_loads_passwords_open_the_earlier_exception_of_which_it_brings_a_duplicate(matter, tmp_path):
    locked = pdf("The harbour lease", password=PASSWORD)
    put(tmp_path, {"ann.pdf": locked, "bob.pdf": locked, "passwords": PASSWORD.encode()})
    load_paths(matter, [tmp_path / "ann.pdf"])
    call_command("load", "acme", tmp_path / "bob.pdf", passwords=tmp_path / "passwords", stdout=io.StringIO())
    assert [(record["text"], len(record["copies"])) for record in exported(matter)] == [("The harbour lease", 2)]
