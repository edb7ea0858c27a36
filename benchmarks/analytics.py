"""What the analyses cost: python -m benchmarks.analytics DOCS.jsonl[.gz] [--size N] [--data FOLDER]

On spliced documents: each analysis from nothing and after a 1% load, and the time from a decision to a new ranking
with and without the workers building every analysis.
"""

import argparse
import json
import os
import shutil
import time
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import httpx
import numpy as np
import psutil

from benchmarks.judged import documents_of, topics_of
from benchmarks.latency import print_times, wait_for_training
from benchmarks.site import Site, wait_until
from benchmarks.splice import read_rows, splice

MATTER = "benchmark"
QUIET_ROUNDS, READING_SECONDS = 40, 0.5
LONGEST_BUILD_SECONDS = 2 * 3600


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float  # The peak of resident memory, which counts mapped files too.


def cost_of(site: Site, *arguments: str) -> Cost:
    """Memory is sampled, since the kernel's own peak for a child starts from this process's."""
    start, peak = time.perf_counter(), 0
    process = psutil.Process(site.spawn(*arguments).pid)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.05)
    _, status, used = ended
    if status:
        raise RuntimeError(f"`{' '.join(arguments)}` failed.")
    return Cost(time.perf_counter() - start, used.ru_utime + used.ru_stime, peak / 2**20)


def print_costs(site: Site, names: list[str], rolling: Path) -> None:
    full = {name: cost_of(site, "analyze", MATTER, "--only", name, "--afresh") for name in names}
    idle = cost_of(site, "analyze", MATTER)
    site.run("load", MATTER, rolling)
    later = {name: cost_of(site, "analyze", MATTER, "--only", name) for name in names}
    print(f"Starting the command takes {idle.seconds:.1f} s and {idle.megabytes:.0f} MB. That time is left out below.")
    print("| analysis | seconds | CPU seconds | peak MB | after a 1% load: seconds | CPU seconds | share of time |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for label, some in [*((name, [name]) for name in names), ("all", names)]:
        first, second = (
            np.sum([np.subtract(costs[name], idle).clip(min=0) for name in some], axis=0) for costs in (full, later)
        )
        peak, share = max(full[name].megabytes for name in some), second[0] / max(first[0], 0.01)
        cells = f"{first[0]:.1f} | {first[1]:.1f} | {peak:.0f} | {second[0]:.1f} | {second[1]:.1f} | {share:.1%}"
        print(f"| {label} | {cells} |")


def round_times(api: httpx.Client, review: str, relevant: Container[str], go_on: Callable[[int], bool]) -> list[float]:
    """From a decision to the ranking that has learnt from it, in milliseconds."""
    times: list[float] = []
    while go_on(len(times)):
        document = api.post(f"{review}next/", json={"count": 1}).json()["order"][0]
        coded, start = api.get(review).json()["coded"], time.perf_counter()
        decision = {"document": document, "relevant": document in relevant}
        api.post(f"{review}decisions/", json=decision).raise_for_status()
        wait_for_training(api, review, coded + 1, every=0.02)
        times.append((time.perf_counter() - start) * 1000)
        time.sleep(READING_SECONDS)
    return times


def print_rounds(site: Site, api: httpx.Client, spliced: Path) -> None:
    topic = topics_of(spliced)[0]
    made = api.post("reviews/", json={"name": uuid4().hex, "request": topic.request, "certify": False})
    review = f"reviews/{made.raise_for_status().json()['id']}/"
    round_times(api, review, topic.relevant, lambda done: done < 5)  # The first ones load the learner.
    quiet = round_times(api, review, topic.relevant, lambda done: done < QUIET_ROUNDS)
    for folder in site.data.glob("matters/*/analytics"):
        shutil.rmtree(folder)
    start, job = time.perf_counter(), f"jobs/{api.post('analyses/').raise_for_status().json()['id']}/"
    peak = 0

    def is_building(done: int) -> bool:
        nonlocal peak
        peak = max([peak, *(worker.memory_info().rss for worker in site.processes("worker", "jobs"))])
        is_active = api.get(job).json()["state"] in ("waiting", "running")
        return not done or (is_active and time.perf_counter() - start < LONGEST_BUILD_SECONDS)

    busy = round_times(api, review, topic.relevant, is_building)
    ended = api.get(job).json()
    print(f"The worker's build beside {len(busy)} rounds: {ended['state']} after {time.perf_counter() - start:.0f} s.")
    print(f"Its memory, sampled at each round, reached {peak / 2**20:.0f} MB. {ended['error']}")
    print_times({"decision to new ranking": quiet, "the same during the build": busy})
    print(f"Rounds take {np.median(busy) / np.median(quiet):.2f} times as long (medians).")


def rolling_load(source: Path, folder: Path, size: int) -> Path:
    """Its ids are new each time, so that a kept site can take another."""
    splice(source, folder, size, seed=1)
    path, batch = folder / "rolling.jsonl", uuid4().hex[:8]
    with path.open("w") as file:
        for row in read_rows(documents_of(folder)):
            print(json.dumps(row | {"id": f"{batch}-{row['id']}"}), file=file)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--data", type=Path, help="keep the site in this folder, and use it again if it is there")
    parts = ("costs", "rounds")
    parser.add_argument("--only", action="append", choices=parts, help="just this part; may be repeated")
    options = parser.parse_args()
    if options.data and os.environ.get("DATABASE_URL"):
        parser.error("--data keeps a site on SQLite. Unset DATABASE_URL.")
    with Site() as site:
        folder, wanted = options.data.resolve() if options.data else site.folder, options.only or parts
        site.data, spliced, loaded = folder / "data", folder / "spliced", folder / "loaded"
        site.environment["REVIEWPLATFORM_DATA"] = str(site.data)
        if not loaded.exists():
            splice(options.source, spliced, options.size)
            site.run("load", MATTER, documents_of(spliced))
            site.add_user("sam", MATTER, "supervisor")
            loaded.write_text(str(options.size))
        if (size := int(loaded.read_text())) != options.size:
            parser.error(f"{folder} has a site of --size {size}.")
        if "costs" in wanted:
            listing = "from apps.analytics.analyses import ANALYSES; print(*[each.name for each in ANALYSES])"
            names = site.run("shell", "--no-imports", "--command", listing).split()
            print_costs(site, names, rolling_load(options.source, site.folder / "rolling", max(size // 100, 1)))
        api = site.start().api("sam", MATTER)
        wait_until(lambda: not api.get("analyses/").json()["job"], "the workers to be idle")
        if "rounds" in wanted:
            print_rounds(site, api, spliced)


if __name__ == "__main__":
    main()
