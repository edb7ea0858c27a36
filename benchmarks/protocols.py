"""Grossman and Cormack's comparison, on judged collections: python -m benchmarks.protocols FOLDER... --chart FILE

Each topic is a study with the product's defaults, and keywords made from its request. Folders whose names begin
with "sr_" are systematic reviews, and are reported together.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pyroaring import BitMap

from apps.documents.core.bitmaps import numbers_in
from apps.modeling.core.learners import DEFAULT
from apps.protocols.core.protocol import CAL, SAL, SIMILARITY, SPL
from apps.reports.core.gain_chart import Curve, Panel, gain_chart
from apps.reports.core.keywords import keywords_of
from apps.reports.core.measures import EFFORTS, HEADLINE_EFFORT, Spread, reading_for, recall_after
from apps.reports.core.methods import BM25, KEYWORDS, PROTOCOLS, Method, Run, Trial, methods_of, run_method
from apps.search.core.evaluation import Evaluation
from apps.search.core.index import Index
from apps.search.core.parsing import FieldMeaning, parse
from apps.search.core.segments import FIGURES, NO_VALUE, Entry, SegmentBuilder
from benchmarks.judged import documents_of, topics_of
from benchmarks.ranking import make_features, read_sources
from benchmarks.splice import read_rows

METHODS = methods_of(PROTOCOLS, [DEFAULT])
PUBLISHED = {CAL: 0.955, SPL: 0.732, KEYWORDS: 0.67, BM25: 0.653, SIMILARITY: 0.491}
STEPS = np.linspace(0, max(EFFORTS), 41).round(1).tolist()
ONE_SEED = "similarity, one seed"
LARGE = 500  # Relevant documents.


class Studied(NamedTuple):
    name: str
    documents: int
    relevant: int
    runs: dict[str, list[Run]]  # By kind of method, then by seed.

    def recall(self, kind: str, effort: float = HEADLINE_EFFORT) -> float:
        read = reading_for(effort, self.relevant, self.documents)
        return recall_after(read, [run.finds for run in self.runs[kind]], self.relevant).mean

    def mean(self, kind: str, figure: Callable[[Run], float]) -> float:
        return float(np.mean([figure(run) for run in self.runs[kind]]))


def studies_of(folder: Path, seeds: int) -> Iterator[Studied]:
    rows, builder = list(read_rows(documents_of(folder))), SegmentBuilder()
    for number, row in enumerate(rows):
        zones = [(zone, row.get(zone, "")) for zone in ("text", "subject", "from", "to", "cc")]
        builder.add(Entry(number, zones, figures=[number if name == "family" else NO_VALUE for name in FIGURES]))
    search = Evaluation(Index([builder.finish()]), lambda _: BitMap())
    with tempfile.TemporaryDirectory() as scratch:
        features = make_features(read_sources(documents_of(folder)), Path(scratch))
        for topic in topics_of(folder):
            relevant = np.array([row["id"] in topic.relevant for row in rows])
            query = parse(keywords_of(topic.request), lambda name: FieldMeaning(name, True))
            scores, hits = np.full(len(rows), -1.0), numbers_in(search.documents(query))
            scores[hits] = search.bm25(query)[hits]
            # Nothing past the greatest effort is reported here, so CAL need not read on to a high recall.
            trial = Trial(features, topic.request, relevant, scores, until=0.01)
            runs = {method.kind: [run_method(trial, method, seed) for seed in range(seeds)] for method in METHODS}
            runs[ONE_SEED] = [run_method(replace(trial, round_size=1), Method(SIMILARITY), 0)]
            yield Studied(f"{folder.name}/{topic.id}", len(rows), int(relevant.sum()), runs)


def print_recalls(groups: dict[str, list[Studied]]) -> None:
    _row("collection", "topics", *map(_short, METHODS))
    _row("as published", 1, *(f"{PUBLISHED[kind]:.1%}" if kind in PUBLISHED else "" for kind, _ in METHODS))
    for name, topics in groups.items():
        _row(name, len(topics), *(f"{np.mean([each.recall(kind) for each in topics]):.1%}" for kind, _ in METHODS))


def print_causes(groups: dict[str, list[Studied]]) -> None:
    """What the effort went on. Then recall if SPL's control and training were free, and with a seed set of one."""
    headings = ["effort", "SPL's control and training", "SAL's", "keyword hits", "their recall", "SPL, training free"]
    _row("collection", *headings, ONE_SEED)
    for name, topics in groups.items():
        effort, spl, sal, hits, *recalls = np.mean([_causes(each) for each in topics], axis=0)
        _row(name, *(f"{count:,.0f}" for count in (effort, spl, sal, hits)), *(f"{share:.1%}" for share in recalls))


def _causes(topic: Studied) -> list[float]:
    effort = reading_for(HEADLINE_EFFORT, topic.relevant, topic.documents)

    def free(run: Run) -> float:
        return float((run.finds <= run.control + run.training + effort).sum() / topic.relevant)

    return [
        effort,
        *(topic.mean(kind, lambda run: run.control + run.training) for kind in (SPL, SAL)),
        topic.mean(KEYWORDS, lambda run: len(run.order)),
        topic.mean(KEYWORDS, lambda run: len(run.finds) / topic.relevant),
        topic.mean(SPL, free),
        topic.recall(ONE_SEED),
    ]


def chart_of(groups: dict[str, list[Studied]]) -> str:
    def curve(topics: list[Studied], style: int, method: Method) -> Curve:
        means = [float(np.mean([each.recall(method.kind, step) for each in topics])) for step in STEPS]
        points = [(step, Spread(mean, mean, mean)) for step, mean in zip(STEPS, means, strict=True)]
        return Curve(_short(method), style, points, baseline=not method.learner)

    panels = [
        Panel(name, [curve(topics, *each) for each in enumerate(METHODS)], max(STEPS), HEADLINE_EFFORT)
        for name, topics in groups.items()
    ]
    description = "Mean recall by reading, for each method and collection"
    return gain_chart(panels, axis="Read, for each relevant document", description=description, across=3)


def _short(method: Method) -> str:
    return method.kind.upper() if method.learner else method.label


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--chart", type=Path, help="where to write the SVG")
    options = parser.parse_args()
    groups: dict[str, list[Studied]] = defaultdict(list)
    for folder in options.folders:
        groups["systematic reviews" if folder.name.startswith("sr_") else folder.name] += studies_of(
            folder, options.seeds
        )
    if options.chart:
        options.chart.write_text(chart_of(groups))
    topics = [topic for group in groups.values() for topic in group]
    groups["all topics"] = topics
    if large := [topic for topic in topics if topic.relevant >= LARGE]:
        groups[f"{LARGE} or more relevant"] = large
    print_recalls(groups)
    print()
    print_causes(groups)
    print()
    for method in METHODS[1:]:
        gaps = np.sign([round(topic.recall(CAL) - topic.recall(method.kind), 9) for topic in topics])
        print(f"CAL against {_short(method)}: ahead on {sum(gaps > 0)} topics, behind on {sum(gaps < 0)}")
    for topic in topics:
        if ahead := [method for method in METHODS if topic.recall(method.kind) > topic.recall(CAL) + 1e-9]:
            recalls = ", ".join(f"{_short(each)} {topic.recall(each.kind):.1%}" for each in (METHODS[0], *ahead))
            print(f"{topic.name}, {topic.relevant} relevant: {recalls}")
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
