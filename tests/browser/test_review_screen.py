from itertools import count

import pytest
from playwright.sync_api import expect

from tests.browser.case import Case
from tests.browser.office import PASSWORD, press, shown, wait_until_saved

HOSTILE = "<img src=x onerror=alert(1)>"
numbers = count()


@pytest.fixture(scope="module")
def office(shared_site, browser):
    case = Case(shared_site)
    case.load({"id": f"d{n}", "subject": HOSTILE, "text": f"leak number {n} {HOSTILE}"} for n in range(12))
    with browser.new_context() as context:
        case.sign_in(context.new_page(), "ann")
        case.cookies = context.storage_state()
    case.supervisor = case.api("sam", "supervisor")
    return case


@pytest.fixture
def review(office):
    """A review with a field of its own, so that each test starts with nothing coded."""
    settings = {"name": f"Leaks {next(numbers)}", "request": "leak", "certify": False}
    made = office.supervisor.post("reviews/", json=settings)
    return f"reviews/{made.json()['id']}/"


@pytest.fixture
def page(office, review, new_page):
    page = new_page(storage_state=office.cookies)
    page.goto(f"{office.home}{review}code/")
    wait_until_saved(page)
    return page


@pytest.fixture
def coded(office, review):
    return lambda: office.supervisor.get(review).json()["coded"]


def test_a_save_that_fails_is_shown_kept_across_a_reload_and_sent_once(page, coded):
    page.route("**/decisions/", lambda route: route.abort())
    first = press(page, "r")
    press(page, "n")
    expect(page.locator("#troubles")).to_contain_text("2 unsaved changes are kept")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.locator("#saving")).to_have_text("2 not saved")
    assert coded() == 0
    page.unroute("**/decisions/")
    wait_until_saved(page)
    assert coded() == 2
    assert shown(page) != first


def test_a_save_whose_answer_is_lost_is_not_doubled(office, review, page):
    page.route("**/decisions/", lambda route: (route.fetch(), route.abort()), times=2)
    press(page, "r")
    wait_until_saved(page)
    assert office.supervisor.get(f"{review}dashboard/").json()["reviewers"][0]["decisions"] == 1


def test_decisions_made_while_signed_out_are_saved_after_signing_in(page, coded):
    page.context.clear_cookies()
    press(page, "r")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in").click()
    opened.value.fill("[name=username]", "ann")
    opened.value.fill("[name=password]", PASSWORD)
    opened.value.keyboard.press("Enter")
    wait_until_saved(page)
    assert coded() == 1


def test_a_refused_save_is_shown_and_its_document_comes_back(office, page, coded):
    refused = shown(page)
    page.get_by_role("group", name="Confidentiality").get_by_label("None").check()
    office.supervisor.post(f"documents/{refused}/coding/", json={"values": {"Confidentiality": "Confidential"}})
    press(page, "r")
    expect(page.locator("#troubles")).to_contain_text(f"{refused}: Confidentiality was changed meanwhile")
    press(page, "r")
    assert shown(page) == refused
    press(page, "r")
    wait_until_saved(page)
    assert coded() == 2


def test_a_field_that_is_added_during_review_joins_the_panel(office, page):
    office.supervisor.post("fields/", json={"name": "Late", "kind": "yes_no"})
    page.keyboard.press("r")
    expect(page.get_by_role("group", name="Late")).to_be_visible()


def test_a_waiting_document_shows_what_colleagues_coded_meanwhile(office, review, page):
    with page.expect_response("**/next/") as answer:
        press(page, "n")
    third = answer.value.json()["order"][2]
    office.supervisor.post(f"documents/{third}/coding/", json={"values": {"Hot": False}})
    for _ in range(2):
        press(page, "n")
    expect(page.get_by_role("group", name="Hot").get_by_label("No")).to_be_checked()


def test_nothing_is_saved_in_the_name_of_whoever_signs_in_next(office, page, coded):
    page.context.clear_cookies()
    office.sign_in(page.context.new_page(), "rob")
    press(page, "r")
    expect(page.locator("#troubles")).to_contain_text("You are signed out. 1 unsaved change is kept")
    assert coded() == 0


def test_the_mouse_codes_once_and_leaves_the_arrows_to_scroll(page, coded):
    page.get_by_text("Attorneys' eyes only").click()
    expect(page.locator("#main")).to_be_focused()
    page.get_by_role("button", name="Relevant", exact=True).dblclick()
    wait_until_saved(page)
    assert coded() == 1


def test_undo_reopens_the_document_with_what_was_typed(page, coded):
    page.get_by_label("Notes", exact=True).first.focus()
    page.keyboard.type("run, not a key")
    page.keyboard.press("Escape")
    first = press(page, "r")
    press(page, "u")
    wait_until_saved(page)
    assert (shown(page), coded()) == (first, 0)
    expect(page.locator("#coding textarea").first).to_have_value("run, not a key")


def test_a_required_field_stops_the_key_until_it_is_filled(office, page):
    for _ in range(3):
        page.get_by_role("group", name="Privilege").get_by_label("Withhold").press("Space")
    first = shown(page)
    page.keyboard.press("r")
    expect(page.locator("#unmet")).to_have_text("Basis is required.")
    page.keyboard.press("Space")
    assert press(page, "r") == first
    wait_until_saved(page)
    values = office.supervisor.get(f"documents/{first}/coding/").json()["values"]
    assert (values["Privilege"], values["Basis"]) == ("Withhold", ["Attorney-client"])


def test_a_held_key_codes_one_document(page, coded):
    for _ in range(4):
        page.keyboard.down("r")
    wait_until_saved(page)
    assert coded() == 1


def test_a_question_comes_back_with_its_answer_and_all_text_stays_text(office, page):
    page.keyboard.press("a")
    page.keyboard.type(HOSTILE)
    asked = press(page, "Control+Enter")
    wait_until_saved(page)
    question = office.supervisor.get("questions/").json()["results"][0]
    office.supervisor.put(f"questions/{question['id']}/answer/", json={"text": f"Yes {HOSTILE}"})
    press(page, "n")
    wait_until_saved(page)
    press(page, "n")
    assert shown(page) == asked
    expect(page.locator("#remarks")).to_contain_text(f"sam answered: Yes {HOSTILE}")
    expect(page.locator("#screen img")).to_have_count(0)


def test_a_new_request_must_be_read_before_coding_goes_on(office, review, page, coded):
    office.supervisor.post(f"{review}requests/", json={"request": "leaks and drips", "change": "wording"})
    press(page, "r")
    expect(page.get_by_role("dialog")).to_contain_text("leaks and drips")
    page.keyboard.type("r ")
    page.get_by_role("button", name="I have read it").click()
    wait_until_saved(page)
    page.reload()
    wait_until_saved(page)
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert coded() == 1


def test_the_end_of_the_queue_offers_what_was_skipped(page):
    skipped = press(page, "j")
    for _ in range(10):
        press(page, "n")
    page.keyboard.press("n")
    page.get_by_role("button", name="Bring back the 1 that you skipped").click()
    assert shown(page) == skipped
    page.keyboard.press("n")
    expect(page.get_by_text("Every document is coded")).to_be_visible()


def test_a_decision_is_revisited_from_the_history(office, page):
    document = press(page, "r")
    wait_until_saved(page)
    page.goto(f"{office.home}history/")
    page.locator("tbody a").first.click()
    page.get_by_role("group", name="Hot").get_by_label("Yes").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    assert office.supervisor.get(f"documents/{document}/coding/").json()["values"]["Hot"] is True
