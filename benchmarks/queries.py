"""Seeded queries drawn from a collection's own words, as ours and as SQLite FTS5 writes them."""

import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Query(NamedTuple):
    ours: str
    fts5: str | None  # None if it has no way to say it.


class Queries:
    def __init__(self, texts: Sequence[str], seed: int = 0) -> None:
        self.chance = random.Random(seed)
        self.texts = [words for text in texts if len(words := re.findall(r"[a-z0-9]+", text.lower())) > 20]
        frequencies = Counter(word for words in self.texts for word in set(words))
        # Words that people search for: not in most documents, and not in only one.
        self.topical = {word for word, count in frequencies.items() if len(word) > 3 and 5 <= count < len(texts) / 4}

    def word(self) -> str:
        """Drawn as words occur, so common ones come up most."""
        while (word := self.chance.choice(self.chance.choice(self.texts))) not in self.topical:
            pass
        return word

    def phrase(self) -> str:
        """Two to four words as some text has them, however common each is."""
        words = self.chance.choice(self.texts)
        start = self.chance.randrange(len(words) - 4)
        return '"' + " ".join(words[start : start + self.chance.randint(2, 4)]) + '"'

    def root(self) -> str:
        return f"{self.word()[: self.chance.randint(4, 6)]}*"

    def boolean(self) -> Query:
        a, b, c = (f'"{self.word()}"' for _ in range(3))
        text = self.chance.choice(
            [a, f"{a} AND {b}", f"{a} OR {b} OR {c}", f"({a} OR {b}) NOT {c}", self.phrase(), f"{self.phrase()} OR {a}"]
        )
        return Query(text, text)

    def proximity(self) -> Query:
        a, b, distance = self.root(), self.root(), self.chance.choice([3, 5, 10, 25, 50])
        return self.chance.choice(
            [
                Query(f"{a} w/{distance} {b}", f"NEAR({a} {b}, {distance - 1})"),
                Query(f"{a} AND {b}", f"{a} AND {b}"),
                Query(f"{self._group(self.root)} w/{distance} {self._group(self.phrase)}", None),
                Query(f"({self._group(self.root)} w/5 {a}) pre/{distance} {self._group(self.root)}", None),
                Query(f"*{self.word()[-4:]} w/{distance} ({self.word()}~ OR {self.word()}%)", None),
            ]
        )

    def _group(self, member: Callable[[], str]) -> str:
        return "(" + " OR ".join(member() for _ in range(self.chance.randint(2, 5))) + ")"
