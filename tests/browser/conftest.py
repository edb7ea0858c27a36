import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.browser import chromium, launch
from benchmarks.site import PATIENCE_SECONDS
from tests.browser.case import Case
from tests.sites import migrated_site

SHARED_SITE = pytest.StashKey()


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(item, nextitem):
    """Idle workers poll, which adds up over the rest of the suite."""
    site = item.config.stash.get(SHARED_SITE, None)
    if site and not (nextitem and nextitem.path.parent == item.path.parent):
        site.stop()


@pytest.fixture(scope="session")
def _shared_site(pytestconfig):
    with migrated_site() as site:
        pytestconfig.stash[SHARED_SITE] = site.start()
        site.add_user("root")
        site.admin = site.api("root")
        yield site


@pytest.fixture(scope="module")
def shared_site(_shared_site):
    """Served for one file after another. A test that kills processes or needs other settings takes `site`."""
    return _shared_site if _shared_site.server.poll() is None else _shared_site.start()


@pytest.fixture
def case(shared_site):
    return Case(shared_site)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright's event loop runs, Django refuses to query from this thread."""
    if not chromium():
        pytest.skip("Browser tests need chromium on PATH.")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000 / 2)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        yield browser
        browser.close()


@pytest.fixture
def new_page(browser):
    """new_page() opens a window with cookies of its own. An uncaught script error in any fails the test."""
    contexts, errors = [], []

    def open_window(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **options}))
        contexts[-1].set_default_timeout(PATIENCE_SECONDS * 1000 / 2)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        return page

    yield open_window
    for context in contexts:
        context.close()
    assert errors == []
