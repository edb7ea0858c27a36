"""What the home page and the API say to do next. The browser test of a whole case follows the plain path."""

from functools import cache

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.coding.fields import create_field
from apps.matters.models import Matter
from apps.modeling.reviews import create_review
from apps.modeling.rounds import run_round
from apps.productions.privilege import hits, lists, log_export
from apps.productions.privilege.readers import set_readers
from apps.workspace.demo.starting import call_for_the_rest
from tests.desk import Desk
from tests.productions.cases import Case
from tests.productions.counsel import API, PAGES, Counsel


@pytest.fixture
def told(api_as, pages_as):
    """told(user) gives the words on their buttons, the first of which is their next step."""

    api_as, pages_as, seen = cache(api_as), cache(pages_as), set()

    def ask(user):
        guide = api_as(user).get(f"{API}next/").json()
        steps = [guide["next"], *guide["instead"]]
        if (first := steps[0])["action"] not in seen:
            seen.add(first["action"])
            assert f">{first['action'] or first['title']}<" in pages_as(user).get(PAGES).text
            assert pages_as(user).get(first["page"] or PAGES).status_code == 200
        return [step["action"] or step["title"] for step in steps]

    return ask


def test_each_role_is_told_only_what_it_can_do(matter, add_texts, admin, supervisor, member, told, api_as):
    assert (told(admin), told(supervisor)) == (["Load documents"], ["Load"])
    add_texts(a="a leak", b="lunch", c="golf")
    assert told(supervisor) == ["Search and cull", "Start a review"]
    run_round(review := create_review(matter, name="Leaks", request="leak", actor=None))
    assert (told(admin), told(supervisor)) == (["Invite reviewers", "Review documents"], ["Review documents"])

    rae = Desk(api_as(reviewer := member("rae")), review)
    assert told(reviewer) == told(admin) == ["Review documents"]
    assert rae.client.get(f"{API}next/").json()["steps"] == []
    rae.next()
    rae.decide("a", values={"Privilege": "Withhold", "Basis": ["Attorney-client"]})
    assert told(supervisor) == ["The collection is complete", "Review documents"]
    asked = rae.post("questions/", 201, document="b", text="Is soup a leak?")
    rae.decide("c", False)
    assert told(reviewer) == ["Nothing waits for you"]
    assert told(supervisor) == ["Answer 1 question", "The collection is complete"]
    api_as(supervisor).put(f"{API}questions/{asked['id']}/answer/", {"text": "No."})
    rae.decide("b", False)
    assert (told(supervisor), told(reviewer)) == (["Close the review"], ["Nothing waits for you"])
    set_readers(matter, ["rae"], actor=supervisor)
    assert told(reviewer) == ["Review for privilege"]

    sam = Desk(api_as(supervisor), review)
    sam.post("close/", 200)
    assert told(supervisor) == ["Draw a blind audit", "Set up the privilege screen"]
    queue = sam.post("audits/", 201, auditors=["ada"])["queue"]
    assert told(admin) == ["Audit 1: 3 to read"]
    assert told(supervisor) == ["See the audit", "Set up the privilege screen"]
    ada = Desk(api_as(admin), review)
    for name in ada.next(queue=queue):
        ada.decide(name, name != "c", queue=queue)
    assert told(supervisor) == ["Finish the audit"]
    sam.post("audits/1/finish/", 200)
    assert told(supervisor) == ["Settle the disagreements", "Set up the privilege screen"]


def test_steps_fall_due_again_when_the_case_moves_on(matter, supervisor, told, api_as):
    case, sam = Case(matter, supervisor), Counsel(matter, api_as(supervisor))
    case.add("report", "The pipeline passed.")
    case.add("advice", "Our solicitor fears treble damages.")
    case.settle()
    review = f"reviews/{create_review(matter, name='Leaks', request='pipeline', actor=None).pk}/"
    sam.post(f"{review}close/")
    case.screen()
    assert told(supervisor) == ["Review for privilege"]
    case.code("advice", level=2, Privilege="Withhold")

    def produce(query):
        asked = sam.post("productions/checks/", query=query, prefix="A")
        sam.post(f"productions/checks/{asked['id']}/stage/")
        sam.work()
        volume = f"productions/volumes/{matter.volumes.last().pk}/"
        sam.post(f"{volume}finalise/", recipient="Brill")
        assert told(supervisor) == [f"Go to {matter.volumes.last()}"]
        sam.get(f"{volume}download/")

    def log_and_disclose():
        assert told(supervisor) == ["Go to the privilege log"]
        sam.client.post(f"{API}privilege-log/export/")
        assert told(supervisor) == ["Go to disclosure packs"]

    assert told(supervisor) == ["New production"]
    produce("Responsive:yes")
    log_and_disclose()
    sam.post("packs/")
    assert told(supervisor) == ["Go to disclosure packs"]
    sam.get("packs/1/pack.zip")
    assert told(supervisor) == ["Every step is done"]

    case.add("late", "The pipeline leaked after all.")
    case.settle()
    assert told(supervisor) == ["Go to the dashboard", "New production"]
    assert sam.get("next/")["instead"][0]["page"].endswith("?q=outstanding%3Ayes")
    sam.post(f"{review}reopen/")
    sam.post(f"{review}close/")
    case.screen("solicitor\nbarrister")
    produce("outstanding:yes")
    log_and_disclose()
    assert sam.get("next/")["next"]["summary"] == "Pack 1 is out of date"


