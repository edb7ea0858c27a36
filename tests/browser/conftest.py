import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.site import PATIENCE_SECONDS

# The shell is the same engine. It opens a page in a quarter of the time, as it builds no toolbar for it.
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright's event loop runs, Django refuses to query from this thread."""
    chromium = next(filter(None, map(shutil.which, BROWSERS)), None)
    if chromium is None:
        pytest.skip("Browser tests need chromium on PATH.")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000 / 4)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def new_page(browser):
    """new_page() opens a window with cookies of its own. An uncaught script error in any fails the test."""
    contexts, errors = [], []

    def open_window(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        return page

    yield open_window
    for context in contexts:
        context.close()
    assert errors == []
