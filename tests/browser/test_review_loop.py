"""The whole loop, through the pages alone, with real workers."""

import zipfile
from email.message import EmailMessage

from playwright.sync_api import expect

from benchmarks.site import wait_until
from tests.browser.office import accept, open_section, press, shown, wait_for_job, wait_until_saved

# Nothing ties the welding mail to the request, except what the attorneys decide about the leak mail.
TOPICS = {
    "leak": (14, "The pipeline leak began at a cracked weld seam."),
    "weld": (20, "Another weld seam has cracked."),
    "lunch": (60, "Soup and salad are on the menu."),
    "golf": (60, "The golf outing starts at nine."),
    "tax": (60, "Your tax forms are due."),
}


def write_mailboxes(path):
    with zipfile.ZipFile(path, "w") as archive:
        for topic, (count, text) in TOPICS.items():
            for n in range(count):
                message = EmailMessage()
                message["From"], message["To"], message["Subject"] = "a@example.com", "b@example.com", f"{topic} {n}"
                message.set_content(text)
                archive.writestr(f"{('lee', 'kim')[n % 2]}/inbox/{topic}{n}.", bytes(message))
    return path


def topic_shown(page):
    return page.inner_text(".document h2").split()[0]


def invite(admin, new_page, name, role):
    open_section(admin, "Manage", "People")
    admin.get_by_label("Role", exact=True).select_option(role)
    admin.get_by_role("button", name="Create link").click()
    return accept(new_page(), admin.locator("input[readonly]").input_value(), name)


def test_two_attorneys_code_at_once_and_the_queue_learns(site, new_page, tmp_path):
    admin = accept(new_page(), site.start().first_admin_link, "ada")
    admin.goto(f"{site.url}/new-matter/")
    admin.fill("[name=name]", "Spill")
    admin.keyboard.press("Enter")
    admin.get_by_role("link", name="Load documents").click()
    admin.set_input_files("input[type=file]", write_mailboxes(tmp_path / "mail.zip"))
    admin.get_by_role("button", name="Upload and load").click()
    api = site.api("ada", "spill")
    expect(admin.get_by_text("214 = 214 readable")).to_be_visible()
    wait_for_job(admin)

    supervisor = invite(admin, new_page, "sam", "supervisor")
    supervisor.get_by_role("link", name="Start a review").click()
    supervisor.get_by_label("Name").fill("Leaks")
    supervisor.get_by_label("Request for production").fill("All documents about a pipeline leak")
    supervisor.get_by_role("button", name="Start the review").click()
    expect(supervisor.get_by_text("Nobody has read a document yet")).to_be_visible()
    review = f"reviews/{api.get('reviews/').json()['results'][0]['id']}/"
    api.patch(f"{review}certificate/", json={"certify": False}).raise_for_status()  # The ranking alone is on test.
    wait_until(lambda: api.get(review).json()["rounds"], "the first round")
    documents = api.get("documents/", params={"limit": 1000}).json()["results"]
    welds = [document["id"] for document in documents if document["subject"].startswith("weld")]
    scores_before = [_score(api, weld) for weld in welds]

    attorneys = [invite(admin, new_page, name, "reviewer") for name in ("ann", "bob")]
    for page in attorneys:
        page.get_by_role("link", name="Review documents").click()
        expect(page.locator(".document mark").first).to_be_visible()
    read = {}
    for _ in range(22):
        for page in attorneys:
            assert shown(page) not in read
            topic = topic_shown(page)
            read[press(page, "r" if topic in ("leak", "weld") else "n")] = topic
        for page in attorneys:
            wait_until_saved(page)
        wait_until(lambda: api.get(review).json()["trained_on"] == len(read), "the model", every=0.15)

    # Chance would put 3 of the 20 among the 30 documents read after the leak mail.
    assert len(set(welds) & set(read)) == 20
    assert all(_score(api, weld) > before for weld, before in zip(welds, scores_before, strict=True))
    expect(supervisor.locator("#read")).to_have_text("44")
    expect(supervisor.locator("#found")).to_have_text("34")
    expect(supervisor.locator("#training")).to_contain_text("on 44 decisions; up to date")
    expect(supervisor.locator("#gain-chart canvas")).to_be_visible()
    expect(supervisor.locator("#pace tbody tr")).to_have_count(2)
    assert "sound" in site.run("verify", "spill")


def _score(api, document):
    return api.get(f"documents/{document}/scores/").json()[0]["score"]
