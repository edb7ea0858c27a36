"""A small case from its upload to a downloaded production, privilege log and pack, through the pages."""

import csv
import hashlib
import re
import zipfile
from email.message import EmailMessage

import pypdfium2
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from tests.browser.office import accept, download, open_section, press, shown, wait_for_job, wait_until_saved
from tests.ingest.pictures import needs_tesseract

LEE, KIM, COUNSEL = "Lee Ames <lee@acme.test>", "Kim Bell <kim@acme.test>", "Dana Orr <dana@law.test>"
MAIL = [
    ("Inspection", LEE, KIM, "The pipeline passed its inspection in May."),
    ("Zanzibar exposure", COUNSEL, LEE, "Expect treble damages if the pipeline claim reaches a jury."),
    (
        "Wombat repairs",
        LEE,
        COUNSEL,
        "Welders start on the pipeline tomorrow.\n\nShould we offer the wombat settlement?",
    ),
    ("Site visit", COUNSEL, KIM, "Which gate leads to the pipeline yard?"),
    ("Lunch", KIM, LEE, "Soup is on the menu."),
]
ATTACHED = "Dana Orr advises against admitting the quokka corrosion."
# By title, the key that each hit of the screen gets at second level.
RULINGS = {"Zanzibar exposure": "w", "Wombat repairs": "d", "Site visit": "n", "memo.txt": "w"}
SECRETS = ["zanzibar", "treble", "wombat", "quokka", "memo.txt", "soup", "antique"]


def write_mail(folder):
    folder.mkdir()
    for day, (subject, sender, recipient, text) in enumerate(MAIL, 1):
        message = EmailMessage()
        message["Subject"], message["From"], message["To"] = subject, sender, recipient
        message["Date"] = f"{day} Jun 2021 09:00 +0000"
        message.set_content(text)
        if subject == "Inspection":
            message.add_attachment(ATTACHED, filename="memo.txt")
        (folder / f"{day}.eml").write_bytes(bytes(message))
    (folder / "old.eml").write_text(f"From: {LEE}\nDate: 1 Jun 2001 09:00 +0000\n\nAn antique pipeline.")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7 cut short")
    return folder


def next_step(page):
    return page.get_by_role("region", name="Next step")


def code(page, count):
    """All but the message about lunch is responsive."""
    for _ in range(count):
        expect(page.locator(".document")).to_be_visible()
        left = page.locator(f'.document[data-id="{shown(page)}"]')
        page.keyboard.press("n" if left.locator("h2").inner_text() == "Lunch" else "r")
        expect(left).to_be_hidden()
    wait_until_saved(page)


def decide_hits(page):
    for left in reversed(range(len(RULINGS))):
        key = RULINGS[page.locator(".document h2").inner_text()]
        press(page, key) if left else page.keyboard.press(key)
    expect(page.get_by_role("heading", name="This queue is finished")).to_be_visible()
    wait_until_saved(page)


def submit(page, button):
    """Returns once the page that answers has loaded, and any job on it has ended."""
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()
    wait_for_job(page)


def text_of(name, data):
    if not name.endswith(".pdf"):
        return data.decode("utf-8-sig")
    with pypdfium2.PdfDocument(data) as pdf:
        return "\n".join(page.get_textpage().get_text_range() for page in pdf)


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def secrets_in(*texts):
    return [word for word in SECRETS if any(word in text.lower() for text in texts)]


