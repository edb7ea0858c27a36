"""What a ledger says about a certificate's draws: each one's frame, what was known outside it, and its outcome.

Time is a *moment*: a ledger position plus the number of vouchings so far, since a vouching also takes documents out
of the frame but has no position of its own.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from pyroaring import AbstractBitMap, BitMap

from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.validation.core.certificate import Draws
from apps.validation.core.drawing import draw as draw_from

NEVER = 1 << 62
_rank = attrgetter("level", "moment")


class Entry(NamedTuple):
    """A decision on the review's field, other than a blind one."""

    moment: int
    value: bool | None
    undoes: int | None  # A moment.
    level: int
    author: int | None
    read_from: int  # When it came to count as read by a person, or NEVER.
    doubted: bool  # A change of the request has put it in doubt.


class Drawn(NamedTuple):
    number: int
    moment: int
    frame: int
    pilot: bool


@dataclass(frozen=True)
class Tally:
    """A scope as it stands. Its arrays are in reading order."""

    documents: int
    unread: int  # Without those that nobody can open.
    read: np.ndarray  # The numbers of the documents that have been read,
    relevant: np.ndarray  # and whether each is relevant.
    was_drawn: np.ndarray
    draws: Draws
    numbers: list[int]  # Of every draw made, so it goes on where `draws` stops.
    certifying: bool
    unopenable: list[int]  # Places in `draws`.
    vouched: int = 0  # Of those read, the ones that only an import says were.

    @property
    def found(self) -> int:
        return int(self.relevant.sum())


def standing(history: Sequence[Entry], moment: int) -> list[Entry]:
    undone = {entry.undoes for entry in history if entry.moment <= moment}
    return [
        entry for entry in history if entry.moment <= moment and entry.undoes is None and entry.moment not in undone
    ]


def coded_as(history: Sequence[Entry], moment: int) -> bool | None:
    """The value in force, if a person had by then read the document under the request in force.

    A yes needs a reader's yes too, or bulk-coding what was read as not relevant would make it count as found.
    """
    entries = standing(history, moment)
    reading = max((entry for entry in entries if entry.read_from <= moment), key=_rank, default=None)
    if reading is None or reading.value is None or reading.doubted:
        return None
    winner = max(entries, key=_rank)
    return None if winner.doubted else winner.value and reading.value


def outcome(history: Sequence[Entry], drawn_at: int, moment: int) -> bool | None:
    """Whether a draw is a hit; None while it waits. Its own reviewer is the first whose reading of it stands."""
    entries = standing(history, moment)
    readings = [entry for entry in entries if drawn_at < entry.moment and _is_reading(entry)]
    if not readings:
        return coded_as(history, moment)
    if max(entries, key=_rank).value is None:
        return None
    last_word = max((entry for entry in entries if entry.read_from <= moment), key=_rank)
    return last_word.value or any(entry.value and entry.author == readings[0].author for entry in readings)


def _is_reading(entry: Entry) -> bool:
    """Made here, by someone who had the document open."""
    return entry.moment == entry.read_from and entry.value is not None and not entry.doubted


