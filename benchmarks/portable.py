"""Does a portable model save reading? python -m benchmarks.portable FOLDER...

A collection is split at random into two, each with features of its own. The first half is reviewed to 80% recall and
its model exported with the default pruning. The second is then reviewed to 80% recall from the request alone, and
again from the request and the file. Topics with fewer than 10 relevant documents in either half are left out.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from apps.modeling.core import portable, ranker
from apps.modeling.core.linear import Model
from apps.modeling.core.store import Features
from apps.protocols.core.simulator import reading_order
from benchmarks.judged import documents_of, topics_of
from benchmarks.ranking import make_features, read_sources
from benchmarks.splice import read_rows

RECALL, LEAST_RELEVANT = 0.8, 10


def exported(features: Features, request: str, answers: np.ndarray) -> bytes:
    read = reading_order(features, request, answers, until=RECALL).order
    model = ranker.fit(features, request, read, answers[read], settings=ranker.Settings(), seed=0)
    assert isinstance(model, Model)
    weights = portable.pruned(portable.terms_of(features, model))
    return portable.Portable(portable.binding(features.preparation), model.intercept, weights).dumps().encode()


def reading(features: Features, request: str, answers: np.ndarray, **inputs: Any) -> int:
    found = answers[reading_order(features, request, answers, until=RECALL, inputs=inputs).order].cumsum()
    return int(found.searchsorted(RECALL * answers.sum() - 1e-9)) + 1


def readings(folder: Path, seed: int) -> Iterator[tuple[int, int]]:
    """For each topic, the documents read from a cold start and with the model."""
    sources, ids = list(read_sources(documents_of(folder))), [row["id"] for row in read_rows(documents_of(folder))]
    halves = np.array_split(np.random.default_rng(seed).permutation(len(ids)), 2)
    with tempfile.TemporaryDirectory() as scratch:
        first, second = (make_features((sources[n] for n in halves[i]), Path(scratch, str(i))) for i in range(2))
        for topic in topics_of(folder):
            there, here = (np.array([ids[n] in topic.relevant for n in half]) for half in halves)
            if min(there.sum(), here.sum()) >= LEAST_RELEVANT:
                prior = portable.checked_prior(portable.parse(exported(first, topic.request, there)), second)
                yield reading(second, topic.request, here), reading(second, topic.request, here, prior=prior)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0, help="of the split")
    options = parser.parse_args()
    print("| collection | topics | read from a cold start | with the model | ratio | topics better, the same, worse |")
    print("|---|---:|---:|---:|---:|---|")
    for folder in options.folders:
        cold, warm = np.array(list(readings(folder, options.seed))).reshape(-1, 2).T
        ratio = np.exp(np.log(warm / cold).mean())
        counts = f"{(warm < cold).sum()}, {(warm == cold).sum()}, {(warm > cold).sum()}"
        print(f"| {folder.name} | {len(cold)} | {cold.sum():,} | {warm.sum():,} | {ratio:.2f} | {counts} |", flush=True)


if __name__ == "__main__":
    main()
