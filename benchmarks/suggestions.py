"""Are suggestions right on documents that nobody coded? python -m benchmarks.suggestions FOLDER...

A collection's topics are the values of one field with several choices. Random documents are coded by the qrels, and
what would be shown for all the others is checked against the qrels too.
"""

import argparse
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np

from apps.modeling.core.store import Features
from apps.modeling.core.suggesting import LIKELY, learn
from benchmarks.judged import documents_of, topics_of
from benchmarks.ranking import make_features, read_sources
from benchmarks.splice import read_rows


def measured(features: Features, truth: np.ndarray, size: int) -> str:
    coded = np.sort(np.random.default_rng(0).choice(len(truth), size, replace=False))
    rest, marks = np.setdiff1d(np.arange(len(truth)), coded), [time.process_time()]
    chances, evidence = learn(features, coded, truth[coded], seed=0, between=lambda: marks.append(time.process_time()))
    marks.append(time.process_time())
    modelled = [value for value, each in enumerate(evidence) if each.modelled]
    rows = [row for row, value in enumerate(modelled) if evidence[value].trusted]
    shown, true = chances[rows][:, rest] >= LIKELY, truth[rest][:, [modelled[row] for row in rows]].T
    right, step = (shown & true).sum(), max(after - before for before, after in pairwise(marks))
    shares = f"{right / shown.sum():.0%} | {right / true.sum():.0%}" if shown.any() else " | "
    return f"{size:,} | {len(rows)} of {len(evidence)} | {shares} | {marks[-1] - marks[0]:.1f} s | {step * 1000:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    print("| collection | coded | values shown | right when shown | of the true, shown | CPU | longest step |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    for folder in parser.parse_args().folders:
        topics = topics_of(folder)
        truth = np.array([[row["id"] in each.relevant for each in topics] for row in read_rows(documents_of(folder))])
        with tempfile.TemporaryDirectory() as scratch:
            features = make_features(read_sources(documents_of(folder)), Path(scratch))
            measured(features, truth, 300)  # Loads the libraries.
            for size in (300, 1000):
                print(f"| {folder.name} | {measured(features, truth, size)} |", flush=True)


if __name__ == "__main__":
    main()
