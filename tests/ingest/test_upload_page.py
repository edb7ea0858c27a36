from playwright.sync_api import expect

from tests.browser.conftest import browser, new_page  # noqa: F401 - fixtures
from tests.ingest.samples import PDF, mail, put, zipped


def test_a_refusal_is_explained_and_a_load_is_followed_to_its_report(site, new_page, tmp_path):  # noqa: F811
    link = site.add_user("ada")
    site.start().api("ada").post("matters/", json={"name": "acme"}).raise_for_status()
    page = new_page()
    page.goto(link)
    for field in page.locator("input[type=password]").all():
        field.fill("a long enough password")
    page.get_by_role("button", name="Set password").click()
    page.goto(f"{site.url}/matters/acme/loads/")
    files, send = page.get_by_label("Choose files"), page.get_by_role("button", name="Upload and load")

    files.set_input_files(put(tmp_path, {"rows.csv": b"text,date\nLease,01/02/2024\n"}))
    send.click()
    expect(page.locator("#upload-errors")).to_contain_text("could be day-first or month-first")
    page.get_by_label("Dates").select_option("day-first")
    send.click()
    expect(page.get_by_text("The counts reconcile: 1 = 1 readable")).to_be_visible()

    page.goto(f"{site.url}/matters/acme/loads/")
    archive = zipped({"ann/inbox/1": mail(), "bob/inbox/1": mail(), "bob/inbox/figures.pdf": PDF})
    files.set_input_files(put(tmp_path, {"mail.zip": archive}))
    send.click()
    expect(page.get_by_text("3 = 1 readable + 1 duplicate + 1 exception")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="figures.pdf")).to_contain_text("it is a PDF")
    expect(page.get_by_role("link", name="See the documents")).to_be_visible()
