"""An SAL and an SPL review, each from its control set to its validation, and a review that starts from a cluster.

Samples are drawn from secret seeds, so what is asserted here holds whichever documents they fall on.
"""

import json
import re

import pytest
from playwright.sync_api import expect

from benchmarks.site import wait_until
from tests.browser.office import accept, shown, wait_for_job, wait_until_saved
from tests.sites import migrated_site

TEXTS = {"leak": "The pipeline leak began at a cracked weld seam.", "lunch": "Soup and salad are on the menu."}


def is_relevant(name):
    return name.startswith("leak")


@pytest.fixture(scope="module")
def site():
    with migrated_site(analyses=True) as site:
        rows = [
            {"id": f"{name}{n}", "text": f"{text} Item {name}{n}."} for name, text in TEXTS.items() for n in range(35)
        ]
        (site.folder / "mail.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        site.run("load", "spill", "mail.jsonl")
        site.start()
        yield site


@pytest.fixture(scope="module")
def sam(site, browser):
    """A supervisor's cookies, and their API."""
    with browser.new_context() as context:
        accept(context.new_page(), site.add_user("sam", "spill", "supervisor"))
        return context.storage_state(), site.api("sam", "spill")


class Office:
    """A supervisor who takes the steps in a browser, and codes rightly by script."""

    def __init__(self, site, sam, new_page, protocol):
        self.home = f"{site.url}/matters/spill/"
        self.page = page = new_page(storage_state=sam[0])
        self.api = sam[1]
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{self.home}reviews/new/")
        page.get_by_label("Name").fill(f"Leaks by {protocol}")
        page.get_by_label("Request for production").fill("pipeline leak")
        expect(page.get_by_label("Protocol")).to_be_hidden()
        page.get_by_text("Use another protocol").click()
        page.get_by_label("Protocol").select_option(protocol)
        self.click("Start the review", "First comes a control set")
        self.tab, self.review = page.url, re.search(r"reviews/\d+/", page.url)[0]
        self.api.patch(self.review, json={"batch": 1000}).raise_for_status()

    def click(self, button, then):
        self.page.get_by_role("button", name=button, exact=True).click()
        expect(self.page.locator("#sentence")).to_contain_text(then)
        wait_for_job(self.page)

    def set(self, **values):
        self.page.locator("#settings summary").click()
        for name, value in values.items():
            self.page.fill(f"[name={name}]", str(value))
        self.click("Save settings", "control set")
        expect(self.page.locator("#settings form")).to_be_hidden()

    def code(self, queue="ranked"):
        names = self.api.post(f"{self.review}next/", json={"count": 100, "queue": queue}).json()["order"]
        for name in names:
            body = {"document": name, "relevant": is_relevant(name), "queue": queue}
            self.api.post(f"{self.review}decisions/", json=body).raise_for_status()
        self.page.goto(self.tab)
        return names

    def sample(self, button, size, then):
        self.page.get_by_label("Documents to draw").fill(str(size))
        self.page.get_by_role("button", name=button).click()
        names = self.code(self.page.get_by_role("link", name="Code it").get_attribute("href").partition("queue=")[2])
        self.click("Read the result", then)
        return names

    def step(self, button, then):
        """The page loads itself again when the job ends."""
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=button).click()
        expect(self.page.locator("#sentence")).to_contain_text(then)
        wait_for_job(self.page)


