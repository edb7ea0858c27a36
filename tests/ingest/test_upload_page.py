from playwright.sync_api import expect

from tests.browser.conftest import browser, new_page  # noqa: F401 - fixtures
from tests.ingest.clerk import PASSWORD, locked_zip
from tests.ingest.samples import mail, put

PIECE = 8 << 20


def test_a_folder_survives_a_dropped_connection_and_a_reload_and_is_mended_and_withdrawn(site, new_page, tmp_path):  # noqa: F811
    link = site.add_user("ada")
    site.start().api("ada").post("matters/", json={"name": "acme"}).raise_for_status()
    page = new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(link)
    for field in page.locator("input[type=password]").all():
        field.fill("a long enough password")
    page.get_by_role("button", name="Set password").click()
    files = {"ann/inbox/1": mail(), "bob/inbox/1": mail(), "bob/inbox/a.zip": locked_zip({"memo.txt": b"memo"})}
    put(tmp_path / "mail", files | {"bob/inbox/large": bytes(PIECE + 1000)})
    pieces, connected = [], []

    def carry(route):
        pieces.append(offset := int(route.request.url.rpartition("=")[2]))
        route.continue_() if connected or not offset else route.abort()

    def upload():
        page.goto(f"{site.url}/matters/acme/loads/")
        page.get_by_label("Choose a folder").set_input_files(tmp_path / "mail")
        page.get_by_role("button", name="Upload and load").click()

    page.route("**/files/3/?offset=*", carry)
    upload()
    expect(page.get_by_text("The connection dropped")).to_be_visible()
    page.reload()
    expect(page.get_by_text("is unfinished")).to_be_visible()
    connected.append(True)
    upload()
    expect(page.get_by_text("5 = 1 readable + 1 duplicate + 3 exceptions")).to_be_visible()
    assert pieces.count(0) == 1
    report = page.url

    page.get_by_role("link", name="Retry or replace 3 exceptions").click()
    page.get_by_role("link", name="Encrypted").click()
    page.get_by_label("Passwords").fill(f"wrong\n{PASSWORD}")
    page.get_by_role("button", name="Retry 2 exceptions").click()
    expect(page.get_by_text("which have been wiped")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="mail/bob/inbox/a.zip/memo.txt")).to_contain_text("Read")

    page.goto(report)
    page.get_by_role("button", name="Withdraw this load").click()
    expect(page.get_by_text("This load was withdrawn")).to_be_visible()
    assert site.run("export", "acme") == ""
    site.run("verify", "acme")
    assert PASSWORD not in site.log
