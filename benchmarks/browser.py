"""The Chromium that is installed on this machine, for timings and tests."""

import shutil

from playwright.sync_api import Browser, Playwright

# The shell is the same engine. It opens a page in a quarter of the time, as it builds no toolbar for it.
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


def chromium() -> str | None:
    return next(filter(None, map(shutil.which, BROWSERS)), None)


def launch(playwright: Playwright) -> Browser:
    arguments = ["--disable-gpu", "--disable-software-rasterizer"]
    return playwright.chromium.launch(executable_path=chromium(), args=arguments)