def test_an_sal_review_is_trained_until_stable_cut_off_read_and_validated(site, sam, new_page):
    office = Office(site, sam, new_page, "sal")
    page = office.page
    office.set(round_size=4, patience=1, tolerance=100, target=100)
    page.goto(f"{office.home}{office.review}code/")
    expect(page.locator("#awaited")).to_contain_text("A supervisor has yet to draw a sample")
    page.get_by_role("link", name="Go to the protocol").click()
    control = office.sample("Draw the control set", 18, "Choose the seeds")
    office.click("Choose the seeds", "The seed set has 4 of its 4 documents to read")

    page.get_by_role("link", name="Review documents").click()
    for _ in range(4):
        name = shown(page)
        assert is_relevant(name) and name not in control
        page.keyboard.press("r")
        expect(page.locator(f'.document[data-id="{name}"]')).to_have_count(0)
    wait_until_saved(page)
    expect(page.locator("#awaited")).to_contain_text("Round 1 of training is read")
    page.goto(office.tab)
    office.step("Finish the round", "Round 2 has 4")
    assert not set(office.code()) & set(control)
    office.step("Finish the round", "Training is stable")
    expect(page.locator("#measure-figure canvas")).to_be_visible()
    expect(page.locator("#rounds tbody tr td:nth-child(5)")).to_have_text(["4", "8"])

    office.step("Freeze the model", "Pick the cut-off")
    expect(page.locator("#cut canvas")).to_have_count(3)
    expect(page.locator("#cut tr:has(:checked)")).to_contain_text("Suggested for 100% recall")
    page.get_by_label("Top 50%").check()
    office.click("Review what is above it", "sent to reviewers")
    assert any(map(is_relevant, office.code()))
    expect(page.locator("#sentence")).to_contain_text("Validate the result")
    assert not any(map(is_relevant, office.sample("Draw the elusion test", 6, "The recall of the review is 100%")))
    page.get_by_role("link", name="Dashboard").click()
    expect(page.locator("#verdict")).to_contain_text("The recall of the review is 100%")
    expect(page.locator("#found")).to_have_text("35")
    expect(page.locator("#outlook")).to_be_hidden()


def test_an_spl_review_stops_at_its_limit_and_its_predictions_are_accepted_and_validated(site, sam, new_page):
    office = Office(site, sam, new_page, "spl")
    page = office.page
    expect(page.locator("[name=rounds]")).to_have_value("7")
    office.api.patch(f"{office.review}protocol/", json={"round_size": 3, "rounds": 2}).raise_for_status()
    read = office.sample("Draw the control set", 18, "Choose the seeds")
    page.get_by_label("The hits of a search").check()
    page.get_by_label("Query").fill("weld")
    office.step("Choose the seeds", "The seed set has 3")
    read += office.code()
    office.step("Finish the round", "Round 2 has 3")
    read += office.code()
    office.step("Finish the round", "reached its limit of 2")
    office.step("Freeze the model", "Pick the cut-off")

    page.get_by_label("Top 50%").check()
    office.click("Accept it as predicted", "accepted as predicted")
    assert office.code() == [] and len(set(read)) == office.api.get(office.review).json()["coded"] == 24
    page.locator("#predictions div", has_text="Accepted as predicted").get_by_role("link").click()
    accepted = office.api.get("search/", params={"q": page.input_value("[name=q]"), "limit": 100}).json()["results"]
    assert {f"leak{n}" for n in range(35)} - set(read) <= {row["id"] for row in accepted}
    page.goto(office.tab)
    office.sample("Draw the elusion test", 20, "what was read and what was accepted as predicted")
    expect(page.locator("#validation")).to_contain_text("Accepted as predicted")
    assert "sound" in site.run("verify", "spill")


def test_a_review_starts_from_the_labelled_centres_of_a_cluster_on_the_map(site, new_page):
    page, api = accept(new_page(), site.add_user("cleo", "spill", "supervisor")), site.api("cleo", "spill")
    wait_until(lambda: api.get("clusterings/0/").status_code == 200, "the clusters", every=0.3)
    page.goto(f"{site.url}/matters/spill/clusters/?review=0")
    tiles = page.get_by_role("group", name="Map of the clusters").get_by_role("link")
    leaks = tiles.filter(has_text=re.compile("pipeline|weld")).first
    leaks.focus()
    page.keyboard.press("Enter")
    centre = page.locator(".centre").first
    expect(centre).to_contain_text(TEXTS["leak"])
    labelled = centre.get_attribute("data-id")
    centre.get_by_label("Responsive", exact=True).check()
    page.get_by_label("Name of the new review").fill("From the map")
    page.get_by_label("Its request for production").fill("Anything of note")
    page.get_by_role("button", name="Save labels and seed the review").click()
    expect(page.get_by_text("1 label saved.")).to_be_visible()

    # The request has no word of any document, so only the label can put leaks first.
    review = re.search(r"reviews/\d+/", page.url)[0]
    wait_until(lambda: api.get(review).json()["trained_on"] == 1, "a round")
    page.goto(f"{site.url}/matters/spill/{review}code/")
    assert is_relevant(shown(page)) and shown(page) != labelled
    page.goto(f"{site.url}/matters/spill/clusters/")
    expect(leaks).to_contain_text("1 of 1")
    expect(tiles.filter(has_text=re.compile("salad|menu", re.IGNORECASE)).first).to_contain_text("Unread")
