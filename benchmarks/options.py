"""Every learner and option of text preparation, through `simulate`: python -m benchmarks.options FOLDER

FOLDER is a judged collection. Prints the tables of docs/learners.md: the reading to 80% recall as a share of random
order's, and a round's CPU time on the collection spliced up to --size. Exits 1 if a mean share is over a half.
"""

import argparse
import math
import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import django
import numpy as np
from django.core.management import call_command

from apps.modeling.core.estimates import Size, round_seconds
from apps.modeling.core.learners import DEFAULT, LEARNERS
from apps.modeling.core.preparation import EXAMPLES, Preparation
from apps.modeling.core.ranker import Settings, fit, head, score
from apps.modeling.core.store import Features, open_features
from apps.modeling.core.text.boilerplate import learn
from apps.modeling.core.writer import FeatureWriter
from benchmarks.judged import documents_of, topics_of
from benchmarks.ranking import BATCH, HEAD, coded_sample, first_topic, read_sources
from benchmarks.splice import read_rows, splice

MATTER = "options"
RECALL, MOST = 0.8, 0.5
DECISIONS = 1000


@dataclass(frozen=True)
class Option:
    name: str
    learner: str = DEFAULT
    prepare: tuple[str, ...] = ()

    @property
    def preparation(self) -> Preparation:
        return Preparation().assigned(self.prepare)


OPTIONS = [Option(name, learner=name) for name in LEARNERS] + [Option(each, prepare=(each,)) for each in EXAMPLES]


def shares_of_random(folder: Path, option: Option, batch: int, run: Path) -> list[float]:
    """For each topic, the documents read to reach the recall, over the number that random order is expected to take."""
    call_command(
        "simulate",
        MATTER,
        *(f"--prepare={each}" for each in option.prepare),
        topics=folder / "topics.jsonl",
        qrels=folder / "qrels.txt",
        run=run,
        learner=option.learner,
        batch=batch,
        until=str(RECALL),
        stdout=StringIO(),
    )
    read = defaultdict(list)
    for topic_id, _, identifier, *_ in map(str.split, run.read_text().splitlines()):
        read[topic_id].append(identifier)
    documents, shares = sum(1 for _ in read_rows(documents_of(folder))), []
    for topic in topics_of(folder):
        needed = math.ceil(RECALL * len(topic.relevant) - 1e-9)
        ranks = [rank for rank, identifier in enumerate(read[topic.id], 1) if identifier in topic.relevant]
        shares.append(ranks[needed - 1] / (needed * (documents + 1) / (len(topic.relevant) + 1)))
    return shares


class Timer:
    """Rounds on a spliced collection. Options that count terms as the defaults do share one set of features.

    Making features for each of the others would take most of the run. Unless `exact`, they get a tenth of the
    documents, and their time to score is multiplied by ten.
    """

    def __init__(self, source: Path, folder: Path, size: int, exact: bool) -> None:
        splice(source, folder, size)
        self.source, self.folder, self.size, self.exact = source, folder, size, exact
        self.request, self.relevant = first_topic(folder)
        self.usual = self._features(Preparation(), "usual", size)

    def cells(self, option: Option) -> list[str]:
        """A round's time as measured, and as the product estimates it."""
        counting, features = option.preparation.counting, self.usual
        if counting != Preparation():
            features = self._features(counting, "other", self.size if self.exact else self.size // 10)
        settings = Settings(learner=option.learner).prepared(option.preparation)
        numbers = coded_sample(self.relevant[: features.count], DECISIONS)
        for _ in range(2 if LEARNERS[option.learner].linear else 1):  # The first fits any latent themes.
            start = time.process_time()
            fitted = fit(features, self.request, numbers, self.relevant[numbers], settings=settings, seed=0)
            middle = time.process_time()
            head(score(features, fitted), numbers, HEAD)
            seconds = middle - start + (time.process_time() - middle) * self.size / features.count
        expected = round_seconds(Size(self.size, Size.of(features).terms), settings, DECISIONS)
        return [f"{seconds * 1000:,.0f} ms{' †' * (features.count < self.size)}", f"{expected * 1000:,.0f} ms"]

    def _features(self, preparation: Preparation, name: str, size: int) -> Features:
        sample = islice(read_sources(self.source), 5000 if preparation.boilerplate else 0)
        passages = [passage.text for passage in learn((source.subject, source.text) for source in sample)]
        writer = FeatureWriter(self.folder / name, afresh=True, preparation=preparation, passages=passages)
        sources = islice(read_sources(self.folder / "docs.jsonl"), size)
        while batch := list(islice(sources, BATCH)):
            writer.append(batch)
        writer.publish()
        features = open_features(self.folder / name)
        assert features is not None
        return features


@contextmanager
def loaded(folder: Path) -> Iterator[Path]:
    """A scratch folder, which holds a site of its own with the collection in it."""
    with TemporaryDirectory() as scratch:
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        os.environ.update(REVIEWPLATFORM_DATA=f"{scratch}/data", DJANGO_SETTINGS_MODULE="reviewplatform.settings")
        django.setup()
        call_command("load", MATTER, str(documents_of(folder)), stdout=StringIO())
        yield Path(scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=[option.name for option in OPTIONS], metavar="OPTION")
    parser.add_argument("--batch", type=int, default=100, help="documents read between rounds")
    parser.add_argument("--size", type=int, default=100_000, help="documents to time a round on; 0 for no timing")
    parser.add_argument("--exact", action="store_true", help="time every option on all of those; much slower")
    options = parser.parse_args()
    failed = []
    with loaded(options.folder) as scratch:
        source = documents_of(options.folder)
        timer = Timer(source, scratch / "spliced", options.size, options.exact) if options.size else None
        print("| learner or option | mean share | worst topic | a round | estimated |\n|---|---:|---:|---:|---:|")
        for option in OPTIONS:
            if not options.only or option.name in options.only:
                shares = shares_of_random(options.folder, option, options.batch, scratch / "run")
                times = timer.cells(option) if timer else ["", ""]
                print(
                    f"| `{option.name}` | {np.mean(shares):.3f} | {max(shares):.3f} | {' | '.join(times)} |", flush=True
                )
                failed += [option.name] if np.mean(shares) > MOST else []
    if failed:
        sys.exit(f"Over {MOST} of random order's reading: {', '.join(failed)}")


if __name__ == "__main__":
    main()
