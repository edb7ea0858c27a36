"""Features from a file, and the plain scikit-learn that features and rounds are timed beside. Times are in seconds."""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.svm import LinearSVC

from apps.modeling.core.counting import BLOCKS
from apps.modeling.core.store import Features, Source, open_features
from apps.modeling.core.weighting import TF
from apps.modeling.core.writer import FeatureWriter
from benchmarks.splice import read_rows

BATCH = 1000
HEAD = 3000
CODED = 5000


def read_sources(path: Path) -> Iterator[Source]:
    for row in read_rows(path):
        date = datetime.fromisoformat(row["date"]) if row.get("date") else None
        yield Source(*(row.get(key, "") for key in ("text", "subject", "from", "to", "cc")), date)  # type: ignore[call-arg]


def make_features(sources: Iterable[Source], folder: Path) -> Features:
    writer, remaining = FeatureWriter(folder, afresh=True), iter(sources)
    while batch := list(islice(remaining, BATCH)):
        writer.append(batch)
    writer.publish()
    features = open_features(folder)
    assert features is not None
    return features


def feature_speeds(docs: Path, limit: int = 50_000) -> dict[str, float]:
    """Documents a second of one core's time. Ours includes stemming, metadata, idf and writing the files."""
    sources = list(islice(read_sources(docs), limit))
    texts = [" ".join(source[:5]) for source in sources]
    with tempfile.TemporaryDirectory() as folder:
        make_features(sources[:1], Path(folder))  # Loads the compiled loops, once in a process's life.
        ours = _seconds(lambda: make_features(sources, Path(folder)), time.process_time)
    theirs = _seconds(lambda: HashingVectorizer(dtype=np.float32).transform(texts), time.process_time)
    return {"ours": len(sources) / ours, "HashingVectorizer": len(sources) / theirs}


def baseline_matrix(features: Features) -> csr_array:
    """The same terms as a float32 tf-idf matrix in memory, with rows of unit length: 8 bytes a term."""
    ends = features.block_ends[::BLOCKS]
    values = np.empty(len(features.columns), np.float32)
    for start in range(0, len(ends) - 1, BATCH):
        blocks = features.block_ends[start * BLOCKS : (start + BATCH) * BLOCKS + 1]
        span = slice(blocks[0], blocks[-1])
        scales = features.scales[start * BLOCKS : (start + BATCH) * BLOCKS].repeat(np.diff(blocks)) / BLOCKS**0.5
        values[span] = TF[features.counts[span]] * features.idf[features.columns[span]] * scales
    shape = (len(ends) - 1, len(features.vocabulary))
    return csr_array((values, features.columns.astype(np.int32), ends.astype(np.int32)), shape=shape)


def baseline_round(matrix: csr_array, numbers: np.ndarray, relevant: np.ndarray) -> float:
    """The time of a bare round: fit, one sparse product, `argpartition`. Taking out the coded rows is not timed."""
    coded, size = matrix[numbers], min(HEAD, matrix.shape[0])

    def run() -> None:
        svm = LinearSVC(C=0.2, dual=True, tol=0.01).fit(coded, relevant)
        np.argpartition(matrix @ svm.coef_[0].astype(np.float32), -size)

    return _seconds(run)


def coded_sample(relevant: np.ndarray, size: int = CODED) -> np.ndarray:
    """The numbers coded in a review well under way: about half are relevant."""
    random = np.random.default_rng(0)
    found = random.permutation(np.flatnonzero(relevant))[: size // 2]
    return np.r_[found, random.permutation(np.flatnonzero(~relevant))[: size - len(found)]]


def _seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def first_topic(folder: Path) -> tuple[str, np.ndarray]:
    """A spliced collection's first request, and whether each document, in the file's order, is relevant to it."""
    topic = next(read_rows(folder / "topics.jsonl"))
    qrels = map(str.split, (folder / "qrels.txt").read_text().splitlines())
    wanted = {identifier for name, _, identifier, _ in qrels if name == topic["id"]}
    return topic["request"], np.array([row["id"] in wanted for row in read_rows(folder / "docs.jsonl")])
