"""What people do in a browser, step by step."""

from playwright.sync_api import expect

PASSWORD = "tall ladder 4 owls"


def accept(page, link, username=None):
    """Follow a one-time link, which signs its holder in."""
    page.goto(link)
    if username:
        page.fill("[name=username]", username)
    for box in page.locator("input[type=password]").all():
        box.fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page


def open_section(page, group, label):
    """Follow a sidebar link, unfolding its group if need be."""
    links = page.locator(".sidebar details", has=page.locator("summary", has_text=group))
    if links.get_attribute("open") is None:
        links.locator("summary").click()
    links.get_by_role("link", name=label, exact=True).click()


def download(page, control, folder):
    with page.expect_download() as started:
        control.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def shown(page):
    return page.get_attribute(".document", "data-id")


def press(page, key):
    """Press a key that moves to another document, and return the id of the one that was left."""
    left = shown(page)
    page.keyboard.press(key)
    page.wait_for_selector(f'.document:not([data-id="{left}"])')
    return left


def wait_for_job(page):
    """A page may show a job's result before it ends. It then loads itself again, which would cut a navigation short."""
    expect(page.locator("[hx-trigger='every 1s']")).to_have_count(0)
    page.wait_for_load_state()


def wait_until_saved(page):
    expect(page.locator("#saving")).to_have_text("All saved")
