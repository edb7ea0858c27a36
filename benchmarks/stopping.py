"""Reading until certified, beside the same ranker stopped by QBCB: python -m benchmarks.stopping FOLDER…

Each FOLDER is a judged collection. QBCB (Lewis, Yang and Frieder, 2021) samples until it has r relevant documents,
and stops the review once that has found j of them. A document that both its sample and its review read counts once.
"""

import argparse
import math
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from scipy.stats import binom

from apps.validation.core.rehearsal import CONFIDENCE, TARGET
from benchmarks.judged import Topic, documents_of, topics_of
from benchmarks.site import Site
from benchmarks.splice import read_rows

SAMPLED = 30
SAMPLES = 200
COMPARED_FROM = 100  # Relevant documents.


def qbcb_stop(sampled: int, target: float = TARGET, confidence: float = CONFIDENCE) -> int:
    """j: the fewest of the sampled relevant documents whose finding shows that recall has reached the target."""
    return int(binom.ppf(confidence, sampled, target)) + 1


def qbcb_reading(order: list[str], everything: list[str], topic: Topic) -> float:
    """The geometric mean over many samples. What `order` lacks is taken to come next, which favours QBCB."""
    places = {name: place for place, name in enumerate(order)}
    relevant = np.array([name in topic.relevant for name in everything])
    ranks = np.array([places.get(name, len(order) + (name not in topic.relevant)) for name in everything])
    readings = []
    for rng in np.random.default_rng(0).spawn(SAMPLES):
        shuffled = rng.permutation(len(everything))
        hits = np.flatnonzero(relevant[shuffled])[:SAMPLED]
        stop = np.sort(ranks[shuffled[hits]])[qbcb_stop(SAMPLED) - 1]
        readings.append(stop + 1 + (ranks[shuffled[: hits[-1] + 1]] > stop).sum())
    return geometric_mean(readings)


def simulated(site: Site, folder: Path, topics: list[Topic], *options: object) -> dict[str, list[str]]:
    files = ("--topics", folder / "topics.jsonl", "--qrels", folder / "qrels.txt", "--run", "run.txt")
    site.run("simulate", "judged", *files, *(f"--topic={topic.id}" for topic in topics), *options)
    orders = defaultdict(list)
    for line in (site.folder / "run.txt").read_text().splitlines():
        topic, _, document, *_ = line.split()
        orders[topic].append(document)
    return orders


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=lambda name: Path(name).resolve(), metavar="FOLDER")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    recalls, ratios = [], []
    for folder in options.folders:
        topics, everything = topics_of(folder), [row["id"] for row in read_rows(documents_of(folder))]
        compared = [topic for topic in topics if len(topic.relevant) >= COMPARED_FROM]
        with Site() as site:
            site.run("load", "judged", documents_of(folder))
            runs = [simulated(site, folder, topics, "--until=certified", f"--seed={n}") for n in range(options.seeds)]
            plain = simulated(site, folder, compared, "--until=0.99") if compared else {}
        for topic in topics:
            reached = [len(topic.relevant.intersection(run[topic.id])) / len(topic.relevant) for run in runs]
            read = geometric_mean(len(run[topic.id]) for run in runs)
            recalls += reached
            line = f"{folder.name} {topic.id}: read {read:,.0f} of {len(everything):,}, least recall {min(reached):.1%}"
            if topic in compared:
                ratios.append(read / qbcb_reading(plain[topic.id], everything, topic))
                line += f", {ratios[-1]:.2f} times QBCB"
            print(line, flush=True)
    short = sum(recall < TARGET for recall in recalls)
    print(f"Under the target at the stop: {short} of {len(recalls)} runs. Mean recall {np.mean(recalls):.1%}.")
    print(f"Reading over QBCB's, on {len(ratios)} topics: {geometric_mean(ratios) if ratios else math.nan:.3f}")


if __name__ == "__main__":
    main()
