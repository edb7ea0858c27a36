"""Where redacted words stand again: elsewhere in the document, and in its metadata."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from apps.modeling.core.stopwords import STOP_WORDS
from apps.search.core.words import composed, located, spaced

MASK = "[Redacted]"
SHORT = 4  # Words. Whoever redacts no more than these means each of them.
RUN = 5  # Words in a row that do not recur by chance.
INSIDE = 5  # A word of so many letters is also looked for inside others, as in a file name without spaces.
LONGEST = 200
_EMPTY = STOP_WORDS | {"com", "org", "net", "www", "http", "https", "fw", "fwd"}


class Echo(NamedTuple):
    start: int  # Among the words that were searched.
    stop: int
    keys: frozenset[str]  # The redacted words and phrases that it repeats.


def words_of(text: str) -> list[str]:
    """As search has them: without case, accents or punctuation."""
    return spaced(text).decode().split()


class Secrets:
    """The words and phrases of redacted passages, each under a key: its words with spaces between."""

    def __init__(self, passages: Iterable[str], released: Collection[str] = ()) -> None:
        self.meant: set[str] = set()  # These give a passage away wherever they stand. Any other does only if rare.
        self.keys: set[str] = set()
        for words in map(words_of, passages):
            single = {word for word in words if _says_something(word)}
            # Where a script has no spaces each character is a word, and it takes two to say something.
            single |= {" ".join(pair) for pair in _runs(words, 2) if all(map(_is_character, pair))}
            self.keys |= single
            if len(words) > SHORT:
                self.meant.update(" ".join(run) for run in _runs(words, RUN) if not _EMPTY.issuperset(run))
            elif len(whole := "".join(words)) >= (3 if whole.isdigit() else 2):
                self.meant |= single | {" ".join(words), whole}
        self.keys = (self.keys | self.meant) - set(released)
        self._openings = {key.partition(" ")[0] for key in self.keys if " " in key}

    def telling(self, keys: Iterable[str], is_rare: Callable[[str], bool]) -> bool:
        return any(key in self.meant for key in keys) or any(map(is_rare, keys))

    def echoes(self, words: Sequence[str], *, inside: bool = False) -> list[Echo]:
        """In order. Those that overlap are one."""
        echoes: list[Echo] = []
        keys: set[str] = set()
        start = stop = 0
        for place in self._places(words, inside) if self.keys else ():
            for length, key in self._at(words, place, inside):
                if place >= stop:
                    echoes += [Echo(start, stop, frozenset(keys))] * bool(keys)
                    start, keys = place, set()
                stop = max(stop, place + length)
                keys.add(key)
        return echoes + [Echo(start, stop, frozenset(keys))] * bool(keys)

    def masked(self, text: str) -> str:
        text = composed(text)
        places = list(located(text))
        pieces, done = list[str](), 0
        for echo in self.echoes(["".join(words_of(text[start:end])) for start, end in places], inside=True):
            between = text[done : places[echo.start][0]]
            if between.strip() or not pieces:
                pieces += [between, MASK]
            done = places[echo.stop - 1][1]
        return "".join(pieces) + text[done:]

    def _places(self, words: Sequence[str], inside: bool) -> Iterable[int]:
        """Where one may start. A number may be the first part of a longer one."""
        if inside:
            return range(len(words))
        firsts = self.keys | self._openings
        digits = {key[:length] for key in self.keys for length in (1, 2, 3) if key[:length].isdigit()}
        return [place for place, word in enumerate(words) if word in firsts or (digits and word[:3] in digits)]

    def _at(self, words: Sequence[str], place: int, inside: bool) -> Iterator[tuple[int, str]]:
        word = words[place]
        if word in self.keys:
            yield 1, word
        if word in self._openings or (word.isdigit() and "".join(words[place + 1 : place + 2]).isdigit()):
            for length in range(2, min(RUN, len(words) - place) + 1):
                run = words[place : place + length]
                # A number is the same with or without its dashes.
                for key in (" ".join(run), "".join(run)) if word.isdigit() else (" ".join(run),):
                    if key in self.keys:
                        yield length, key
        if inside:
            for start in range(len(word) - INSIDE + 1):
                for end in range(start + INSIDE, min(len(word), start + LONGEST) + 1):
                    if word[start:end] in self.keys:
                        yield 1, word[start:end]


def _runs(words: Sequence[str], length: int) -> Iterator[Sequence[str]]:
    return (words[start : start + length] for start in range(len(words) - length + 1))


def _says_something(word: str) -> bool:
    return word not in _EMPTY and len(word) >= (3 if word.isdigit() else 2)


def _is_character(word: str) -> bool:
    return len(word) == 1 and word >= "\u0e00"
