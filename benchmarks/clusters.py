"""Clusters against scikit-learn's plain tf-idf k-means: python -m benchmarks.clusters FOLDER

FOLDER is a judged collection. Both cluster every document, and are scored on those that belong to exactly one judged
topic. Our time includes the concepts (LSI), the sub-clusters and the labels; counting words is timed apart, as a load
has done it. Exits 1 unless our mean NMI and purity are as high, and our time, with the counting, is less.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.judged import topics_of
from benchmarks.options import MATTER, loaded


def quality(topics: np.ndarray, clusters: np.ndarray) -> tuple[float, float]:
    """NMI and purity. A topic of -1 is not judged."""
    topics, clusters = topics[topics >= 0], clusters[topics >= 0]
    purity = contingency_matrix(topics, clusters).max(axis=0).sum() / len(topics)
    return normalized_mutual_info_score(topics, clusters), purity


def measure(folder: Path, k: int, seeds: int, distances: list[str]) -> dict[str, np.ndarray]:
    """For each method, a row a seed: NMI, purity, and CPU seconds to count words and to do the rest."""
    from apps.analytics.analyses import Work, analyze
    from apps.analytics.clusters.building import clustered
    from apps.analytics.core.cluster_tree import NONE, Plan
    from apps.documents.models import Document
    from apps.matters.models import Matter
    from apps.matters.progress import silent
    from apps.modeling.features import rebuild_features

    matter = Matter.objects.get(slug=MATTER)
    rows = list(Document.objects.of(matter).values_list("identifier", "subject", "text__content"))
    judged = np.array([[row[0] in topic.relevant for row in rows] for topic in topics_of(folder)])
    topics = np.where(judged.sum(axis=0) == 1, judged.argmax(axis=0), -1)
    print(f"{len(rows):,} documents, {(topics >= 0).sum():,} of them in one of {len(judged)} topics; k = {k}\n")
    results: dict[str, list[tuple[float, ...]]] = {}

    start = time.process_time()
    rebuild_features(matter, silent)
    counted = time.process_time()
    analyze(matter, silent, ["concepts"])
    counting, concepts = counted - start, time.process_time() - counted
    for distance in distances:
        for seed in range(seeds):
            start = time.process_time()
            arrays = clustered(Work(matter, None, len(rows), [], silent), Plan(k, distance, seed=seed)).arrays
            seconds, leaves = concepts + time.process_time() - start, arrays["leaves"]
            above = np.r_[arrays["parents"], NONE][leaves]
            scores = quality(topics, np.where(above == NONE, leaves, above))
            results.setdefault(f"ours, {distance}", []).append((*scores, counting, seconds))

    for name, stop_words in {"scikit-learn": None, "scikit-learn, stop words removed": "english"}.items():
        start = time.process_time()
        matrix = TfidfVectorizer(stop_words=stop_words).fit_transform(f"{row[1]}\n{row[2]}" for row in rows)
        counting = time.process_time() - start
        for seed in range(seeds):
            start = time.process_time()
            clusters = KMeans(k, random_state=seed).fit_predict(matrix)
            seconds = time.process_time() - start
            results.setdefault(name, []).append((*quality(topics, clusters), counting, seconds))
    return {name: np.array(runs) for name, runs in results.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--k", type=int, default=20)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--also", nargs="+", default=[], choices=["euclidean", "manhattan"], help="further distances")
    options = parser.parse_args()
    with loaded(options.folder):
        results = measure(options.folder, options.k, options.seeds, ["cosine", *options.also])
    print("| method | NMI (range) | purity | counting words | the rest |\n|---|---:|---:|---:|---:|")
    means = {name: runs.mean(axis=0) for name, runs in results.items()}
    for name, (nmi, purity, counting, rest) in means.items():
        span = f"{results[name][:, 0].min():.2f} to {results[name][:, 0].max():.2f}"
        print(f"| {name} | {nmi:.2f} ({span}) | {purity:.2f} | {counting:.1f} s | {rest:.1f} s |")
    ours, plain = means["ours, cosine"], means["scikit-learn"]
    if (ours[:2] < plain[:2]).any() or ours[2:].sum() >= plain[2:].sum():
        sys.exit("Our clusters are worse or slower than scikit-learn's.")


if __name__ == "__main__":
    main()
