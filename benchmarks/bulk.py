"""Bulk coding and its undo, beside a reviewer at work: python -m benchmarks.bulk DOCS.jsonl[.gz] [--size N]

The collection is spliced up to a tenth more than the size, which leaves the reviewer something to read.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from benchmarks.judged import documents_of, topics_of
from benchmarks.site import Site, wait_until
from benchmarks.splice import read_rows, splice

MATTER = "benchmark"
ALONE_SECONDS = 10
READING_SECONDS = 0.3
PATIENCE_SECONDS = 900

Times = dict[str, list[float]]


def bulk_times(supervisor: httpx.Client, reviewer: httpx.Client, review: str, query: str) -> dict[str, Any]:
    """Codes all that `query` finds on the review's field, and undoes that, while the reviewer works in its queue.

    Returns how many were coded, the seconds of each step, and the reviewer's milliseconds in each.
    """
    seconds: dict[str, float] = {}
    latencies: dict[str, Times] = {}

    def beside_reviewer(step: str, work: Callable[[], Any]) -> Any:
        with ThreadPoolExecutor(1) as pool:
            task = pool.submit(_timed, work)
            latencies[step] = _review_until(reviewer, review, task.done)
        result, seconds[step] = task.result()
        return result

    def run(step: str) -> dict[str, Any]:
        state = supervisor.post(f"{action}{step}/", json={}).raise_for_status().json()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while state["state"] in ("coding", "undoing") and time.monotonic() < deadline:
            time.sleep(0.25)
            state = supervisor.get(action).raise_for_status().json()
        if state["state"] not in ("coded", "undone"):
            raise RuntimeError(f"The job did not finish: {state['job']}")
        return state

    beside_reviewer("alone", lambda: time.sleep(ALONE_SECONDS))
    started = time.perf_counter()
    preview = supervisor.post("bulk-actions/", json={"q": query, "values": {"Responsive": False}})
    action = f"bulk-actions/{preview.raise_for_status().json()['id']}/"
    wait_until(lambda: supervisor.get(action).json()["counts"], "the preview")
    seconds["preview"] = time.perf_counter() - started
    coded = beside_reviewer("coding", lambda: run("start"))["coded"]
    beside_reviewer("afterwards", lambda: time.sleep(ALONE_SECONDS))
    beside_reviewer("undoing", lambda: run("undo"))
    return {"coded": coded, "seconds": seconds, "latencies": latencies}


def print_bulk_times(result: dict[str, Any]) -> None:
    steps = ", ".join(f"{step} {result['seconds'][step]:.1f} s" for step in ("preview", "coding", "undoing"))
    print(f"{result['coded']:,} documents: {steps}")
    for step, times in result["latencies"].items():
        for call, samples in times.items():
            median, p95, most = np.percentile(samples, [50, 95, 100])
            print(f"{step}, {call}: median {median:.0f} ms, p95 {p95:.0f} ms, most {most:.0f} ms of {len(samples)}")


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def _review_until(api: httpx.Client, review: str, is_over: Callable[[], bool]) -> Times:
    times: Times = defaultdict(list)

    def post(call: str, **body: Any) -> Any:
        answer, seconds = _timed(lambda: api.post(f"{review}{call}/", json=body).raise_for_status())
        times[call].append(seconds * 1000)
        return answer.json()

    held: list[str] = []
    while not is_over():
        if held := post("next", count=10, have=held, html=True)["order"]:
            post("decisions", document=held[0], relevant=len(times["next"]) % 2 == 0)
        time.sleep(READING_SECONDS)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--size", type=int, default=100_000)
    options = parser.parse_args()
    with Site() as site:
        folder = site.folder / "spliced"
        splice(options.source, folder, options.size * 11 // 10)
        site.run("load", MATTER, documents_of(folder))
        site.add_user("sam", MATTER, "supervisor")
        site.add_user("rae", MATTER)
        supervisor, topic = site.start().api("sam", MATTER), topics_of(folder)[0]
        review = f"reviews/{supervisor.post('reviews/', json={'name': 'R', 'request': topic.request}).json()['id']}/"
        wait_until(lambda: supervisor.get(review).json()["rounds"], "the first round")
        ids = [row["id"] for row in read_rows(documents_of(folder))]
        query = f"id:{ids[0]}..{ids[options.size - 1]}"
        print_bulk_times(bulk_times(supervisor, site.api("rae", MATTER), review, query))
        print(site.run("verify", MATTER), end="")


if __name__ == "__main__":
    main()
