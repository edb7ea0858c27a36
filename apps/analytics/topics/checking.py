"""The check by topics: do the relevant documents that samples turned up have topics that the rest lack?"""

from typing import Any

import numpy as np
from pyroaring import BitMap

from apps.analytics.core import discovery
from apps.analytics.core.topics import NONE
from apps.analytics.topics.finds import Finds, Source
from apps.analytics.topics.reading import Topics
from apps.documents.core.bitmaps import numbers_in

Data = dict[str, Any]


def curve_of(topics: Topics, found: np.ndarray) -> Data:
    had, steps = topics.of(found), discovery.steps_to(len(found))
    firsts, (low, high) = discovery.first_seen(had), discovery.band_of(discovery.shuffled(had, steps))
    columns = (steps, discovery.seen_by(had, steps), low, discovery.expected(had, steps).round(6), high)
    names = ("found", "topics", "low", "expected", "high")
    return {
        "topics": len(topics),
        "found": len(found),
        "found_without_topic": int((had[:, 0] == NONE).sum()),
        "seen": len(firsts),
        "last_new": int(firsts.max(initial=0)),
        "curve": [dict(zip(names, row, strict=True)) for row in zip(*(c.tolist() for c in columns), strict=True)],
    }


def comparison_of(topics: Topics, finds: Finds) -> Data:
    """Documents are given by number, and may be hidden from whoever reads it."""
    had, misses = topics.of(finds.found), BitMap(number for source in finds.sources for number in source.misses)
    found, missed = discovery.holders(had, len(topics)), topics.of(numbers_in(misses))
    with_topic = int((missed[:, 0] != NONE).sum())
    return {
        "fit": topics.fit,
        "misses": len(misses),
        "misses_without_topic": len(misses) - with_topic,
        "novel": int(np.isin(missed, np.flatnonzero(found == 0)).any(axis=1).sum()),
        "novel_by_chance": with_topic * discovery.lone_share(had[had[:, 0] != NONE]),
        "samples": [{"name": each.name, "page": each.page, "misses": len(each.misses)} for each in finds.sources],
        "lacking": _lacking(topics, finds.sources, found),
    }


def _lacking(topics: Topics, sources: list[Source], found: np.ndarray) -> list[Data]:
    """Also the topics that were lacking when a sample was drawn: its misses train the model, which then finds more."""
    having: dict[int, dict[int, str]] = {}
    for source in sources:
        lacked = found == 0
        if source.found_then is not None:
            lacked |= discovery.holders(topics.of(numbers_in(source.found_then)), len(topics)) == 0
        for number, row in zip(source.misses, topics.of(np.array(source.misses, np.int64)).tolist(), strict=True):
            for topic in (topic for topic in row if topic != NONE and lacked[topic]):
                having.setdefault(topic, {}).setdefault(number, source.name)
    return [
        {
            "number": topic + 1,
            "label": topics.label(topic),
            "words": topics.words[topic],
            "documents": int(topics.sizes[topic]),
            "found": int(found[topic]),
            "misses": [{"number": number, "sample": name} for number, name in having[topic].items()],
        }
        for topic in sorted(having, key=lambda topic: (found[topic] > 0, -len(having[topic]), topic))
    ]
