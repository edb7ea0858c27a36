"""`topic:12`, `topic:12@FIT`, `topic:word`, `topic:*` and `topic:none`."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from pyroaring import BitMap

from apps.analytics.core.topics import NONE
from apps.analytics.topics.reading import NOT_ANALYSED, Topics, topics_of
from apps.documents.core.bitmaps import bitmap_of
from apps.matters.models import Matter
from apps.search.fields import FilterField
from apps.search.searching import Searcher

FILTER, ALIAS = "topic", "lda"


def filters(searcher: Searcher) -> Iterator[FilterField]:
    find, pinned = partial(_having, searcher), partial(_pinned, searcher.matter)
    yield FilterField(FILTER, find, "12", (ALIAS,), follows_loads=True, pinned=pinned)


def filter_name(matter: Matter) -> str:
    """A coding field named Topic keeps its name."""
    return ALIAS if matter.fields.filter(name__iexact=FILTER).exists() else FILTER


def _pinned(matter: Matter, typed: str) -> str:
    topics = topics_of(matter) if re.fullmatch("[0-9]{1,9}", typed.strip()) else None
    return f"{typed.strip()}@{topics.fit}" if topics else typed


def _having(searcher: Searcher, typed: str) -> BitMap:
    if (topics := topics_of(searcher.matter)) is None:
        raise ValueError(NOT_ANALYSED)
    typed = typed.strip().lower()
    if typed in ("*", "none"):
        return bitmap_of(np.flatnonzero((topics.by_number[:, 0] == NONE) == (typed == "none")))
    if searcher.confined and not re.fullmatch(r"[0-9]+(@\w+)?", typed):  # The words are those of the whole matter.
        raise ValueError("Give a topic's number.")
    wanted = np.zeros(len(topics) + 1, bool)  # NONE reads the last.
    wanted[_named(topics, typed)] = True
    return bitmap_of(np.flatnonzero(wanted[topics.by_number]) // topics.by_number.shape[1])


def _named(topics: Topics, typed: str) -> list[int]:
    if numbered := re.fullmatch(r"([0-9]{1,9})(?:@(\w+))?", typed):
        if numbered[2] not in (None, topics.fit):
            raise ValueError("The topics have been fitted again, and have other numbers now. Choose the topic anew.")
        if not 1 <= int(numbered[1]) <= len(topics):
            raise ValueError(f"There is no topic {numbered[1]}. This matter has {len(topics)}, numbered from 1.")
        return [int(numbered[1]) - 1]
    asked = set(typed.replace(",", " ").split())
    found = [topic for topic, words in enumerate(topics.words) if asked and asked <= set(map(str.lower, words))]
    if not found:
        raise ValueError(f"No topic has {typed!r} among its words. Give a topic's number, one of its words, or none.")
    return found
