"""A review in which relevance judgments (qrels) stand in for the attorneys. It ranks as the live loop does."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np

from apps.documents.models import Document
from apps.ingest.core.tables import UnreadableTable
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.modeling.core.learners import DEFAULT, LEARNERS
from apps.modeling.core.ranker import Settings
from apps.modeling.core.store import Features
from apps.modeling.encoding.choice import site_encoder
from apps.modeling.encoding.prompt import PromptVectors
from apps.modeling.features import current_features, update_features
from apps.modeling.portable.starting import check_trains, prior_from
from apps.protocols.core.protocol import CAL, SIMILARITY, Protocol
from apps.protocols.core.simulator import Reading, ReviewerError, reading_order
from apps.reports.core.qrels import folded, read_qrels
from apps.reports.studies.truths import numbers_named

RUN_TAG = "reviewplatform"

Warn = Callable[[str], None]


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
    caution: str = ""  # Why that ending is not to be relied on.

    def run_lines(self) -> Iterator[str]:
        """TREC's run format. Scores fall with rank, since trec_eval orders by score."""
        for rank, identifier in enumerate(self.read, 1):
            yield f"{self.topic.id} Q0 {identifier} {rank} {len(self.read) - rank + 1} {RUN_TAG}\n"


def read_topics(topics: Path, qrels: Path, warn: Warn) -> list[Topic]:
    requests = _read_requests(topics)
    try:
        judged = read_qrels(BytesIO(qrels.read_bytes()))
    except OSError as error:
        raise Refusal(f"Cannot read {qrels}: {error.strerror}.") from error
    except UnreadableTable as error:
        raise Refusal(f"{qrels} cannot be used. {error}") from error
    for title in judged.titles:
        warn(f"{qrels}: left out as a title or heading: “{title[:80]}”.")
    return [
        Topic(name, request, frozenset(each for each, yes in judged.topics.get(folded(name), {}).items() if yes))
        for name, request in requests.items()
    ]


def simulate(
    matter: Matter,
    topics: list[Topic],
    *,
    only: list[str] | None = None,
    batch: int,
    seed: int,
    until: float | None,
    progress: Progress,
    warn: Warn,
    protocol: Protocol = Protocol(),  # noqa: B008
    settings: Settings = Settings(),  # noqa: B008
    error: ReviewerError = ReviewerError(),  # noqa: B008
    features: Features | None = None,
    model: Path | None = None,
) -> Iterator[Outcome]:
    """Checks the topics against the matter at once, then reviews each as it is asked for.

    `until` is a true recall, or None to read until the certificate says that the review may stop.
    `features` are used in place of the matter's own. `model` is a portable model's file, to start from.
    `only` names the topics to review. Where predictions are features, all the other topics stand as other fields.
    """
    named = {topic.id: topic for topic in topics}
    if unknown := [name for name in only or () if name not in named]:
        raise Refusal(f"There is no topic {unknown[0]!r}.")
    chosen = [named[name] for name in dict.fromkeys(only or named)]
    if until is None and protocol.kind != CAL:
        raise Refusal("Only CAL can be simulated until certified: the other protocols end at their cut-off.")
    if model:
        check_trains(protocol.kind)
    if features is None:
        update_features(matter, progress)
        features = current_features(matter)
    if features is None or not features.count:
        raise Refusal(f"{matter.slug} has no documents: load some first.")
    settings = settings.prepared(features.preparation)
    identifiers = list(Document.objects.of(matter, 0, features.count).values_list("identifier", flat=True).iterator())
    if spaced := next((identifier for identifier in identifiers if len(identifier.split()) != 1), None):
        raise Refusal(f"The document id {spaced!r} has a space in it, which qrels and runs cannot hold.")
    numbers = numbers_named(matter, {name for topic in topics for name in topic.relevant})

    def answers(topic: Topic) -> np.ndarray:
        return np.isin(np.arange(features.count), [numbers[name] for name in topic.relevant if name in numbers])

    for topic in chosen:
        if not answers(topic).any():
            raise Refusal(f"The qrels name no relevant document of {matter.slug} for the topic {topic.id!r}.")
    inputs = {"prior": prior_from(model, features)} if model else {}
    predicts = features.preparation.predictions
    if predicts and (why := _without_predictions(topics, protocol, settings)):
        warn(f"The option predictions has no effect here: {why}.")
        predicts = False

    vectors = _vectors(matter, progress, warn) if protocol.kind == CAL and settings.learner == DEFAULT else None

    def review(topic: Topic) -> Outcome:
        relevant, others = answers(topic), [answers(other) for other in topics if predicts and other != topic]
        reading = reading_order(
            features,
            topic.request,
            relevant,
            protocol,
            settings=settings,
            seed=seed,
            error=error,
            batch=batch,
            until=until,
            inputs=inputs,
            other_fields=np.column_stack(others) if others else None,
            vectors=vectors,
            topic=topic.id,
            progress=partial(progress, f"Topic {topic.id}"),
        )
        read, found = [identifiers[number] for number in reading.order], int(relevant[reading.order].sum())
        return Outcome(topic, read, found, int(relevant.sum()), _ending(reading, relevant), _caution(reading, protocol))

    return map(review, chosen)


def _vectors(matter: Matter, progress: Progress, warn: Warn) -> PromptVectors | None:
    try:
        encoder = site_encoder()
    except Refusal as refusal:
        warn(str(refusal))
        return None
    return PromptVectors(matter, encoder, progress) if encoder else None


def _without_predictions(topics: list[Topic], protocol: Protocol, settings: Settings) -> str:
    if len(topics) < 2:
        return "other topics stand as the other fields, and there is only one topic"
    if protocol.kind == SIMILARITY:
        return "similarity trains no model"
    learner = LEARNERS[settings.learner]
    return "" if learner.dense else f"{learner.label} learns from terms alone"


def _caution(reading: Reading, protocol: Protocol) -> str:
    if reading.guessed:
        lack = "The control set has no relevant document" if reading.control else "There is no control set"
        return (
            f"{lack}, so the cut-off is the model's own boundary. It aims at no recall, and may leave out most of"
            " what is relevant. Raise --control-size."
        )
    if protocol.kind == SIMILARITY and reading.stop:
        grey, unread = reading.stop - reading.training - reading.classed, len(reading.coded) - reading.training
        if grey > unread / 2:
            return (
                f"{grey / unread:.0%} of the documents are in the grey area, so little reading is saved. Lower"
                " --near-relevant and --near-irrelevant class more of them, and more of them wrongly."
            )
    return ""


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
        if name.split() != [name] or folded(name) in map(folded, requests):
            raise Refusal(f"{place}: a topic needs an id of its own, without spaces.")
        requests[name] = request
    if not requests:
        raise Refusal(f"{path} has no topics.")
    return requests


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    """The lines that are not blank, each after its place, for a message."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from ((f"{path}, line {number}", line) for number, line in enumerate(file, 1) if line.strip())
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise Refusal(f"Cannot read {path}: it is not UTF-8 text.") from error
