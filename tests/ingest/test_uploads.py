from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.ingest.loads import load_paths
from apps.matters.jobs import retry_job, run_job
from apps.matters.matters import create_matter
from tests.ingest.samples import PDF, exported, mail, outcomes, put, stored_bytes, zipped

PAGE, API = "/matters/acme/loads/", "/api/v1/matters/acme/loads/"
MAIL = zipped({"ann/inbox/1": mail(), "bob/inbox/1": mail(), "bob/inbox/<b>.pdf": PDF})


def form(name="mail.zip", data=MAIL, **fields):
    return {"files": [SimpleUploadedFile(name, data)], **fields}


def work(matter):
    run_job(matter.loads.first().job)
    return matter.loads.first()


def test_an_upload_is_loaded_reported_and_then_removed(matter, admin, pages_as):
    browser = pages_as(admin)
    assert "Nothing is loaded yet" in browser.get(PAGE).text
    report = browser.post(PAGE, form()).url
    assert "Waiting for a worker" in browser.get(report).text
    work(matter)
    page = browser.get(report).text
    assert "3 = 1 readable + 1 duplicate + 1 exception" in page
    assert "mail.zip/bob/inbox/&lt;b&gt;.pdf" in page
    assert list((matter.folder / "uploads").iterdir()) == []


def test_uploading_twice_adds_nothing(matter, admin, api_as):
    api = api_as(admin)
    api.post(API, form(), format="multipart")
    work(matter)
    before = exported(matter), stored_bytes(matter)
    api.post(API, form(), format="multipart")
    assert outcomes(work(matter)) == {"already_loaded": 3}
    assert (exported(matter), stored_bytes(matter)) == before


def test_the_api_reports_counts_and_reasons(matter, admin, supervisor, api_as):
    answer = api_as(admin).post(API, form(custodian="Cy"), format="multipart")
    assert (answer.status_code, answer.data["job"]["state"]) == (202, "waiting")
    work(matter)
    api, url = api_as(supervisor), f"{API}{answer.data['id']}/"
    assert [api.get(url).data[name] for name in ("files", "documents", "duplicates", "exceptions")] == [3, 1, 1, 1]
    [problem] = api.get(f"{url}problems/").data["results"]
    assert (problem["reason"], problem["document"]) == ("corrupt: the PDF is damaged or cut short", "RP-0000002")
    assert exported(matter)[0]["custodians"] == ["Cy"]


def test_a_refused_upload_says_why_and_leaves_nothing(matter, admin, api_as):
    answer = api_as(admin).post(API, form("t.csv", b"a,b\n1,2\n"), format="multipart")
    assert (answer.status_code, "text" in answer.data["detail"]) == (400, True)
    assert (matter.loads.count(), list((matter.folder / "uploads").iterdir())) == (0, [])


def test_only_admins_upload_and_reviewers_see_no_reports(matter, supervisor, reviewer, pages_as, api_as, tmp_path):
    load = load_paths(matter, [put(tmp_path, {"memo": b"memo"})])
    assert "Upload and load" not in pages_as(supervisor).get(PAGE).text
    assert pages_as(supervisor).post(PAGE, form()).status_code == 404
    assert api_as(supervisor).post(API, form(), format="multipart").status_code == 404
    for url in (PAGE, f"{PAGE}{load.pk}/", API, f"{API}{load.pk}/", f"{API}{load.pk}/problems/"):
        assert [pages_as(user).get(url).status_code for user in (supervisor, reviewer)] == [200, 404]


def test_another_matters_load_is_not_found(matter, admin, pages_as, tmp_path):
    load = load_paths(create_matter(name="Other"), [put(tmp_path, {"memo": b"memo"})])
    for url in (f"{PAGE}{load.pk}/", f"{API}{load.pk}/", f"{API}{load.pk}/problems/"):
        assert pages_as(admin).get(url).status_code == 404


def test_a_report_costs_the_same_queries_however_many_exceptions(matter, admin, pages_as, tmp_path):
    browser, costs = pages_as(admin), []
    for count in (1, 30):
        archive = put(tmp_path, {f"{count}.zip": zipped({f"{n}": PDF + b"%d %d" % (count, n) for n in range(count)})})
        url = load_paths(matter, [archive]).get_absolute_url()
        with CaptureQueriesContext(connection) as queries:
            assert browser.get(url).text.count("Corrupt") == count
        costs.append(len(queries))
    assert costs[0] == costs[1]


def test_a_load_that_cannot_write_says_so_and_finishes_when_retried(matter, admin, pages_as):
    browser, obstacle = pages_as(admin), matter.folder / "natives" / "partial"
    obstacle.mkdir(parents=True)
    report = browser.post(PAGE, form()).url
    job = work(matter).job
    assert "could not be read or written: Is a directory" in browser.get(report).text
    obstacle.rmdir()
    retry_job(job, actor=admin, send=False)
    assert outcomes(work(matter)) == {"documents": 1, "duplicates": 1, "exceptions": 1}
