"""The demo as `make run` fills it in. `python -m tests.browser.walking` goes through all its pages, not just these."""

from django.test import Client

from apps.matters.models import Counters, User
from apps.matters.progress import silent
from apps.reports.studies.models import Study
from apps.validation.certificates.standing import certificate_status
from apps.workspace.demo.filling import fill_demo
from apps.workspace.verifying import matter_faults
from tests.browser.addresses import filled_demo, find_pages
from tests.browser.walking import call_in, faults_on

ENDINGS = ["<slug:matter>/", "/code/", "/reviews/<int:pk>/", "/audit/", "/privilege-log/", "/sign-in/"]


def examine():
    """Runs on the site's own data, and returns the pages to look at."""
    demo = filled_demo()
    entries = Counters.objects.get(pk=demo.pk).audit
    fill_demo(demo.jobs.get(kind="demo"), silent)
    assert Counters.objects.get(pk=demo.pk).audit == entries, "Filling it in again changed something."
    assert list(matter_faults(demo, silent)) == []

    waiting, certified, cut_off = demo.reviews.order_by("pk")
    assert not waiting.closed_at and not waiting.field.decisions.exists()
    assert certified.closed_at and cut_off.closed_at
    status = certificate_status(certified)
    assert status.bound >= 0.8 and status.found > 100, (status.bound, status.found)
    assert [sample.answers is not None for sample in certified.samples.all()] == [True, True]
    assert certified.blind_audits.get().state == "finished"
    assert certified.studies.get().state == Study.State.DONE
    assert {volume.state for volume in demo.volumes.all()} == {"final"}
    assert demo.volumes.get(blocked_by="").documents.count() > 80
    assert demo.clawbacks.get().corrections.exists() and demo.sequestrations.get().confirmed_at
    assert demo.releases.get().state == "open" and demo.packs.get().job.state == "done"
    for person in User.objects.all():
        assert person.name.startswith("Simulated ") and not person.has_usable_password()

    (client := Client(SERVER_NAME="localhost")).force_login(certified.closings.get().closed_by)
    assert "Review documents" in client.get(demo.get_absolute_url()).text
    assert "Review documents" not in client.get(certified.get_absolute_url()).text  # That step is another review's.
    return find_pages(*ENDINGS)


def test_the_demo_has_a_whole_case_and_its_main_pages_are_accessible(site, browser):
    pages = call_in(site.start("--demo"), "tests.browser.test_full_demo.examine")
    assert all(any(each["route"].endswith(ending) for each in pages) for ending in ENDINGS)
    assert list(faults_on(browser, site.url, pages)) == []
