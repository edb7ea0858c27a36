import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.ingest.loads import ordering
from apps.ingest.models import Load
from apps.ingest.previews import needs_preview
from apps.matters.jobs import run_job
from apps.matters.progress import silent
from tests.ingest.samples import exported, jsonl, mail, put, zipped
from tests.ingest.volumes import dat, production

API = "/api/v1/matters/acme/previews/"


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("p.zip", zipped(production()), True),
        ("t.csv", b"text\nwords\n", True),
        ("t.jsonl", jsonl({"text": "a", "date": "01/02/2024"}), True),
        ("t.jsonl", jsonl({"text": "a"}), False),
        ("ann.zip", zipped({"1": mail(), "list.csv": b"id,text\n1,a\n", "winmail.dat": b"x\x9f>\0\x14"}), False),
    ],
    ids=["production", "csv", "ambiguous", "jsonl", "loose"],
)
def test_tables_and_productions_are_previewed(matter, name, data, expected):
    with ordering(matter, files=[SimpleUploadedFile(name, data)]) as order:
        assert needs_preview(order, matter) == expected


def test_the_api_proposes_columns_asks_about_dates_and_loads_once(matter, admin, supervisor, api_as):
    api = api_as(admin)
    look = api.post(API, {"files": [SimpleUploadedFile("p.zip", zipped(production()))]}, "multipart").json()
    url, sample = f"{API}{look['id']}/", look["sample"]
    assert look["choices"]["load_files"] == ["p.zip/VOL001/DATA/VOL001.dat"]
    assert sample["columns"][0] == {"name": "BEGBATES", "field": "bates_begin", "examples": ["A003", "A001"]}
    assert (sample["ambiguous_date"], sample["files_named"], sample["files_missing"]) == ("03/04/2024", 5, [])
    assert (api.post(f"{url}load/").status_code, api_as(supervisor).get(url).status_code) == (400, 404)
    choices = {"dates": "month-first", "columns": {"Confidentiality": "subject"}}
    assert api.patch(url, choices, "json").json()["problem"] == ""
    assert [api.post(f"{url}load/").status_code for _ in range(2)] == [202, 404]
    run_job(Load.objects.get().job, silent)
    assert next((d["id"], d["subject"], d["date"]) for d in exported(matter)) == (
        "A001",
        "Secret",
        "2024-03-04T14:30:00+00:00",
    )


def test_an_uploaded_table_reaches_no_other_file_and_is_removed_when_discarded(matter, admin, api_as):
    files = [SimpleUploadedFile("t.dat", dat(r"A|01/31/2024|.\1")), SimpleUploadedFile("memo", b"words")]
    look = (api := api_as(admin)).post(API, {"files": files}, "multipart").json()
    assert look["choices"]["no_header"]
    look = api.patch(f"{API}{look['id']}/", {"columns": {"column 3": "text_path"}}, "json").json()
    assert look["sample"]["files_missing"] == [r".\1"]
    assert api.delete(f"{API}{look['id']}/").status_code == 204
    assert list((matter.folder / "uploads").iterdir()) == []


def test_a_volume_does_not_reach_above_the_servers_load_folder(matter, admin, api_as, settings, tmp_path):
    put(tmp_path, {"v/data/t.dat": dat("DocID|TextPath", r"A|..\text\a.txt"), "v/text/a.txt": b"words"})
    for root, path, missing in (("v", "data/t.dat", 0), ("v/data", "t.dat", 1)):
        settings.LOAD_ROOT = str(tmp_path / root)
        assert len(api_as(admin).post(API, {"paths": [path]}, "json").json()["sample"]["files_missing"]) == missing


def test_a_productions_folders_may_be_uploaded_side_by_side(matter, admin, api_as):
    api, files = api_as(admin), {name.removeprefix("VOL001/"): data for name, data in production().items()}
    listing = [{"path": name, "size": len(data)} for name, data in files.items()]
    upload = api.post("/api/v1/matters/acme/uploads/", {"files": listing}, "json").json()["id"]
    for index, data in enumerate(files.values()):
        piece = f"/api/v1/matters/acme/uploads/{upload}/files/{index}/?offset=0"
        assert api.put(piece, data, content_type="application/octet-stream").status_code == 200
    look = api.post(API, {"upload": upload, "dates": "day-first"}, "json").json()
    api.post(f"{API}{look['id']}/load/")
    run_job(Load.objects.get().job, silent)
    assert [d["text"] for d in exported(matter)] == ["The café lease", "berth fee"]
