"""Opens every page of the demo and of an empty matter, in light and dark, and lists what is wrong with them.

    python -m tests.browser.walking [--pictures FOLDER]

Wrong is a serious or critical violation that axe-core finds, a script's error, or a page wider than a laptop's screen.
"""

import argparse
import json
import re
import sys
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.browser import launch
from benchmarks.site import Site

LAPTOP = {"width": 1280, "height": 800}
# The browser's debugger evaluates it, so the site's content security policy stays as it is.
AXE = files("axe_playwright_python") / "axe.min.js"
# Only colours differ in the dark. A message's own HTML is in a frame that runs no script, and is not ours to mend.
RULES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}
EXAMINE = """async options => {
  const {violations} = await axe.run({...options, resultTypes: ["violations"], iframes: false});
  const grave = violations.filter(each => ["serious", "critical"].includes(each.impact));
  const wide = document.documentElement.scrollWidth > innerWidth ? ["wider than the screen"] : [];
  return [...wide, ...grave.map(each => `${each.id} (${each.nodes.length}): ${each.nodes[0].html.slice(0, 160)}`)];
}"""


def call_in(site, function):
    """What a function, given by its dotted path, returns in a process with the site's settings and data."""
    script = f"import json, pkgutil; print(json.dumps(pkgutil.resolve_name({function!r})()))"
    return json.loads(site.run("shell", "--no-imports", "--command", script))


def faults_on(browser, url, pages, pictures=None):
    with browser.new_context(viewport=LAPTOP) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error.message))
        for number, each in enumerate(pages):
            context.clear_cookies()
            context.add_cookies([{**each["cookie"], "url": url}] if each["cookie"] else [])
            page.goto(url + each["path"], wait_until="networkidle")
            page.evaluate(AXE.read_text())
            for scheme, rules in RULES.items():
                page.emulate_media(color_scheme=scheme)
                yield from (f"{each['path']} ({scheme}): {fault}" for fault in page.evaluate(EXAMINE, rules))
                if pictures:
                    name = re.sub(r"\W+", "-", each["path"])[:80]
                    page.screenshot(path=pictures / f"{number:03}{name}{scheme}.png", full_page=True)
            while errors:
                yield f"{each['path']}: {errors.pop()}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pictures", type=Path, help="save a picture of each page in this folder")
    pictures, faults = parser.parse_args().pictures, 0
    with Site() as site, sync_playwright() as playwright:
        site.start("--demo").stop()
        pages = call_in(site, "tests.browser.addresses.find_pages")
        site.start()
        for fault in faults_on(launch(playwright), site.url, pages, pictures):
            faults += 1
            print(fault, flush=True)
    print(f"{len(pages)} pages of {len({each['route'] for each in pages})} routes; faults: {faults}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
