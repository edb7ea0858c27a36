"""Which texts show words that are withheld or redacted in others.

What a withheld message's own writer wrote is secret wherever it turns up. Two things in it can be shown to be
innocent: a quotation, by an original that has been passed, and a footer, by earlier mail on other subjects.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from pyroaring import BitMap

from apps.analytics.core.threads.headings import base_subject
from apps.analytics.core.threads.quoting import lines_of
from apps.analytics.core.threads.sketches import Mail, read
from apps.productions.core.furniture import body_and_tail, sentences_of
from apps.productions.core.phrases import SENTENCE, WHOLE, Phrasebook, Words, phrases_of, telling_words

BATCH = 300_000  # Characters hashed at a time.
SUBJECTS_OF_A_FOOTER = 3


class Part(IntEnum):
    """A phrase that is in several counts as of the first."""

    HIDDEN = 0
    OWN = 1
    TAIL = 2
    QUOTED = 3


class Writing(NamedTuple):
    number: int
    text: str
    subject: str = ""
    sender: str = ""
    time: float | None = None
    is_mail: bool = False
    headers: str = ""  # Whatever else of it goes out, such as its name and recipients.


@dataclass
class Shown:
    """By the number of a document, those whose words it shows."""

    secrets: dict[int, BitMap] = field(default_factory=dict)
    quotations: dict[int, BitMap] = field(default_factory=dict)


def parts_of(writing: Writing) -> Iterator[tuple[Part, list[str]]]:
    """Its sentences, passage by passage. The first is its writer's own."""
    if not writing.is_mail:
        yield Part.OWN, sentences_of([line.strip() for line in writing.text.splitlines()])
        return
    for place, lines in enumerate(_passages(writing)):
        body, tail = body_and_tail(lines)
        yield Part.QUOTED if place else Part.OWN, body
        yield Part.QUOTED if place else Part.TAIL, tail


def hashed(writings: Iterable[Writing]) -> Iterator[tuple[int, Words]]:
    """Batch by batch, how many there are, and all of their words that are compared with secrets."""
    for batch in _batches(writings):
        yield len(batch), telling_words(map(_all_text, batch))


class Secrets:
    """Add what is secret, then show it every text, and then ask."""

    def __init__(self) -> None:
        self._sources: list[tuple[Part, float, int]] = []  # A label is a place in this.
        self._waiting: list[tuple[int, list[str]]] = []
        self._size = 0
        self._phrases: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, number: int, time: float | None, part: Part, sentences: list[str]) -> None:
        if sentences:
            self._waiting.append((len(self._sources), sentences))
            self._sources.append((part, -np.inf if time is None else time, number))
            self._size += sum(map(len, sentences))
        if self._size > BATCH:
            self._hash()

    def are_in(self, writing: Writing) -> bool:
        """Whether it has any phrase at all, innocent or not."""
        return bool(len(self._closed[0].found_in([_all_text(writing)])[1]))

    def holders(self, words: Words) -> np.ndarray:
        """The same, of many that are hashed already: the places of those that have one."""
        return self._closed[0].found_among(words)[0]

    def shown_in(self, writings: Iterable[Writing], passed: BitMap, originals: Iterable[Writing]) -> Shown:
        """Of the `writings`, the `passed` go out whole. The `originals` are known to be quoted, and are no secret."""
        book, parts, times, numbers = self._closed
        innocent, subjects = np.zeros(len(book.phrases), bool), defaultdict[int, set[str]](set)
        for batch in _batches(originals):
            innocent[book.found_in(map(_own_text, batch))[1]] = True
        innocent &= parts >= Part.TAIL

        hits: list[tuple[int, np.ndarray]] = []
        for batch in _batches(writings):
            witnesses = []
            for place, phrases in _grouped(*book.found_in(map(_all_text, batch))):
                hits.append(((writing := batch[place]).number, phrases.astype(np.uint32)))
                could_clear = (parts[phrases] >= Part.TAIL) & ~innocent[phrases]
                if writing.is_mail and writing.time is not None and writing.number in passed and could_clear.any():
                    witnesses.append(writing)
            for place, phrases in _grouped(*book.found_in(map(_own_text, witnesses))):
                earlier = phrases[(times[phrases] > witnesses[place].time) & ~innocent[phrases]]
                innocent[earlier[parts[earlier] == Part.QUOTED]] = True
                for phrase in earlier[parts[earlier] == Part.TAIL].tolist():
                    subjects[phrase].add(base_subject(witnesses[place].subject)[0])
                    innocent[phrase] = len(subjects[phrase]) >= SUBJECTS_OF_A_FOOTER

        shown = Shown()
        for number, phrases in hits:
            guilty = phrases[~innocent[phrases]]
            if len(written := guilty[parts[guilty] != Part.QUOTED]):
                shown.secrets[number] = BitMap(numbers[written].tolist())
            elif len(guilty):
                shown.quotations[number] = BitMap(numbers[guilty].tolist())
        return shown

    def _hash(self) -> None:
        # A few words are telling if someone wrote nothing else, but not as a footer or as one box among many.
        for own, least in ((True, WHOLE), (False, SENTENCE)):
            if some := [each for each in self._waiting if (self._sources[each[0]][0] == Part.OWN) == own]:
                phrases, places = phrases_of([sentences for _, sentences in some], least=least)
                self._phrases.append((phrases, np.array([label for label, _ in some], np.int32)[places]))
        self._waiting, self._size = [], 0

    @cached_property
    def _closed(self) -> tuple[Phrasebook, np.ndarray, np.ndarray, np.ndarray]:
        """The phrases, with the part, time and number of the gravest and earliest source of each."""
        self._hash()
        sources = np.array(self._sources, [("part", "i1"), ("time", "f8"), ("number", "u4")])
        order = np.argsort(sources, order=["part", "time", "number"])
        ranks = np.argsort(order).astype(np.int32)
        for _, labels in self._phrases:
            labels[:] = ranks[labels]
        book = Phrasebook(self._phrases)
        parts, times, numbers = (sources[name][order][book.labels] for name in ("part", "time", "number"))
        return book, parts, times, numbers


def _passages(writing: Writing) -> Iterator[list[str]]:
    lines = lines_of(writing.text)
    for passage in read(Mail(writing.number, writing.text, writing.subject, writing.sender, printed=True))[1]:
        yield [line for first, last in passage.runs for line in (*lines[first : last + 1], "")]


def _own_text(writing: Writing) -> str:
    return "\n".join(next(_passages(writing)))


def _all_text(writing: Writing) -> str:
    text = f"{writing.subject}\n{writing.headers}\n{writing.text}"
    # Quoted-printable that was never decoded breaks words.
    return f"{text}\n{' '.join(lines_of(writing.text))}" if "=\n" in text or "=20" in text else text


def _batches(writings: Iterable[Writing]) -> Iterator[Sequence[Writing]]:
    batch, size = [], 0
    for writing in writings:
        batch.append(writing)
        if (size := size + len(writing.text) + 100) > BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _grouped(texts: np.ndarray, phrases: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    bounds = [*np.flatnonzero(np.diff(texts, prepend=-1)).tolist(), len(texts)]
    return ((int(texts[low]), phrases[low:high]) for low, high in pairwise(bounds))
