"""From a text to its terms, under a preparation."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, zip_longest

from apps.modeling.core.preparation import NONE, Preparation
from apps.modeling.core.stopwords import STOP_LISTS
from apps.modeling.core.text import boilerplate, tokens
from apps.modeling.core.words import LONGEST_WORD, chunks, folded, runs, term, words

GRAM = "~"  # Begins a character n-gram, so that none is taken for a word.
EDGE = "_"
LONGEST_REMEMBERED = 200


class Tokeniser:
    """Terms are stems, tokens such as <money>, phrases of those with spaces between, and character n-grams."""

    def __init__(self, preparation: Preparation, passages: Iterable[str] = ()) -> None:
        self.preparation = preparation
        self.keep_case = preparation.keep_case
        self.wordings = frozenset(map(boilerplate.wording, passages))
        self._language = "" if preparation.stemming == NONE else preparation.stemming
        listed = " ".join((*STOP_LISTS.get(preparation.stop_words, ()), *preparation.own_stop_words))
        self._stopped = {folded(word) for piece in chunks(listed) for chunk in piece for word in words(chunk)}
        marking = preparation.money or preparation.dates or preparation.numbers
        self._tokens = {mark.encode(): name for mark, name in tokens.NAMES.items() if marking}
        # Each word is its English stem and nothing more, which has shorter ways through counting and highlighting.
        extras = self.keep_case or self._stopped or marking or preparation.character_ngrams
        self.is_plain = self._language == "english" and preparation.word_ngrams == 1 and not extras
        self._remembered = lru_cache(maxsize=100_000)(self._stems)

    def terms(self, text: str) -> list[str]:
        """Every term of a text, as often as it occurs."""
        return list(self.each_term(self.cleaned(text)))

    def cleaned(self, text: str) -> str:
        """Without boilerplate, and with marks for tokens."""
        text = self.without_boilerplate(text)
        return tokens.marked(text, self.preparation) if self._tokens else text

    def without_boilerplate(self, text: str) -> str:
        if not self.wordings:
            return text
        return "".join("\n\n" if removed else part for part, removed in boilerplate.parts(text, self.wordings))

    def each_term(self, cleaned: str) -> Iterator[str]:
        for piece in self.pieces(cleaned):
            stems = [stem for chunk in piece for stem in self.stems(chunk)]
            yield from stems
            yield from self.phrases(stems)
            if self.preparation.character_ngrams:
                yield from chain.from_iterable(map(self.grams, piece))

    def pieces(self, cleaned: str) -> Iterator[list[bytes]]:
        """The stretches of chunks that a phrase must lie within."""
        for sentence in tokens.sentences(cleaned) if self.preparation.word_ngrams > 1 else [cleaned]:
            yield from chunks(sentence, self.keep_case)

    def words(self, chunk: bytes) -> Iterable[str]:
        return [self._tokens[chunk]] if chunk in self._tokens else words(chunk, self.keep_case)

    def is_stopped(self, word: str) -> bool:
        return folded(word.lower()) in self._stopped

    def term(self, word: str) -> str:
        """Empty if the word is not counted."""
        if word[0] == "<":
            return word
        if self._stopped and self.is_stopped(word):
            return ""
        if not self.keep_case:
            return term(word, self._language)
        stem = term(word.lower(), self._language)
        pairs = zip_longest(stem, [letter.isupper() for letter in word[: len(stem)] if stem], fillvalue=False)
        return "".join(str(letter).upper() if capital else str(letter) for letter, capital in pairs)

    def stems(self, chunk: bytes) -> list[str]:
        return self._remembered(chunk) if len(chunk) <= LONGEST_REMEMBERED else self._stems(chunk)

    def phrases(self, stems: list[str]) -> Iterator[str]:
        for size in range(2, self.preparation.word_ngrams + 1):
            yield from map(" ".join, zip(*(stems[start:] for start in range(size)), strict=False))

    def grams(self, chunk: bytes) -> Iterator[str]:
        return (gram for _, gram in self.grams_by_run(chunk))

    def grams_by_run(self, chunk: bytes) -> Iterator[tuple[str, str]]:
        """Character n-grams of each word as written, or of each run of a script without spaces."""
        size = self.preparation.character_ngrams
        for run, unspaced in runs(chunk, self.keep_case) if size else ():
            if unspaced or (len(run) <= LONGEST_WORD and not self.is_stopped(run)):
                plain = run if unspaced else folded(run, self.keep_case)
                padded = f"{EDGE}{plain}{EDGE}" if plain else ""
                for start in range(len(padded) - size + 1):
                    gram = padded[start : start + size]
                    # A run without spaces may be a whole clause, so there a gram stands only for itself.
                    yield gram.strip(EDGE) if unspaced else run, GRAM + gram

    def _stems(self, chunk: bytes) -> list[str]:
        return [stem for stem in map(self.term, self.words(chunk)) if stem]
