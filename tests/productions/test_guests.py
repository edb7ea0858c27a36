import re

import pytest

from apps.documents.builders import build_derived
from apps.documents.models import Document
from apps.matters.access import matters_open_to
from apps.matters.invitations import invite
from apps.matters.members import remove_member, set_role
from apps.matters.models import Role
from apps.matters.progress import silent
from apps.modeling.judgments import judgments_of
from apps.modeling.reviews import create_review
from apps.productions.models import Released
from apps.queues.side_queues import open_to
from apps.validation.agreement.teams import members_of
from apps.validation.audits.auditing import people_of
from apps.validation.samples.drawing import start_sample
from apps.validation.samples.ending import finish_sample
from tests.crawling import crawl, holding
from tests.desk import Desk
from tests.productions.cases import Case
from tests.productions.counsel import ADVICE, API, PAGES, Counsel

SEAM = "The weld seam at the Tulsa compressor station cracked twice in March, and nobody told the county inspector."
OWN = {"/", "/account/", "/sign-in/", "/api/v1/matters/", "/api/v1/schema/", "/api/v1/docs/"}
OWN |= {"/sign-in/code/", "/sign-in/forgotten/", "/account/second-factor/", "/account/activity/"}
OWN |= {"/api/v1/tokens/", "/api/v1/tokens/<int:pk>/"}


@pytest.fixture
def guest(member):
    return member("gus", Role.GUEST)


@pytest.fixture
def case(matter, member):
    case = Case(matter, member("quillfeather", Role.SUPERVISOR))
    case.add("id-seam", SEAM, subject="<b>Seam</b>")
    case.add("id-memo", "Memo on the quokka reserve", under="id-seam", kind="text", subject="")
    case.add("id-chart", "Pressure chart", under="id-seam", kind="text", subject="")
    Document.objects.filter(identifier="id-memo").update(name="wombat.txt")
    Document.objects.filter(identifier="id-chart").update(name="numbat.txt")
    case.add("id-advice", ADVICE, subject="Advice")
    case.add("id-lunch", "Soup is on the menu", subject="Lunch")
    case.add("id-unread", "Nobody has coded the platypus", subject="Unread", read=False)
    for name in ("id-memo", "id-advice"):
        case.code(name, Privilege="Withhold")
    case.code("id-seam", Notes="echidna")
    case.code("id-lunch", Responsive=False)
    case.settle()
    case.screen()
    case.review = create_review(matter, name="Kookaburra", request="weld", certify=False, actor=None)
    return case


@pytest.fixture
def counsel(case, api_as):
    return Counsel(case.matter, api_as(case.supervisor))


def release(case, counsel, **terms):
    number = counsel.post("releases/", review=case.review.pk, name="Seed set", guests=["gus"], **terms)["number"]
    return counsel.get(f"releases/{number}/")


def titles(api, number=1):
    rows = api.get(f"{API}guest/releases/{number}/documents/").json()["results"]
    return {row["heading"]["title"]: row["place"] for row in rows}


def test_a_guest_reaches_the_release_and_nothing_else(case, counsel, guest, matter):
    made = release(case, counsel)
    assert (made["state"], made["showing"]) == ("open", 3)
    assert made["held_back"] == {"privileged": 2, "blocked": 0, "unavailable": 0}

    # A page has one role for every method, and an API route has two.
    visits = crawl(guest, matter, only=lambda route: not re.search("/guest/|^/api/", route))
    visits += crawl(guest, matter, changing=True, only=lambda route: re.match("/api/(?!.*/guest/|v1/schema)", route))
    assert len(visits) > 600
    assert {visit.route for visit in visits if visit.status != 404} <= OWN
    theirs = crawl(guest, matter, rows=3, only=lambda route: "/guest/" in route)
    assert {visit.status for visit in theirs if "/pages/" not in visit.route} == {200}
    assert len(holding(theirs, "Tulsa compressor")) == 2
    assert holding([visit for visit in theirs if "/api/" not in visit.route], "<b>Seam") == []
    secrets = "zanzibar quokka wombat numbat platypus echidna kookaburra quillfeather id-seam id-lunch id-chart"
    assert holding(visits + theirs, *secrets.split()) == []
    assert matter.audit_entries.filter(event="release.viewed", actor="gus").count() == 6