@pytest.fixture
def reviewed(matter, supervisor, api_as):
    case, sam = Case(matter, supervisor), Counsel(matter, api_as(supervisor))
    case.add("report", "The pipeline passed.")
    case.add("advice", "Our solicitor fears treble damages.")
    case.settle()
    sam.post(f"reviews/{create_review(matter, name='Leaks', request='pipeline', actor=None).pk}/close/")
    return case, sam


def test_a_closed_review_does_not_offer_the_step_of_its_namesake(matter, reviewed, supervisor, pages_as):
    closed, pages = matter.reviews.get(), pages_as(supervisor)
    assert 'aria-label="Next step"' in pages.get(closed.get_absolute_url()).text
    field = create_field(matter, name="Damages", kind="yes_no", actor=None)
    other = create_review(matter, name=closed.name, request="damages", field=field, actor=None)
    case, sam = reviewed
    case.screen("barrister")
    case.code("report", Damages=True)
    case.code("advice", Damages=False)
    assert f"/{other.pk}/" in sam.get("next/")["next"]["page"]
    assert 'aria-label="Next step"' not in pages.get(closed.get_absolute_url()).text


def test_documents_that_came_later_to_one_review_do_not_hide_another(matter, reviewed, supervisor, told):
    case, _ = reviewed
    case.add("late", "The pipeline leaked after all.")
    case.settle()
    field = create_field(matter, name="Damages", kind="yes_no", actor=None)
    create_review(matter, name="Damages", request="damages", field=field, actor=None)
    assert told(supervisor) == ["Go to the dashboard", "Draw a blind audit", "Review documents"]


def test_the_home_page_leaves_a_long_screen_to_its_job(matter, reviewed, supervisor, member, told, monkeypatch):
    (case, sam), reader = reviewed, member("rae")
    set_readers(matter, ["rae"], actor=supervisor)
    monkeypatch.setattr(lists, "AT_ONCE", 0)
    case.screen()
    assert (told(supervisor), told(reader)) == (["See the screen"], ["Nothing waits for you"])
    assert not hits._path(matter).exists()
    sam.work()
    assert told(supervisor) == told(reader) == ["Review for privilege"]


def test_a_check_or_a_volume_whose_job_failed_is_said_to_have_stopped(matter, reviewed, supervisor, told):
    case, sam = reviewed
    case.screen("barrister")
    asked = sam.client.post(f"{API}productions/checks/", {"query": "Responsive:yes", "prefix": "A"}).json()
    job = matter.jobs.filter(pk=matter.production_checks.get().job_id)
    job.update(state="failed")
    assert told(supervisor) == ["See why it stopped"]
    job.update(state="waiting")
    sam.work()
    sam.post(f"productions/checks/{asked['id']}/stage/")
    assert told(supervisor) == [f"See {matter.volumes.get()}"]
    matter.jobs.filter(pk=matter.volumes.get().job_id).update(state="failed")
    assert told(supervisor) == ["See why it stopped"]


def test_a_long_log_is_owed_until_its_file_is_downloaded(reviewed, supervisor, told, monkeypatch):
    case, sam = reviewed
    case.screen()
    for name in ("report", "advice"):
        case.code(name, level=2, Privilege="Withhold")
    monkeypatch.setattr(log_export, "AT_ONCE", 0)
    job = sam.post("privilege-log/export/")
    assert told(supervisor) == ["Go to the privilege log"]
    sam.get(f"privilege-log/export/{job['id']}/")
    assert told(supervisor) == ["Go to disclosure packs"]


def test_the_queries_do_not_grow_with_the_documents(matter, supervisor, api_as):
    case, sam, counts = Case(matter, supervisor), Counsel(matter, api_as(supervisor)), []
    review = f"reviews/{create_review(matter, name='Leaks', request='pipeline', actor=None).pk}/"
    for size in (1, 12):
        for number in range(size):
            case.add(f"{size}-{number}", "pipeline")
        case.settle(analysed=False)
        sam.post(f"{review}close/")
        case.screen(f"solicitor{size}")
        assert sam.get("next/")["next"]["name"] == "produce"
        with CaptureQueriesContext(connection) as queries:
            sam.get("next/")
        counts.append(len(queries))
        sam.post(f"{review}reopen/")
    assert counts[0] == counts[1]


def test_a_newcomer_to_the_demo_is_not_given_the_simulated_supervisors_work(matter, review, supervisor, told, desk):
    desk(supervisor).post("questions/", 201, document="pipe0", text="Is a drip a leak?")
    Matter.objects.filter(pk=matter.pk).update(synthetic=True)
    assert told(supervisor)[0] == "Answer 1 question"
    call_for_the_rest(matter)
    assert told(supervisor) == ["Review documents"]
