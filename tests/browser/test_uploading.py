from playwright.sync_api import expect

from tests.browser.office import wait_for_job
from tests.ingest.clerk import PASSWORD, locked_zip
from tests.ingest.samples import mail, put, zipped
from tests.ingest.volumes import production

PIECE = 8 << 20


def test_a_folder_survives_a_dropped_connection_and_a_reload_and_is_mended_and_withdrawn(case, new_page, tmp_path):
    page = case.sign_in(new_page(), "ada", "admin")
    page.on("dialog", lambda dialog: dialog.accept())
    files = {"ann/inbox/1": mail(), "bob/inbox/1": mail(), "bob/inbox/a.zip": locked_zip({"memo.txt": b"memo"})}
    put(tmp_path / "mail", files | {"bob/inbox/large": bytes(PIECE + 1000)})
    pieces, connected = [], []

    def carry(route):
        pieces.append(offset := int(route.request.url.rpartition("=")[2]))
        route.continue_() if connected or not offset else route.abort()

    def upload():
        page.goto(f"{case.home}loads/")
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
    wait_for_job(page)
    assert pieces.count(0) == 1
    report = page.url

    page.get_by_role("link", name="Retry or replace 3 exceptions").click()
    page.get_by_role("link", name="Encrypted").click()
    page.get_by_label("Passwords").fill(f"wrong\n{PASSWORD}")
    page.get_by_role("button", name="Retry 2 exceptions").click()
    expect(page.get_by_text("which have been wiped")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="mail/bob/inbox/a.zip/memo.txt")).to_contain_text("Read")
    wait_for_job(page)

    page.goto(report)
    page.get_by_role("button", name="Withdraw this load").click()
    expect(page.get_by_text("This load was withdrawn")).to_be_visible()
    wait_for_job(page)
    assert case.run("export") == ""
    case.run("verify")
    assert PASSWORD not in case.site.log


def test_the_page_shows_a_zipped_production_asks_and_loads_it(case, new_page, tmp_path):
    page = case.sign_in(new_page(), "ada", "admin")
    page.goto(f"{case.home}loads/")
    page.locator("input[type=file]").first.set_input_files(put(tmp_path, {"p.zip": zipped(production())}))
    page.get_by_role("button", name="Upload and load").click()

    expect(page.get_by_label("p.zip/VOL001/DATA/VOL001.dat")).to_be_checked()
    expect(page.get_by_label("TEXTPATH")).to_have_value("text_path")
    expect(page.get_by_role("alert")).to_contain_text("'03/04/2024' could be day-first or month-first")
    page.get_by_label("Dates", exact=True).select_option("day-first")
    expect(page.get_by_role("row").filter(has_text="3 Apr 2024, 14:30")).to_be_visible()
    page.get_by_label("Confidentiality").select_option("subject")
    expect(page.get_by_role("row").filter(has_text="3 Apr 2024")).to_contain_text("Secret")
    page.get_by_role("button", name="Load", exact=True).click()
    expect(page.get_by_text("2 = 2 readable")).to_be_visible()
