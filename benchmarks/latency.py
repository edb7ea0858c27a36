"""What an attorney waits for, on a running site whose review is well under way. Times are in milliseconds."""

import time
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from typing import Any

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.browser import launch
from benchmarks.site import Site, wait_until

DECISIONS = 300
KEY_PRESSES = 200
READING_MILLISECONDS = 300  # Far faster than anyone reads, so that the round before is often still running.

# From the key's own time stamp to the task after the first frame that holds another document.
TIME_TO_PAINT = """() => {
  window.paints = [];
  const shown = () => document.querySelector(".document")?.dataset.id;
  addEventListener("keydown", ({ timeStamp }) => {
    const left = shown();
    const look = () => {
      if (shown() && shown() !== left) setTimeout(() => paints.push(performance.now() - timeStamp));
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  }, true);
}"""


def api_latencies(api: httpx.Client, review: str, relevant: Container[str]) -> dict[str, list[float]]:
    """`next` follows each decision at once, as in the browser, so it competes with the round for the cores."""
    times: dict[str, list[float]] = defaultdict(list)

    def timed(name: str, call: Callable[[], httpx.Response]) -> Any:
        start = time.perf_counter()
        answer = call().raise_for_status()
        times[name].append((time.perf_counter() - start) * 1000)
        return answer.json()

    held = api.post(f"{review}next/", json={"count": 10}).json()["order"]
    coded = api.get(review).json()["coded"]
    for turn in range(1, DECISIONS + 1):
        start = time.perf_counter()
        decision = {"document": held[0], "relevant": held[0] in relevant, "key": f"latency-{turn}"}
        timed("decisions", partial(api.post, f"{review}decisions/", json=decision))
        held = timed("next (10 documents)", partial(api.post, f"{review}next/", json={"count": 10}))["order"]
        wait_for_training(api, review, coded + turn, every=0.02)
        times["decision to new ranking"].append((time.perf_counter() - start) * 1000)
    api.post(f"{review}release/")
    return times


def print_times(times: Mapping[str, Sequence[float]]) -> None:
    for name, samples in times.items():
        print(f"{name}: median {np.median(samples):.1f} ms, p95 {np.percentile(samples, 95):.1f} ms")


def wait_for_training(api: httpx.Client, review: str, decisions: int, every: float = 0.5) -> None:
    wait_until(lambda: api.get(review).json()["trained_on"] >= decisions, "a round", every=every)


def key_to_paint(site: Site, matter: str, review: str, relevant: Container[str]) -> list[float]:
    link = site.add_user("typist", matter)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(link)
        for box in page.locator("input[type=password]").all():
            box.fill("only for this benchmark")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Sign out").wait_for()
        page.goto(f"{site.url}/matters/{matter}/{review}code/")
        page.evaluate(TIME_TO_PAINT)
        for _ in range(KEY_PRESSES):
            page.keyboard.press("r" if page.get_attribute(".document", "data-id") in relevant else "n")
            page.wait_for_timeout(READING_MILLISECONDS)
        return page.evaluate("paints")
