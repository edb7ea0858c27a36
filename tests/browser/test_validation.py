"""From the first decision to a certified stop, an elusion test and an adjudicated audit.

The draws come from secret seeds, so what is asserted here holds whichever documents they fall on.
"""

import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.browser.office import press, shown, wait_until_saved

TOPICS = {
    "leak": (70, "The pipeline leak began at a cracked weld seam."),
    "lunch": (70, "Soup and salad are on the menu."),
    "golf": (70, "The golf outing starts at nine."),
}


def is_relevant(name):
    return name.startswith("leak")


def code_by_key(page, count):
    for _ in range(count):
        press(page, "r" if is_relevant(shown(page)) else "n")
    wait_until_saved(page)


def code_by_api(api, review, queue):
    """One batch, rightly. False if there was none."""
    names = api.post(f"{review}next/", json={"count": 10, "queue": queue}).raise_for_status().json()["order"]
    for name in names:
        body = {"document": name, "relevant": is_relevant(name), "queue": queue}
        api.post(f"{review}decisions/", json=body).raise_for_status()
    return bool(names)


def code_blind(page, api, home, review, queue_name):
    """From the home page's link: two documents by key, and the rest by script."""
    page.goto(home)
    page.get_by_role("link", name=re.compile(f"{queue_name}.* to read")).click()
    expect(page.get_by_text("You are coding blind")).to_be_visible()
    for _ in range(2):
        expect(page.locator(".document")).to_be_visible()
        expect(page.locator(".document mark, #remarks > *")).to_have_count(0)
        code_by_key(page, 1)
    [queue] = parse_qs(urlsplit(page.url).query)["queue"]
    page.goto("about:blank")
    while code_by_api(api, review, queue):
        pass


def test_a_review_is_certified_then_sampled_audited_and_adjudicated(case, new_page):
    case.load({"id": f"{name}{n}", "text": text} for name, (count, text) in TOPICS.items() for n in range(count))
    sam, ann = case.sign_in(new_page(), "sam", "supervisor"), case.sign_in(new_page(), "ann")
    home, sams, anns = case.home, case.api("sam"), case.api("ann")
    made = sams.post("reviews/", json={"name": "Leaks", "request": "pipeline leak", "batch": 20}).raise_for_status()
    review = f"reviews/{made.json()['id']}/"

    sam.goto(home + review)
    expect(sam.locator("#verdict")).to_contain_text("no evidence")
    sam.get_by_role("button", name="The collection is complete").click()
    ann.goto(home)
    ann.get_by_role("link", name="Review documents").click()
    while not is_relevant(shown(ann)):
        code_by_key(ann, 1)
    overlooked = press(ann, "n")
    code_by_key(ann, 3)
    ann.goto("about:blank")
    while not (figures := sams.get(f"{review}dashboard/").json())["may_stop"]:
        assert code_by_api(anns, review, "ranked")
    assert figures["unread"] > 20
    expect(sam.locator("#verdict")).to_contain_text(re.compile(r"At least \d.* with 95% confidence.* You may stop\."))
    sam.get_by_role("link", name="Close the review").click()
    sam.get_by_role("button", name="Close the review").click()
    expect(sam.locator("#verdict")).to_contain_text("The review is closed")

    tabs = sam.get_by_role("navigation", name="This review")
    tabs.get_by_role("link", name="Samples").click()
    sam.get_by_role("link", name="Elusion test").click()
    sam.get_by_label("Documents to draw").fill("12")
    sam.get_by_role("button", name="Draw sample").click()
    expect(sam.locator("#sentence")).to_contain_text("unfinished")
    code_blind(ann, anns, home, review, "Sample")
    sam.reload()
    sam.get_by_role("button", name="Read the result").click()
    expect(sam.locator(".stats")).to_contain_text("Recall at the draw")

    tabs.get_by_role("link", name="Audit").click()
    sam.get_by_role("link", name="Draw a blind audit").click()
    sam.get_by_label("sam", exact=True).check()
    sam.get_by_label("Coded responsive").fill("10")
    sam.get_by_label("Unread").fill("10")
    sam.get_by_role("button", name="Draw the audit").click()
    expect(sam.locator("#progress")).to_contain_text("There is no figure")
    audit = sam.url
    sam.goto(f"{home}documents/?id={overlooked}")
    expect(sam.get_by_text("You have this document to code blind")).to_be_visible()
    code_blind(sam, sams, home, review, "Audit 1")
    sam.goto(audit)
    sam.get_by_role("button", name="Finish and see the result").click()
    expect(sam.locator("#result-blind")).to_contain_text(re.compile(r"recall is \d\d(\.\d)?% .* precision 100%"))
    expect(sam.locator("#disagreements tr", has_text=re.compile(rf"{overlooked}\s"))).to_contain_text("Miss")
    blind_result, misses = sam.inner_text("#result-blind"), sam.locator("#disagreements tbody tr").count()

    sam.get_by_role("button", name="Send to adjudication").click()
    sam.get_by_role("link", name="Adjudicate", exact=True).click()
    for _ in range(misses):
        name = shown(sam)
        said = [r"Not responsive\s+ann\s+First level"] * (name == overlooked) + [r"Responsive\s+sam\s+Blind"]
        expect(sam.locator(".competing li")).to_have_text([re.compile(each, re.IGNORECASE) for each in said])
        sam.keyboard.press("r")
        expect(sam.locator(f'.document[data-id="{name}"]')).to_have_count(0)
    expect(sam.get_by_text("This queue is done")).to_be_visible()
    sam.goto(audit)
    sam.get_by_role("button", name="Finish adjudication").click()
    expect(sam.locator("#result-adjudicated")).to_contain_text("This favours the review")
    assert sam.inner_text("#result-blind") == blind_result
    assert list(sams.get(f"documents/{overlooked}/coding/").json()["values"].values()) == [True]

    tabs.get_by_role("link", name="Dashboard").click()
    expect(sam.locator("#results")).to_contain_text(re.compile(r"Elusion test.*After adjudication", re.DOTALL))
    assert "sound" in case.run("verify")
