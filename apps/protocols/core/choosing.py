"""Which documents are read next."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pyroaring import AbstractBitMap, BitMap

from apps.modeling.core.ranker import head
from apps.modeling.core.store import Features
from apps.protocols.core.nearness import diverse
from apps.protocols.core.protocol import SPL, Mix, Protocol

GOLDEN = (5**0.5 - 1) / 2


class Lines(NamedTuple):
    """The best of each part of a mix, in order."""

    ranked: np.ndarray
    uncertain: np.ndarray
    diverse: np.ndarray


def lines_for(
    mix: Mix, features: Features, scores: np.ndarray, among: np.ndarray, read: np.ndarray, *, count: int, seed: int
) -> Lines:
    """`among` is the numbers that may be chosen, ascending. The ranked line fills in when another runs out."""
    among = among[: among.searchsorted(min(len(scores), features.count))]
    among = among[np.isfinite(scores[among])]
    own, none = scores[among], among[:0]
    return Lines(
        among[head(own, none, count)],
        among[head(-np.abs(own), none, count)] if mix.uncertain else none,
        diverse(features, read, among, count, seed) if mix.diverse else none,
    )


def mixed(mix: Mix, lines: Lines, unavailable: AbstractBitMap, *, place: int, count: int) -> list[int]:
    """The documents for `count` places of a queue, from `place` on.

    Multiples of the golden ratio decide whose turn a place is, so any run of places is shared nearly as the mix says.
    """
    chosen: dict[int, None] = {}

    def free(line: np.ndarray) -> Iterator[int]:
        return (number for number in map(int, line) if number not in unavailable and number not in chosen)

    waiting, ends = [free(line) for line in lines], np.cumsum(mix.parts) / sum(mix.parts)
    for turn in ends.searchsorted(np.arange(place, place + count) * GOLDEN % 1, side="right"):
        number = next((number for line in (waiting[turn], *waiting) for number in line), None)
        if number is None:
            break
        chosen[number] = None
    return list(chosen)


def draws_at_random(protocol: Protocol) -> bool:
    return protocol.kind == SPL and not protocol.by_hand


def training_documents(
    protocol: Protocol,
    features: Features,
    scores: np.ndarray,
    among: np.ndarray,
    read: np.ndarray,
    *,
    number: int,
    seed: int,
) -> np.ndarray:
    """Round `number` of a protocol that is filled in. The first, the seed set, is what ranks highest by the request."""
    count = protocol.round_size or 0
    if draws_at_random(protocol):
        among = among[among < features.count]
        among = among[features.rankable[among]]
        return np.random.default_rng([seed, number]).choice(among, min(count, len(among)), replace=False)
    mix = protocol.mix if protocol.mix and number > 1 else Mix()
    lines = lines_for(mix, features, scores, among, read, count=count, seed=seed)
    return np.array(mixed(mix, lines, BitMap(), place=len(read), count=count), np.int64)
