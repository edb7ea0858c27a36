"""Every timing of the review loop: python -m benchmarks DOCS.jsonl[.gz] [--size N]

The collection is spliced up to the size. Set DATABASE_URL and REDIS_URL to time PostgreSQL and Redis.
"""

import argparse
import sys
from pathlib import Path

import httpx
import numpy as np

from benchmarks import latency, loading
from benchmarks.judged import Topic, documents_of, topics_of
from benchmarks.ranking import coded_sample, feature_speeds
from benchmarks.rounds import round_times
from benchmarks.site import Site
from benchmarks.splice import read_rows, splice

MATTER = "benchmark"
MAIL_FILES = 100_000


def start_review(api: httpx.Client, documents: Path, topic: Topic) -> str:
    """A review with thousands of decisions behind it. Returns its path."""
    review = f"reviews/{api.post('reviews/', json={'name': topic.id, 'request': topic.request}).json()['id']}/"
    ids = [row["id"] for row in read_rows(documents)]
    coded = [ids[number] for number in coded_sample(np.array([name in topic.relevant for name in ids]))]
    table = "id,Responsive\n" + "".join(f"{name},{name in topic.relevant}\n" for name in coded)
    api.post("imports/", files={"file": ("coded.csv", table.encode())}).raise_for_status()
    latency.wait_for_training(api, review, len(coded))
    return review


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--size", type=int, default=1_000_000)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    with Site() as site:
        splice(options.source, site.folder / "spliced", options.size)
        documents, topic = documents_of(site.folder / "spliced"), topics_of(site.folder / "spliced")[0]
        ours, theirs = feature_speeds(documents).values()
        print(f"features: {ours:,.0f} documents a second, HashingVectorizer {theirs:,.0f}, ratio {ours / theirs:.2f}")
        mail = loading.write_mailboxes(documents, site.folder / "mail", MAIL_FILES)
        print(f"load of raw mail: {loading.time_fresh_load(mail)}")
        print(f"load of JSONL: {loading.time_load(site, MATTER, documents)}")

        site.add_user("sam", MATTER, "supervisor")
        api = site.start().api("sam", MATTER)
        review = start_review(api, documents, topic)
        latency.print_times(latency.api_latencies(api, review, topic.relevant))
        latency.print_times({"key press to paint": latency.key_to_paint(site, MATTER, review, topic.relevant)})
        private = max(memory.rss - memory.shared for memory in (each.memory_info() for each in site.processes()))
        print(f"private memory of the largest process: {private >> 20} MiB")

        site.stop()
        latency.print_times(times := round_times(site, MATTER, "sam", topic.relevant))
        print(f"round to baseline: {np.median(times['whole round']) / np.median(times['baseline round']):.2f}")


if __name__ == "__main__":
    main()
