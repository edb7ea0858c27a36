import csv
import io

import pytest

from apps.documents.models import Document
from apps.documents.natives import open_native
from apps.ingest.loads import load_paths
from apps.matters.jobs import run_job
from tests.ingest.clerk import API, PASSWORD, Clerk, files_holding, locked_zip
from tests.ingest.samples import PDF, exported, jsonl, mail, outcomes, put


@pytest.fixture
def clerk(matter, admin, api_as):
    return Clerk(matter, api_as(admin))


def test_a_withdrawn_load_leaves_nothing_and_can_be_loaded_again(clerk, matter, admin, pages_as, tmp_path):
    wrong = {"w/1.eml": mail(body="zanzibar", attachments={"zanzibar.pdf": PDF}), "w/shared": b"shared words"}
    put(tmp_path, wrong | {"right": b"shared words", "t.jsonl": jsonl({"id": "T1", "text": "zanzibar"})})
    paths = [tmp_path / "w", tmp_path / "t.jsonl"]
    load = load_paths(matter, paths, custodian="Zanzibar")
    load_paths(matter, [tmp_path / "right"], custodian="ann")
    assert files_holding(matter.folder, b"zanzibar")

    assert clerk.do(f"loads/{load.pk}/withdrawal/").result == {"load": load.pk, "withdrawn": 3, "kept": 1}
    [record] = exported(matter)
    assert (record["name"], record["custodians"], len(record["copies"])) == ("right", ["ann"], 1)
    assert open_native(Document.objects.get(state="")).read() == b"shared words"
    assert files_holding(matter.folder, b"zanzibar") == []
    assert (load.problems.count(), load.tallies.count()) == (0, 0)
    assert "This load was withdrawn" in pages_as(admin).get(load.get_absolute_url()).text
    assert "withdrawn already" in clerk.refusal(f"loads/{load.pk}/withdrawal/")
    assert outcomes(load_paths(matter, paths, custodian="Zanzibar")) == {"documents": 2, "duplicates": 1}


def test_coding_blocks_a_withdrawal_even_after_it_was_asked_for(clerk, matter, tmp_path):
    load = load_paths(matter, [put(tmp_path, {"1.eml": mail(attachments={"a": b"words"})})])
    before, path = exported(matter), f"loads/{load.pk}/withdrawal/"
    job = clerk.start(path)
    clerk.code("RP-0000002")
    assert "RP-0000002 has been coded" in run_job(job).error
    assert "RP-0000002 has been coded" in clerk.refusal(path)
    assert exported(matter) == before
    clerk.code("RP-0000002", None)
    clerk.do(path)
    assert exported(matter) == []


def test_what_later_loads_found_loaded_already_passes_to_them(clerk, matter, tmp_path):
    put(tmp_path, {"ann/1.eml": mail(attachments={"a": b"words"}), "bob/2": b"not wanted"})
    whole, *parts = [load_paths(matter, [path], custodian="c") for path in (tmp_path, *[tmp_path / "ann"] * 2)]
    for load in (whole, parts[0]):
        clerk.do(f"loads/{load.pk}/withdrawal/")
        assert list(clerk.by_name()) == ["1.eml", "a"]
    clerk.do(f"loads/{parts[1].pk}/withdrawal/")
    assert exported(matter) == []


def test_a_message_that_stays_takes_the_native_and_headers_of_the_copy_that_stays(clerk, matter, tmp_path):
    kept = mail(X_Folder="Inbox")
    load = load_paths(matter, [put(tmp_path, {"wrong.eml": mail(X_Folder="Zanzibar")})])
    load_paths(matter, [put(tmp_path, {"right.eml": kept})])
    clerk.code("RP-0000001")
    clerk.do(f"loads/{load.pk}/withdrawal/")
    assert exported(matter)[0]["folder"] == "Inbox"
    assert open_native(Document.objects.get()).read() == kept
    assert files_holding(matter.folder, b"Zanzibar") == []


def test_what_a_retry_found_goes_or_stays_with_its_family(clerk, matter, tmp_path):
    message = mail(attachments={"a.zip": locked_zip({"2.eml": mail("Two", attachments={"deep": b"deep"})})})
    first = load_paths(matter, [put(tmp_path, {"1.eml": message})], custodian="ann")
    clerk.do("retries/", passwords=[PASSWORD])
    second = load_paths(matter, [tmp_path / "1.eml"], custodian="bob")
    clerk.do(f"loads/{first.pk}/withdrawal/")
    assert [record["custodians"] for record in exported(matter)] == [["bob"]] * 4
    clerk.do(f"loads/{second.pk}/withdrawal/")
    assert exported(matter) == []


def test_another_loads_attachment_outlives_its_withdrawn_parent(clerk, matter, tmp_path):
    first = load_paths(matter, [put(tmp_path, {"1.csv": b"id,parent id,text\nA1,,parent\n"})])
    second = load_paths(matter, [put(tmp_path, {"2.csv": b"id,parent id,text\nA2,A1,child\n"})])
    assert exported(matter)[1]["parent"] == "A1"
    clerk.do(f"loads/{first.pk}/withdrawal/")
    assert [(record["id"], record["parent"]) for record in exported(matter)] == [("A2", None)]
    assert second.problems.get().reason.startswith("Its parent A1 was withdrawn")


def test_a_later_volumes_attachment_goes_without_its_parent_or_its_own_attachment(clerk, matter, tmp_path):
    rows = [b"A1,,parent", b"A2,A1,child", b"A3,A2,grandchild"]
    loads = [load_paths(matter, [put(tmp_path, {"t.csv": b"id,parent id,text\n" + row})]) for row in rows]
    clerk.code("A1")
    clerk.do(f"loads/{loads[1].pk}/withdrawal/")
    assert [(record["id"], record["parent"]) for record in exported(matter)] == [("A1", None), ("A3", None)]


def test_a_load_that_has_not_ended_is_not_withdrawn(clerk, matter):
    clerk.client.post(f"{API}loads/", {"files": [io.BytesIO(b"words")]}, format="multipart")
    assert "still running" in clerk.refusal(f"loads/{matter.loads.get().pk}/withdrawal/")


def test_the_report_reconciles_by_custodian_and_by_type(clerk, matter, tmp_path):
    message = mail(attachments={"cut.pdf": PDF})
    put(tmp_path, {"ann/1.eml": message, "ann/memo": b"memo", "=bob/1.eml": message, "=bob/cut.pdf": PDF})
    load = load_paths(matter, [tmp_path])
    report = clerk.get(f"loads/{load.pk}/report/")

    def counts(by):
        return {line["name"]: {name: n for name, n in line["counts"].items() if n} for line in report[by]}

    attached = {"attachments": 1, "attachment_exceptions": 1}
    assert counts("by_custodian") == {
        "=bob": {"files": 2, "documents": 1, "exceptions": 1, **attached},
        "ann": {"files": 2, "documents": 1, "duplicates": 1},
    }
    assert counts("by_type") == {
        "email": {"files": 2, "documents": 1, "duplicates": 1},
        "pdf": {"files": 1, "exceptions": 1, **attached},
        "text": {"files": 1, "documents": 1},
    }
    assert report["total"]["documents_out"] == len(exported(matter))
    rows = list(csv.DictReader(io.StringIO(clerk.get(f"loads/{load.pk}/report/csv/").decode("utf-8-sig"))))
    assert [(row["Name"], row["Documents out"]) for row in (rows[0], rows[-1])] == [("'=bob", "3"), ("Total", "4")]
