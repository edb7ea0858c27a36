"""A review in which relevance judgments (qrels) stand in for the attorneys. It ranks as the live loop does."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from apps.documents.models import Document
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.modeling.core.ranker import Settings, fit, head, score
from apps.modeling.core.store import Features
from apps.modeling.features import current_features, update_features
from apps.validation.core.rehearsal import Ranking, certified_review

RUN_TAG = "reviewplatform"


@dataclass(frozen=True)
class Topic:
    id: str
    request: str
    relevant: frozenset[str]


@dataclass(frozen=True)
class Outcome:
    topic: Topic
    read: list[str]  # Document ids, in reading order.
    found: int
    relevant: int  # Those of the topic's relevant documents that the matter has.

    def run_lines(self) -> Iterator[str]:
        """TREC's run format. Scores fall with rank, since trec_eval orders by score."""
        for rank, identifier in enumerate(self.read, 1):
            yield f"{self.topic.id} Q0 {identifier} {rank} {len(self.read) - rank + 1} {RUN_TAG}\n"


def read_topics(topics: Path, qrels: Path, only: list[str] | None = None) -> list[Topic]:
    requests, relevant = _read_requests(topics), _read_qrels(qrels)
    for name in only or ():
        if name not in requests:
            raise Refusal(f"{topics} has no topic {name!r}.")
    return [Topic(name, requests[name], frozenset(relevant[name])) for name in dict.fromkeys(only or requests)]


def simulate(
    matter: Matter, topics: list[Topic], *, batch: int, seed: int, until: float | None, progress: Progress
) -> Iterator[Outcome]:
    """Checks the topics against the matter at once, then reviews each as it is asked for.

    `until` is a true recall, or None to read until the certificate says that the review may stop.
    """
    update_features(matter, progress)
    features = current_features(matter)
    if features is None or not features.count:
        raise Refusal(f"{matter.slug} has no documents: load some first.")
    identifiers = list(Document.objects.of(matter, 0, features.count).values_list("identifier", flat=True).iterator())
    if spaced := next((identifier for identifier in identifiers if len(identifier.split()) != 1), None):
        raise Refusal(f"The document id {spaced!r} has a space in it, which qrels and runs cannot hold.")
    for topic in topics:
        if topic.relevant.isdisjoint(identifiers):
            raise Refusal(f"The qrels name no relevant document of {matter.slug} for the topic {topic.id!r}.")

    def review(topic: Topic) -> Outcome:
        relevant = np.array([identifier in topic.relevant for identifier in identifiers])
        ranking = learning_ranking(features, topic.request, relevant, seed=seed)
        # Less a trifle, since 0.55 * 100 is a little over 55 in floating point.
        needed = max(math.ceil((until or 1) * relevant.sum() - 1e-9), 1)
        if until is None:
            steps = (step.read for step in certified_review(ranking, relevant, batch=batch, seed=f"{seed}:{topic.id}"))
        else:
            steps = _until_found(ranking, relevant, needed, batch)
        for read in steps:
            found = int(relevant[read].sum())
            progress(f"Topic {topic.id}", min(found, needed), needed)
        return Outcome(topic, [identifiers[number] for number in read], found, int(relevant.sum()))

    return map(review, topics)


def learning_ranking(features: Features, request: str, relevant: np.ndarray, *, seed: int) -> Ranking:
    """It runs a round before each batch. The documents that cannot be ranked come last."""
    unrankable = np.flatnonzero(~features.rankable)

    def ranking(read: np.ndarray, count: int) -> np.ndarray:
        model = fit(features, request, read, relevant[read], settings=Settings(), seed=seed)
        best = head(score(features, model), read, count)
        return best if len(best) == count else np.r_[best, np.setdiff1d(unrankable, read)][:count]

    return ranking


def _until_found(ranking: Ranking, relevant: np.ndarray, needed: int, batch: int) -> Iterator[np.ndarray]:
    read = np.empty(0, np.int64)
    while relevant[read].sum() < needed:
        yield (read := np.r_[read, ranking(read, batch)])


def _read_requests(path: Path) -> dict[str, str]:
    requests: dict[str, str] = {}
    for place, line in _lines(path):
        try:
            topic = json.loads(line)
            name, request = str(topic["id"]), topic["request"].strip()
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Refusal(f'{place}: expected a JSON object with "id" and "request".') from None
        if name.split() != [name] or name in requests:
            raise Refusal(f"{place}: a topic needs an id of its own, without spaces.")
        requests[name] = request
    if not requests:
        raise Refusal(f"{path} has no topics.")
    return requests


def _read_qrels(path: Path) -> dict[str, set[str]]:
    relevant: dict[str, set[str]] = defaultdict(set)
    for place, line in _lines(path):
        try:
            topic, _, identifier, grade = line.split()
            if int(grade) > 0:
                relevant[topic].add(identifier)
        except ValueError:
            raise Refusal(f"{place}: expected TOPIC 0 DOCUMENT RELEVANCE, the last a whole number.") from None
    return relevant


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    """The lines that are not blank, each after its place, for a message."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from ((f"{path}, line {number}", line) for number, line in enumerate(file, 1) if line.strip())
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise Refusal(f"Cannot read {path}: it is not UTF-8 text.") from error
