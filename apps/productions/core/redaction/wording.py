"""A document's words, end to end, and an index of them. A large workbook's take seconds, so they can be saved."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path

import orjson

from apps.productions.core.redaction.echoes import words_of
from apps.search.core.segments import Entry, Segment, SegmentBuilder
from apps.search.core.store import FORMAT

WORDS, SEGMENT = f"words-{FORMAT}.json", f"words-{FORMAT}.segment"


@dataclass
class Wording:
    words: list[str]
    starts: list[int]  # The place of each item's first word, and then how many words there are.

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Wording":
        each = list(map(words_of, texts))
        return cls(list(chain.from_iterable(each)), list(accumulate(map(len, each), initial=0)))

    @classmethod
    def load(cls, folder: Path) -> "Wording":
        """Raises OSError or ValueError if the files are lost or cut short."""
        words, starts, lengths = orjson.loads((folder / WORDS).read_bytes())
        wording = cls(words.split(), starts)
        wording.segment = Segment.load(folder / SEGMENT, lengths)
        return wording

    def save(self, folder: Path) -> None:
        lengths = self.segment.save(folder / SEGMENT)
        (folder / WORDS).write_bytes(orjson.dumps([" ".join(self.words), self.starts, lengths]))

    @cached_property
    def segment(self) -> Segment:
        builder = SegmentBuilder()
        builder.add(Entry(0, [("text", " ".join(self.words))]))
        return builder.finish()

    def items_at(self, start: int, stop: int) -> range:
        """The positions of the items that have these words."""
        return range(bisect_right(self.starts, start) - 1, bisect_right(self.starts, stop - 1))

    def without(self, positions: Iterable[int]) -> list[str]:
        """Empty words stand for those of these items, so that no phrase spans them."""
        words = self.words.copy()
        for position in positions:
            for place in range(self.starts[position], self.starts[position + 1]):
                words[place] = ""
        return words
