"""Reading through the live API beside `simulate`, to 95% recall: python -m benchmarks.live FOLDER…

Each FOLDER is a judged collection. The reviewer takes ten documents at a time and never waits for a round.
"""

import argparse
import math
from pathlib import Path

import httpx

from benchmarks.judged import Topic, documents_of, topics_of
from benchmarks.site import Site

RECALL = 0.95


def read_live(api: httpx.Client, topic: Topic) -> int:
    review = f"reviews/{api.post('reviews/', json={'name': topic.id, 'request': topic.request}).json()['id']}/"
    read, missing = 0, math.ceil(RECALL * len(topic.relevant))
    while batch := api.post(f"{review}next/", json={"count": 10}).json()["order"]:
        for document in batch:
            decision = {"document": document, "relevant": document in topic.relevant}
            api.post(f"{review}decisions/", json=decision).raise_for_status()
            read, missing = read + 1, missing - (document in topic.relevant)
            if not missing:
                return read
    return read


def read_simulated(site: Site, folder: Path, topic: Topic) -> int:
    files = ("--topics", folder / "topics.jsonl", "--qrels", folder / "qrels.txt", "--run", "run.txt")
    site.run("simulate", "judged", *files, "--topic", topic.id, "--until", RECALL)
    order = [line.split()[2] for line in (site.folder / "run.txt").read_text().splitlines()]
    finds = [rank for rank, document in enumerate(order, 1) if document in topic.relevant]
    return finds[math.ceil(RECALL * len(topic.relevant)) - 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=lambda name: Path(name).resolve(), metavar="FOLDER")
    parser.add_argument("--topics", type=int, default=1, help="how many of each collection's topics, from the first")
    options = parser.parse_args()
    for folder in options.folders:
        with Site() as site:
            site.run("load", "judged", documents_of(folder))
            site.add_user("sam", "judged", "supervisor")
            api = site.start().api("sam", "judged")
            for topic in topics_of(folder)[: options.topics]:
                live, simulated = read_live(api, topic), read_simulated(site, folder, topic)
                print(f"{folder.name} {topic.id}: live {live:,}, simulate {simulated:,}, ratio {live / simulated:.2f}")


if __name__ == "__main__":
    main()