@needs_tesseract
def test_a_case_goes_from_load_to_disclosure_pack_by_the_steps_that_its_home_page_names(case, new_page, tmp_path):
    page = case.sign_in(new_page(viewport={"width": 1024, "height": 600}), "ada", "admin")

    def follow(step, action, page=page):
        page.goto(case.home)
        wait_for_job(page)
        expect(next_step(page).get_by_role("heading")).to_have_text(step)
        with page.expect_navigation():
            next_step(page).locator("a, button").get_by_text(action, exact=True).click()

    follow("Load", "Load documents")
    page.get_by_label("Choose a folder").set_input_files(write_mail(tmp_path / "Ames"))
    page.get_by_role("button", name="Upload and load").click()
    expect(next_step(page)).to_contain_text("See the exceptions")
    expect(page.get_by_text("7 = 6 readable + 0 duplicates + 1 exception")).to_be_visible()
    wait_for_job(page)
    case.run("analyze", "--only", "threads", "--only", "duplicates")  # The shared site starts no analysis by itself.

    follow("Mend exceptions", "Search and cull")
    page.get_by_label("Query", exact=True).fill("date:2021")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.get_by_role("link", name="Save search").click()
    page.get_by_label("Name").fill("The year of the leak")
    page.get_by_label("With families").check()
    submit(page, "Save")

    follow("Start a review", "Start a review")
    page.get_by_label("Name").fill("Pipeline")
    page.get_by_label("Request for production").fill("All documents about the pipeline")
    page.get_by_label("Scope").select_option(label="The year of the leak")
    submit(page, "Start the review")

    follow("Add reviewers", "Invite reviewers")
    submit(page, "Create link")
    reviewer = accept(new_page(), page.locator("input[readonly]").input_value(), f"rae-{case.slug}")
    follow("Review", "Review documents", reviewer)
    code(reviewer, 1)
    follow("Mark the collection complete", "The collection is complete")
    code(reviewer, 5)
    expect(reviewer.get_by_role("heading", name="Every document in scope is coded")).to_be_visible()
    reviewer.get_by_role("link", name="Back to the matter").click()
    expect(next_step(reviewer)).to_contain_text("Nothing waits for you")

    follow("Certify and close", "Close the review")
    submit(page, "Close the review")
    expect(page.locator("#verdict")).to_contain_text("Every document in scope has been read, and 5 were responsive")

    follow("Audit", "Draw a blind audit")
    page.get_by_label("ada", exact=True).check()
    submit(page, "Draw the audit")
    follow("A queue waits for you", "Audit 1: 6 to read")
    code(page, 6)
    expect(page.get_by_role("heading", name="This queue is done")).to_be_visible()
    follow("Audit", "Finish the audit")
    submit(page, "Finish and see the result")
    expect(page.locator("#result-blind")).to_contain_text("estimated recall is 100%")

    follow("Check privilege", "Set up the privilege screen")
    page.get_by_label("Attorneys", exact=True).fill(COUNSEL)
    submit(page, "Save the screen")
    page.get_by_role("heading", name="Versions").scroll_into_view_if_needed()
    expect(page.get_by_role("link", name="Home", exact=True)).to_be_in_viewport()

    # Out of turn, a production is blocked, and the home page goes on naming what comes first.
    open_section(page, "Produce", "Productions")
    expect(page.get_by_role("link", name="Disclosure packs")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="New production").first.click()
    expect(page.get_by_label("Documents")).to_have_value("Responsive:yes")
    page.get_by_label("Bates prefix").fill("ACME")
    submit(page, "Check")
    expect(page.locator("[data-rule=screen]")).to_contain_text("4 documents")
    expect(page.get_by_role("button", name="Stage the volume")).to_have_count(0)
    expect(page.locator("[data-rule=screen]").get_by_role("link", name="Review for privilege")).to_be_visible()

    follow("Check privilege", "Review for privilege")
    decide_hits(page)
    with page.expect_navigation(url=case.home):
        page.locator("#finished").get_by_role("button", name="Finish").click()

    follow("Redact", "Redact 1 document")
    expect(page.locator("#surface img")).to_be_visible()
    page.get_by_label("Words to find").fill('"wombat settlement"')
    page.keyboard.press("Enter")
    page.locator("#accept-found").click()
    expect(page.locator("#redaction-count")).to_have_text("1")
    expect(page.locator("#in-header")).to_contain_text("Wombat")
    page.get_by_role("button", name="Mark as finished").click()
    expect(page.locator("#finish span")).to_have_text("Finished")

    follow("Produce", "See what blocks it")
    submit(page, "Check again")
    page.get_by_role("button", name="Stage the volume").click()
    expect(page.get_by_role("link", name="Finalise")).to_be_visible()
    wait_for_job(page)
    follow("Produce", "Look at VOL001")
    page.get_by_role("link", name="Finalise").click()
    page.get_by_label("Recipient").fill("Brill LLP")
    page.get_by_label("I have checked this volume").check()
    page.get_by_role("button", name="Finalise").click()
    expect(page.get_by_text("produced to Brill LLP")).to_be_visible()
    wait_for_job(page)
    volume = unzipped(download(page, page.get_by_role("button", name="Download", exact=True), tmp_path))

    follow("Log privileged documents", "Go to the privilege log")
    log = download(page, page.get_by_role("button", name="Export to Excel"), tmp_path)
    page.get_by_role("link", name="Reconciliation").click()
    expect(page.get_by_text("Everything tallies.")).to_be_visible()

    follow("Disclose", "Go to disclosure packs")
    submit(page, "Make a pack")
    pack = download(page, page.get_by_role("link", name="Download the pack"), tmp_path)
    fingerprint = page.locator("main code").inner_text()
    page.goto(case.home)
    expect(next_step(page).get_by_role("heading")).to_have_text("Every step is done")
    expect(page.locator(".case li:not(.done)")).to_have_text(["Mend exceptions: skipped. 1 left"])

    check_volume({name.removeprefix("VOL001/"): data for name, data in volume.items()})
    check_log(log)
    report = next(text_of(name, data) for name, data in unzipped(pack).items() if name.endswith("report.pdf"))
    assert "Produced so far: 3 documents, in 1 volume. The privilege log has 3 documents." in " ".join(report.split())
    assert "ACME0000001 to ACME0000004" in report
    assert secrets_in(*(text_of(name, data) for name, data in unzipped(pack).items())) == []
    assert "is sound" in case.site.run("verify", "--pack", pack, "--fingerprint", fingerprint)


