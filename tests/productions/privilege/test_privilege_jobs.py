"""What would keep a request waiting in a large matter."""

import pytest

from apps.matters.jobs import run_job
from apps.productions.privilege import lists, log_export
from apps.productions.privilege.hits import screening_job
from apps.productions.privilege.screen import screen_state

PAGES, API = "/matters/acme/", "/api/v1/matters/acme/"


@pytest.fixture
def pages(supervisor, pages_as):
    return pages_as(supervisor)


def test_a_long_screen_is_in_force_before_its_job_has_run_it(case, matter, pages, monkeypatch):
    monkeypatch.setattr(lists, "AT_ONCE", 0)
    case.post("privilege/", 400, terms="lunch\ndate:whenever")
    saved = case.post("privilege/", 202, terms="lunch")
    assert (saved["version"], saved["job"]["id"]) == (2, screening_job(matter).pk)
    assert all("<progress" in pages.get(PAGES + path).text for path in ("privilege/", "privilege/screen/"))
    assert "plain" in case.names(screen_state(matter).uncleared)
    assert run_job(screening_job(matter)).state == "done"
    assert "Sought as" in pages.get(f"{PAGES}privilege/screen/").text


def test_a_long_log_is_exported_by_a_job_whose_file_is_refused_once_the_log_is_edited(case, matter, pages, monkeypatch):
    case.code("header", {"Privilege": "Withhold", "Basis": ["Attorney-client"]})
    case.post("privilege-log/subjects/", 204, subjects={"header": "=SECRETSUBJECT"})
    at_once = case.post("privilege-log/export/", 200, format="csv").getvalue()
    monkeypatch.setattr(log_export, "AT_ONCE", 1)
    job = matter.jobs.get(pk=case.post("privilege-log/export/", 202, format="csv")["id"])
    file = f"privilege-log/export/{job.pk}/"
    assert case.sam.get(API + file).status_code == 409
    assert "<progress" in pages.get(PAGES + file).text
    run_job(job)
    assert b"".join(case.sam.get(API + file).streaming_content) == at_once == pages.post(PAGES + file).getvalue()
    case.post("privilege-log/subjects/withdraw/", 204, documents=["header"])
    assert "has changed since" in case.sam.get(API + file).text
    assert pages.post(f"{PAGES}privilege-log/export/").url == f"{PAGES}privilege-log/export/{job.pk + 1}/"


@pytest.mark.parametrize("change", [{"Privilege": "Redact"}, {"Basis": ["Attorney-client"]}, {"Responsive": False}])
def test_the_file_of_a_long_log_is_refused_once_a_claim_in_it_has_changed(case, matter, monkeypatch, change):
    monkeypatch.setattr(log_export, "AT_ONCE", 0)
    job = run_job(matter.jobs.get(pk=case.post("privilege-log/export/", 202, format="csv")["id"]))
    file = f"{API}privilege-log/export/{job.pk}/"
    case.code("plain", {"Responsive": False})
    assert b"Work product" in case.sam.get(file).getvalue()
    case.code("claimed", change)
    assert case.sam.get(file).status_code == 409
