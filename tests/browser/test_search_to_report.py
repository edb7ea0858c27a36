"""From a search to a saved search, a review scoped by it and a term report, through the pages alone."""

import csv
import zipfile

from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from tests.browser.office import download, open_section, press, wait_for_job, wait_until_saved

FORMULA = '=HYPERLINK("#A1","leak")'
MAIL = [
    ("A1", "Lee", FORMULA, "The pipeline leak began at a weld."),
    ("A2", "Lee", "Inspection", "That pipeline had a small leak in May."),
    ("A3", "Lee", "Lunch", "Soup is on the menu."),
    ("B1", "Kim", "Rumour", "I hear of a pipeline leak."),
    ("B2", "Kim", "Golf", "We tee off at nine."),
]


def test_a_search_is_saved_scopes_a_review_and_is_reported_on(case, new_page, tmp_path):
    case.load(dict(zip(("id", "custodian", "subject", "text"), row, strict=True)) for row in MAIL)
    page = case.sign_in(new_page(), "sam", "supervisor")
    sidebar = page.get_by_role("navigation", name="Matter")

    sidebar.get_by_role("link", name="Search", exact=True).click()
    page.get_by_label("Query").fill("custodian:lee AND pipeline w/5 leak*")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("2")

    page.locator("summary", has_text="Export").click()
    workbook = download(page, page.get_by_role("button", name="Excel (XLSX)"), tmp_path)
    cells = CalamineWorkbook.from_path(workbook).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert len(cells) == 3 and any(FORMULA in row for row in cells)
    with zipfile.ZipFile(workbook) as parts:
        assert b"<f>" not in parts.read("xl/worksheets/sheet1.xml")

    page.get_by_role("link", name="Save search").click()
    page.get_by_label("Name").fill("Lee on leaks")
    page.keyboard.press("Enter")
    saved = page.get_by_role("row", name="Lee on leaks")
    expect(saved.get_by_role("cell").nth(1)).to_have_text("2")

    saved.get_by_role("link", name="Start a review").click()
    page.get_by_label("Name").fill("Leaks")
    page.get_by_label("Request for production").fill("All about the pipeline leak")
    page.get_by_role("button", name="Start the review").click()
    expect(page.locator("#summary")).to_contain_text("Of 5 collected, 2 are in scope and 3 culled.")

    page.get_by_role("link", name="Review documents").click()
    first = press(page, "r")
    expect(page.locator(".document")).to_have_attribute("data-id", ({"A1", "A2"} - {first}).pop())
    page.keyboard.press("r")
    expect(page.get_by_text("Every document in scope is coded")).to_be_visible()
    wait_until_saved(page)

    page.get_by_role("link", name="Back to the matter").click()
    open_section(page, "Collection", "Search terms")
    page.get_by_role("link", name="New report").click()
    page.get_by_label("Terms", exact=True).fill("pipeline leak\nleak*\nsoup")
    page.get_by_label("Scope").fill('saved:"Lee on leaks"')
    page.get_by_role("button", name="Run the report").click()
    expect(page.locator("#hits")).to_have_text("2")
    wait_for_job(page)
    report = download(page, page.get_by_role("link", name="Export CSV"), tmp_path)
    table = list(csv.reader(report.read_text("utf-8-sig").splitlines()))
    heading = next(row for row in table if "Unique hits" in row)
    term, hits = heading.index("Term"), heading.index("Hits")
    counted = [(row[term], row[hits]) for row in table[table.index(heading) + 1 :][:3]]
    assert counted == [("pipeline leak", "1"), ("leak*", "2"), ("soup", "0")]
