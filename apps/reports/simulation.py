"""A review in which relevance judgments (qrels) stand in for the attorneys. It ranks as the live loop does."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from apps.documents.models import Document
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.modeling.core.ranker import Settings
from apps.modeling.core.store import Features
from apps.modeling.features import current_features, update_features
from apps.modeling.portable.starting import prior_from
from apps.protocols.core.protocol import CAL, SIMILARITY, Protocol
from apps.protocols.core.simulator import Reading, ReviewerError, coded_with, learning_ranking, reading_order
from apps.validation.core.rehearsal import certified_review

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
    ending: str = ""  # Where a protocol with a cut-off stops, in words.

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
    matter: Matter,
    topics: list[Topic],
    *,
    batch: int,
    seed: int,
    until: float | None,
    progress: Progress,
    protocol: Protocol = Protocol(),  # noqa: B008
    settings: Settings = Settings(),  # noqa: B008
    error: ReviewerError = ReviewerError(),  # noqa: B008
    features: Features | None = None,
    model: Path | None = None,
) -> Iterator[Outcome]:
    """Checks the topics against the matter at once, then reviews each as it is asked for.

    `until` is a true recall, or None to read until the certificate says that the review may stop.
    `features` are used in place of the matter's own. `model` is a portable model's file, to start from.
    """
    if until is None and protocol.kind != CAL:
        raise Refusal("Only CAL can be simulated until certified: the other protocols end at their cut-off.")
    if model and protocol.kind == SIMILARITY:
        raise Refusal("The similarity protocol trains no model, so it cannot start from one.")
    if features is None:
        update_features(matter, progress)
        features = current_features(matter)
    if features is None or not features.count:
        raise Refusal(f"{matter.slug} has no documents: load some first.")
    settings = settings.prepared(features.preparation)
    identifiers = list(Document.objects.of(matter, 0, features.count).values_list("identifier", flat=True).iterator())
    if spaced := next((identifier for identifier in identifiers if len(identifier.split()) != 1), None):
        raise Refusal(f"The document id {spaced!r} has a space in it, which qrels and runs cannot hold.")
    for topic in topics:
        if topic.relevant.isdisjoint(identifiers):
            raise Refusal(f"The qrels name no relevant document of {matter.slug} for the topic {topic.id!r}.")

    inputs = {"prior": prior_from(model, features)} if model else {}

    def review(topic: Topic) -> Outcome:
        relevant = np.array([identifier in topic.relevant for identifier in identifiers])
        total, tell = int(relevant.sum()), partial(progress, f"Topic {topic.id}")
        if until is None:
            reading = Reading(np.empty(0, np.int64), coded_with(relevant, error, seed))
            ranking = learning_ranking(
                features, topic.request, reading.coded, seed=seed, settings=settings, mix=protocol.mix, inputs=inputs
            )
            for step in certified_review(ranking, reading.coded, batch=batch, seed=f"{seed}:{topic.id}"):
                reading.order = step.read
                tell(int(relevant[step.read].sum()), total)
        else:
            options: dict[str, Any] = {"settings": settings, "seed": seed, "error": error, "batch": batch}
            options["inputs"] = inputs
            reading = reading_order(features, topic.request, relevant, protocol, until=until, progress=tell, **options)
        read = [identifiers[number] for number in reading.order]
        return Outcome(topic, read, int(relevant[reading.order].sum()), total, _ending(reading, relevant))

    return map(review, topics)


def _ending(reading: Reading, relevant: np.ndarray) -> str:
    if reading.stop is None:
        return ""
    rounds, rest = len(reading.measures), reading.stop - reading.control - reading.training - reading.classed
    parts = [f"{reading.control:,} control"] * bool(reading.control)
    parts += [f"{reading.training:,} training in {rounds} round{'s' * (rounds != 1)}"]
    parts += [f"{reading.classed:,} classed as relevant"] * bool(reading.classed) + [f"{rest:,} for review"]
    found = int(relevant[reading.order[: reading.stop]].sum())
    return f"the protocol ends at {reading.stop:,} ({', '.join(parts)}) with {found:,} found"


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