def check_volume(files):
    listed = {line[66:]: line[:64] for line in files.pop("MANIFEST.sha256").decode().splitlines()}
    assert listed == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    texts = {name: text_of(name, data) for name, data in files.items()}
    assert secrets_in(*texts.values()) == []

    rows = list(csv.DictReader(texts["DATA/VOL001.dat"].splitlines(), delimiter="\x14", quotechar="þ"))
    columns = ("BEGBATES", "PARENTBATES", "SUBJECT", "REDACTED", "WITHHELD")
    assert [tuple(row[column] for column in columns) for row in rows] == [
        ("ACME0000001", "", "Inspection", "No", "No"),
        ("ACME0000002", "ACME0000001", "", "No", "Yes"),
        ("ACME0000003", "", "", "Yes", "No"),
        ("ACME0000004", "", "Site visit", "No", "No"),
    ]
    shown = ["passed its inspection", "withheld for privilege", "Welders start", "Which gate"]
    for line, row, words in zip(csv.reader(texts["DATA/VOL001.opt"].splitlines()), rows, shown, strict=True):
        image, text = (texts[path.replace("\\", "/")] for path in (line[2], row["TEXTPATH"]))
        assert line[0] == row["BEGBATES"] and line[0] in image
        assert words in image and words in text
    assert re.search(r"offer the\s+\[Redacted", texts["TEXT/001/ACME0000003.txt"])


def check_log(path):
    heading, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    entries = [dict(zip(heading, row, strict=True)) for row in rows]
    columns = ("Bates range", "Author", "To", "Treatment", "Basis")
    assert sorted(tuple(entry[column] for column in columns) for entry in entries) == [
        ("", f"{COUNSEL}*", LEE, "Withheld", "Attorney-client"),
        ("ACME0000002", "", "", "Withheld", "Attorney-client"),
        ("ACME0000003", LEE, f"{COUNSEL}*", "Redacted", "Attorney-client"),
    ]
    assert secrets_in(str(entries)) == []