def test_a_guest_is_nobodys_colleague(case, counsel, guest, matter, member, admin, reviewer, api_as, pages_as):
    release(case, counsel)
    assert guest not in [*members_of(matter), *people_of(matter)] and not matters_open_to(guest)
    assert f"{PAGES}guest/" in pages_as(guest).get("/").text
    assert pages_as(guest).post(invite(matter, role=Role.GUEST, actor=admin)).url == f"{PAGES}guest/"
    for other in (member("gwen", Role.GUEST), reviewer):
        assert api_as(other).get(f"{API}guest/releases/1/documents/1/").status_code == 404
    assert "not a guest" in counsel.refusal("releases/1/", "put", guests=["rae"])
    remove_member(matter, guest, actor=admin)
    set_role(matter, guest, Role.GUEST, actor=admin)
    assert api_as(guest).get(f"{API}guest/releases/").json()["results"] == []


def test_the_check_blocks_a_release_and_a_later_claim_hides_at_once(case, counsel, guest, api_as):
    case.add("id-forward", f"See below.\n\n{ADVICE}", subject="Forward")
    case.add("id-reply", f"I agree.\n\n{SEAM}", subject="Reply")
    case.settle()
    made, api = release(case, counsel), api_as(guest)
    assert (made["state"], [each["rule"] for each in made["findings"]]) == ("blocked", ["carrier"])
    assert api.get(f"{API}guest/releases/1/documents/").status_code == 404
    counsel.post("releases/1/check/", hold_back=True)
    assert counsel.get("releases/1/")["held_back"]["blocked"] == 1
    places = titles(api)
    assert places.keys() == {"<b>Seam</b>", "File (text)", "Lunch", "Reply"}

    case.code("id-seam", Privilege="Withhold")
    assert titles(api).keys() == {"File (text)", "Lunch"}
    assert api.get(f"{API}guest/releases/1/documents/{places['Reply']}/").status_code == 404
    case.code("id-seam", Privilege="None")
    case.code("id-lunch", Privilege="Redact")
    assert titles(api).keys() == places.keys() - {"Lunch"}

    assert release(case, counsel, query="Forward")["state"] == "blocked"
    counsel.post("releases/2/check/", override="The court ruled on it.")
    assert titles(api, 2).keys() == {"Forward"}
    counsel.client.delete(f"{API}releases/2/")
    assert api.get(f"{API}guest/releases/2/documents/1/").status_code == 404

    build_derived(case.matter, silent)
    assert counsel.faults() == []
    Released.objects.filter(release__number=2).update(relevant=False)
    assert counsel.faults() == ["R2-00001 of release 2 is damaged or was altered."]


def test_a_dispute_is_adjudicated_and_its_outcome_trains(case, counsel, guest, api_as, pages_as):
    review, api, pages = case.review, api_as(guest), pages_as(guest)
    sample = start_sample(review, kind="search", query="soup", size=1, actor=case.supervisor)
    assert "once it has ended" in counsel.refusal(
        "releases/", review=review.pk, name="S", guests=["gus"], training=False
    )
    finish_sample(sample, actor=case.supervisor)
    release(case, counsel, training=False)
    reader, disputes = f"{PAGES}guest/releases/1/documents/1/", f"{API}guest/releases/1/disputes/"
    assert "Say why" in pages.post(reader, {"reason": " "}).text
    assert "Awaiting a ruling" in pages.post(reader, {"reason": "Soup is <i>code</i>"}, follow=True).text
    assert api.post(disputes, {"place": 1, "reason": "Again"}).status_code == 409

    [dispute], desk = counsel.get("releases/1/disputes/")["results"], Desk(counsel.client, review)
    assert not open_to(review, guest).filter(level=3).exists()
    [served] = desk.post("next/", 200, queue=dispute["queue"], html=True)["documents"]
    assert "Soup is &lt;i&gt;code" in served["competing_html"]
    review.refresh_from_db()
    calls = review.calls
    desk.decide("id-lunch", True, queue=dispute["queue"])
    review.refresh_from_db()
    taught = judgments_of(review).training
    assert review.calls > calls and taught["relevant"][taught["number"] == case.numbers["id-lunch"]].tolist() == [True]
    [outcome] = api.get(disputes).json()["results"]
    assert (outcome["outcome"], outcome["relevant"]) == ("changed", True)
    assert "Changed to responsive" in pages.get(reader).text

    # The earlier ruling does not answer a new dispute.
    release(case, counsel, training=False)
    assert api.post(f"{API}guest/releases/2/disputes/", {"place": 1, "reason": "No"}).json()["outcome"] == "waiting"
    assert desk.next(queue=counsel.get("releases/2/disputes/")["results"][0]["queue"]) == ["id-lunch"]