class Evidence:
    """It is told of new draws and decisions as they come, and costs only what is new."""

    def __init__(self) -> None:
        self.moment = 0
        self.coded, self.relevant, self.vouched = BitMap(), BitMap(), BitMap()
        self.draws: list[Drawn] = []
        self.drawn, self.waiting, self.hits = BitMap(), BitMap(), BitMap()
        self.turns: dict[int, int] = {}  # By number, from 1.
        self._columns = array("q")  # The draws again, flat, for numpy.
        self._moves = array("q")  # In order: a moment, a number, and 1 if it became coded or -1 if it ceased to be.
        self._tallied: list[tuple[tuple[BitMap, BitMap], Tally]] = []  # The last. Copies share it until they change.

    def add_draws(self, draws: Iterable[Drawn]) -> None:
        """Before the decisions that came after them."""
        for draw in draws:
            self.draws.append(draw)
            self._columns.extend(draw)
            self.turns[draw.number] = len(self.draws)
            self.drawn.add(draw.number)
            self.waiting.add(draw.number)
            self._tallied = []

    def advance(self, histories: Mapping[int, Sequence[Entry]], moment: int) -> None:
        """`histories` has, whole and in order, that of every document which was ever read and has changed since."""
        moves = []
        for number, history in histories.items():
            value: bool | None = None
            if len(history) == 1 and history[0].read_from <= moment:  # As nearly all are.
                steps = [(history[0].read_from, None if history[0].doubted else history[0].value)]
                read_here = _is_reading(history[0])
            else:
                changes = {at for entry in history for at in (entry.moment, entry.read_from)}
                steps = [(at, coded_as(history, at)) for at in sorted(changes) if self.moment < at <= moment]
                read_here = any(map(_is_reading, standing(history, moment)))
            coded = number in self.coded
            for at, value in steps:
                if coded != (value is not None):
                    coded = not coded
                    moves.append((at, number, 1 if coded else -1))
            _put(self.coded, number, coded)
            _put(self.relevant, number, bool(value))
            _put(self.vouched, number, coded and not read_here)
            if number in self.turns:
                hit = outcome(history, self.draws[self.turns[number] - 1].moment, moment)
                _put(self.waiting, number, hit is None)
                _put(self.hits, number, bool(hit))
        for move in sorted(moves):
            self._moves.extend(move)
        self.moment, self._tallied = moment, []

    def copy(self) -> "Evidence":
        """As it now stands. That takes far less time than a tally."""
        copied = Evidence()
        vars(copied).update({name: copy(part) for name, part in vars(self).items()}, _tallied=self._tallied)
        return copied

    def frame(self, scope: AbstractBitMap) -> BitMap:
        """What the next draw is taken from."""
        return BitMap(scope) - self.coded - self.drawn

    def frames(self, scope: AbstractBitMap) -> Iterable[BitMap]:
        """That of each draw in turn. It is one bitmap, changed in place."""
        frame, drawn, moves, done = BitMap(scope), BitMap(), np.array(self._moves).reshape(-1, 3).tolist(), 0
        for draw in self.draws:
            while done < len(moves) and moves[done][0] <= draw.moment:
                _, number, sign = moves[done]
                _put(frame, number, sign < 0 and number in scope and number not in drawn)
                done += 1
            yield frame
            drawn.add(draw.number)
            frame.discard(draw.number)

    def first_false_draw(
        self, scope: AbstractBitMap, seeds: Sequence[tuple[int, str | None]]
    ) -> tuple[int, str] | None:
        """Its turn, and what is wrong. Only the first, since every later frame depends on it.

        Each seed comes with its first turn. Under one that is None, being secret, a draw need only lie in its frame.
        """
        for turn, (drawn, frame) in enumerate(zip(self.draws, self.frames(scope), strict=True), 1):
            begun = seeds[: bisect_right(seeds, turn, key=lambda seed: seed[0])]
            fits = begun and drawn.frame == len(frame) and drawn.number in frame
            if not fits or ((seed := begun[-1][1]) is not None and drawn.number != draw_from(seed, turn, frame)):
                return turn, "does not follow from its seed and the ledger"
            if drawn.pilot and turn > 1 and not self.draws[turn - 2].pilot:
                return turn, "is a pilot draw after one that counts"
        return None

    def tally(self, scope: AbstractBitMap, unopenable: AbstractBitMap) -> Tally:
        """A page asks for the same one several times."""
        asked, known = (BitMap(scope), BitMap(unopenable)), list(self._tallied)
        if not known or known[0][0] != asked:
            self._tallied[:] = known = [(asked, self._tally(scope, unopenable))]
        return known[0][1]

    def _tally(self, scope: AbstractBitMap, unopenable: AbstractBitMap) -> Tally:
        at, moved, sign = np.array(self._moves, np.int64).reshape(-1, 3).T
        numbers, moments, frames, pilot = np.array(self._columns, np.int64).reshape(-1, 4).T
        size = int(max(moved.max(initial=0), numbers.max(initial=0))) + 1

        def mask(documents: AbstractBitMap) -> np.ndarray:
            marked = np.zeros(size, bool)
            marked[numbers_in(documents)[: documents.rank(size - 1)]] = True
            return marked

        unopened = (BitMap(unopenable) & scope) - self.coded
        usable = int(np.append(mask(self.waiting - unopened)[numbers], True).argmax())
        # A document whose value is unknown again may be relevant, and to suppose so can only lower the bound.
        outside = (bitmap_of(moved) | self.drawn) & scope
        counts = mask(outside - (self.coded - self.relevant) - unopened)
        # A drawn document is outside every later frame, whatever becomes of its decisions.
        drawn_at = np.full(size, NEVER)
        drawn_at[numbers] = moments
        by_reading = np.append(0, np.where(counts[moved] & (at <= drawn_at[moved]), sign, 0).cumsum())
        by_drawing = counts[numbers].cumsum() - counts[numbers]
        known = by_reading[at.searchsorted(moments, "right")] + by_drawing

        coded, latest = self.coded & scope, np.zeros(size, np.int64)
        np.maximum.at(latest, moved, at)
        read = moved[mask(coded)[moved] & (at == latest[moved])]
        return Tally(
            documents=len(scope),
            unread=len(scope) - len(coded) - len(unopened),
            read=read,
            relevant=mask(self.relevant)[read],
            was_drawn=mask(self.drawn)[read],
            draws=Draws(frames, known, mask(self.hits)[numbers], pilot.astype(bool))[:usable],
            numbers=numbers.tolist(),
            certifying=not pilot.all(),
            unopenable=np.flatnonzero(mask(self.waiting & unopened)[numbers[:usable]]).tolist(),
            vouched=self.vouched.intersection_cardinality(scope),
        )


def _put(documents: BitMap, number: int, within: bool) -> None:
    if within:
        documents.add(number)
    else:
        documents.discard(number)
