"""Reading when decisions are propagated, and when reviewers err: python -m benchmarks.savings FOLDER… --data DIR

Each FOLDER is a judged collection. It is loaded and analysed into DIR, where a later run finds it and its vectors.
"""

import argparse
import math
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import TYPE_CHECKING

import django
import numpy as np
from django.core.management import call_command

from apps.modeling.core import ranker
from apps.modeling.core.shortlist import SecondLook, Vectors, second_look
from apps.modeling.core.store import Features
from apps.protocols.core.simulator import ReviewerError, reading_order
from benchmarks.judged import documents_of, topics_of

if TYPE_CHECKING:
    from apps.matters.models import Matter

BATCH, RECALL = 10, 0.8
ERRORS = (0.1, 0.2)


def with_propagation(
    features: Features, vectors: Vectors | None, request: str, answers: np.ndarray, groups: np.ndarray
) -> tuple[int, np.ndarray]:
    """How many were read, and which are coded relevant, once enough of the relevant are or nothing is left.

    As in the product, a propagated decision takes its document out of the queue and does not train.
    """
    read, decided, coded = np.empty(0, np.int64), ~features.rankable, np.zeros(features.count, bool)
    while (coded & answers).sum() < RECALL * answers.sum() and not decided.all():
        model = ranker.fit(features, request, read, answers[read], settings=ranker.Settings(), seed=0)
        scores, look = ranker.score(features, model), SecondLook()
        best = ranker.head(scores, decided, look.length(len(read)))
        looked = second_look(features, scores, best, request, read, answers[read], seed=0, look=look, vectors=vectors)
        for number in looked.order[:BATCH]:
            if not decided[number]:
                members = (groups == groups[number]) & ~decided
                read, decided[members], coded[members] = np.r_[read, number], True, answers[number]
    return len(read), coded


def groupings(matter: "Matter", count: int) -> dict[str, np.ndarray]:
    """Each document's group, under each way of propagating."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    from apps.analytics.analyses import edition_of
    from apps.analytics.duplicates.building import NAME
    from apps.analytics.threads.reading import thread_numbers

    edition, numbers = edition_of(matter, NAME), np.arange(count)
    assert edition
    firsts, threads = (np.where(each >= 0, each, numbers) for each in (edition["first"], thread_numbers(matter)))
    links = coo_array((np.ones(2 * count), (np.r_[numbers, numbers], np.r_[firsts, threads])), (count, count))
    return {"none": numbers, "duplicates": firsts, "and threads": connected_components(links, directed=False)[1]}


def report(folder: Path, parts: list[str]) -> Iterator[str]:
    from apps.documents.models import Document
    from apps.matters.models import Matter
    from apps.matters.progress import silent
    from apps.modeling.encoding.choice import site_encoder
    from apps.modeling.encoding.prompt import PromptVectors
    from apps.modeling.features import current_features

    slug = folder.name.replace("_", "-")
    if not Matter.objects.filter(slug=slug).exists():
        call_command("load", slug, documents_of(folder))
    matter, encoder = Matter.objects.get(slug=slug), site_encoder()
    features, vectors = current_features(matter), PromptVectors(matter, encoder, silent) if encoder else None
    assert features
    names = list(Document.objects.of(matter).order_by("pk").values_list("identifier", flat=True))
    topics = [(topic.request, np.isin(names, list(topic.relevant))) for topic in topics_of(folder)]

    if "propagation" in parts:
        call_command("analyze", slug)
        plain: list[int] = []
        for name, groups in groupings(matter, features.count).items():
            runs = [with_propagation(features, vectors, *topic, groups) for topic in topics]
            plain = plain or [read for read, _ in runs]
            ratio = geometric_mean(read / before for (read, _), before in zip(runs, plain, strict=True))
            right = [(coded & answers).sum() for (_, coded), (_, answers) in zip(runs, topics, strict=True)]
            short = sum(found < RECALL * answers.sum() for found, (_, answers) in zip(right, topics, strict=True))
            yield (
                f"propagated to {name}: read {sum(read for read, _ in runs):,}, {ratio:.2f} times as many; "
                f"precision {sum(right) / sum(coded.sum() for _, coded in runs):.1%}; {short} topics fall short"
            )
    if "errors" in parts:

        def reading(chance: float) -> Iterator[int]:
            for request, answers in topics:
                error = ReviewerError(chance, chance)
                order = reading_order(features, request, answers, error=error, until=RECALL, vectors=vectors).order
                yield int(answers[order].cumsum().searchsorted(math.ceil(RECALL * answers.sum() - 1e-9))) + 1

        faultless = list(reading(0))
        for chance in ERRORS:
            ratio = geometric_mean(np.divide(list(reading(chance)), faultless))
            yield f"erring {chance:.0%} of the time: {ratio:.2f} times the {sum(faultless):,} documents read"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=("propagation", "errors"), default=["propagation", "errors"])
    options = parser.parse_args()
    os.environ.update(REVIEWPLATFORM_DATA=str(options.data), DJANGO_SETTINGS_MODULE="reviewplatform.settings")
    django.setup()
    call_command("migrate", verbosity=0)
    for folder in options.folders:
        for line in report(folder, options.only):
            print(f"{folder.name}, {line}", flush=True)


if __name__ == "__main__":
    main()
