"""A matter's topics, and the documents that have each."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from apps.analytics.analyses import edition_of
from apps.analytics.core.discovery import holders
from apps.analytics.core.editions import Edition
from apps.analytics.core.topics import A_DOCUMENT, NONE, TopicModel
from apps.matters.models import Matter
from apps.modeling.core.store import DamagedFeatures, Features
from apps.modeling.features import current_features

NAME = "topics"
LABEL_WORDS = 4
MOST_UNANALYSED = 20_000  # So many newer documents are folded in by whoever asks.
NOT_ANALYSED = "The topics have not been analysed yet, or have to catch up with a large load or a new text preparation."


@dataclass(frozen=True, eq=False)
class Topics:
    """It covers every document that has features, also those newer than its edition.

    Arrays count topics from 0. People, and so queries, pages and the API, count them from 1.
    """

    fit: str  # A topic's number means the same only within one fit.
    words: list[list[str]]
    chosen: int | None  # The number that a supervisor had asked for.
    sample: int
    fitted: int  # How many documents with text the matter had then.
    by_number: np.ndarray  # A row for each document: its topics, and then NONE.

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def sizes(self) -> np.ndarray:
        return holders(self.by_number, len(self))

    def label(self, topic: int) -> str:
        return ", ".join(self.words[topic][:LABEL_WORDS])

    def of(self, numbers: np.ndarray) -> np.ndarray:
        topics, known = np.full((len(numbers), A_DOCUMENT), NONE, np.int16), numbers < len(self.by_number)
        topics[known] = self.by_number[numbers[known]]
        return topics


def topics_of(matter: Matter) -> Topics | None:
    """None in the cases that NOT_ANALYSED names."""
    try:
        edition, features = edition_of(matter, NAME), current_features(matter)
    except DamagedFeatures:
        return None
    if not edition or not features or edition.facts["lineage"] != features.lineage:
        return None
    return _topics(edition, features) if 0 <= len(features.numbers) - len(edition[NAME]) <= MOST_UNANALYSED else None


@lru_cache(maxsize=4)
def _topics(edition: Edition, features: Features) -> Topics:
    parts = [edition[NAME]]
    if len(newer := np.arange(len(parts[0]), len(features.numbers))):
        parts += TopicModel(edition["columns"], edition["chances"]).assigned(features, newer)
    facts = {name: edition.facts[name] for name in ("fit", "words", "chosen", "sample", "fitted")}
    return Topics(**facts, by_number=np.concatenate(parts)[features.rows])
