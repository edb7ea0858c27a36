"""How well the model's doubts find planted errors: python -m benchmarks.doubts FOLDER...

Each topic with 100 relevant documents is reviewed, likeliest first, by a reviewer who errs at random, until 80% of
them have been read. Then as many decisions as there are errors are checked, most doubted first.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from apps.modeling.core.folds import out_of_fold_scores
from apps.modeling.core.ranker import Settings, fit, head, score
from apps.modeling.core.store import Features
from apps.validation.core.doubts import cut_off, most_doubted
from benchmarks.judged import documents_of, topics_of
from benchmarks.ranking import make_features, read_sources
from benchmarks.splice import read_rows

BATCH = 25


def errors_found(features: Features, request: str, truth: np.ndarray, error_rate: float, seed: int) -> list[float]:
    """The share of errors among the decisions checked: by chance, by in-sample scores, and out of fold."""
    wrong = np.random.default_rng(seed + 1).random(len(truth)) < error_rate
    coded, read = truth ^ wrong, np.empty(0, np.int64)
    while True:
        scores = score(features, fit(features, request, read, coded[read], settings=Settings(), seed=seed))
        if truth[read].sum() >= 0.8 * truth[features.rankable].sum():
            break
        read = np.r_[read, head(scores, read, BATCH)]
    held_out = out_of_fold_scores(features, request, read, coded[read], settings=Settings(), seed=seed)
    errors, found = max(wrong[read].sum(), 1), []
    for each in (scores[read], held_out[read]):
        doubted = most_doubted(each - cut_off(each, coded[read]), coded[read])
        found.append(wrong[read[doubted[:errors]]].sum() / errors)
    return [wrong[read].mean(), *found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--error-rate", type=float, default=0.05)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print("| collection | topics | by chance | in sample | out of fold |")
    for folder in options.folders:
        ids = [row["id"] for row in read_rows(documents_of(folder))]
        topics = [topic for topic in topics_of(folder) if len(topic.relevant) >= 100]
        with tempfile.TemporaryDirectory() as scratch:
            features = make_features(read_sources(documents_of(folder)), Path(scratch))
            runs = [
                errors_found(features, topic.request, np.isin(ids, list(topic.relevant)), options.error_rate, seed)
                for topic in topics
                for seed in range(options.seeds)
            ]
        if runs:
            shares = " | ".join(f"{share:.0%}" for share in np.mean(runs, axis=0))
            print(f"| {folder.name} | {len(topics)} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
