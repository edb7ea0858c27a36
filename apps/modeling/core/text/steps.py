"""Each step from a document's text to its weighted terms, to be shown."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np

from apps.modeling.core.counting import BLOCKS, METADATA, WORDS, Source
from apps.modeling.core.store import Features
from apps.modeling.core.text import boilerplate, tokens

SHOWN_CHARACTERS, SHOWN_WORDS, SHOWN_OTHERS = 20_000, 120, 40


@dataclass(frozen=True)
class Part:
    text: str
    removed: bool


@dataclass(frozen=True)
class Word:
    word: str
    term: str  # Empty if the word is dropped.


@dataclass(frozen=True)
class Weighted:
    term: str
    block: str
    count: int
    tf: float
    idf: float
    weight: float  # The product of those two and the scale of its block.


@dataclass(frozen=True)
class Steps:
    """All but `terms` are of the beginning of the text."""

    parts: list[Part]
    cut: bool
    replaced: list[Word]
    words: list[Word]
    phrases: list[str]
    grams: list[str]
    terms: list[Weighted]  # Heaviest first.
    estimated: bool
    documents: int  # How many idf is taken from.


def steps_of(features: Features, number: int, source: Source, *, estimated: bool) -> Steps:
    tokeniser, text = features.tokeniser, source.content.strip()
    shown = text[:SHOWN_CHARACTERS]
    replaced: list[Word] = []
    kept = tokeniser.without_boilerplate(shown)
    cleaned = tokens.marked(kept, features.preparation, lambda token, found: replaced.append(Word(found, token)))
    pieces = list(tokeniser.pieces(cleaned))
    chunks = [chunk for piece in pieces for chunk in piece]
    words = (Word(word, tokeniser.term(word)) for chunk in chunks for word in tokeniser.words(chunk))
    stems = ([stem for chunk in piece for stem in tokeniser.stems(chunk)] for piece in pieces)
    terms = [*_weighted(features, number, WORDS, "words"), *_weighted(features, number, METADATA, "metadata")]
    return Steps(
        parts=[Part(*part) for part in boilerplate.parts(shown, tokeniser.wordings)],
        cut=len(text) > len(shown),
        replaced=list(Counter(replaced))[:SHOWN_OTHERS],
        words=list(islice(words, SHOWN_WORDS)),
        phrases=list(islice((phrase for each in stems for phrase in tokeniser.phrases(each)), SHOWN_OTHERS)),
        grams=list(islice((gram for chunk in chunks for gram in tokeniser.grams(chunk)), SHOWN_OTHERS)),
        terms=terms,
        estimated=estimated,
        documents=features.count,
    )


def _weighted(features: Features, number: int, block: int, name: str) -> list[Weighted]:
    place = int(features.rows[number]) * BLOCKS + block
    span = slice(*features.block_ends[place : place + 2])
    columns, counts = features.columns[span], features.occurrences[span]
    tf, idf = features.tf[features.counts[span]], features.idf[columns]
    weights = tf * idf * features.scales[place]
    order = np.argsort(-weights, kind="stable")
    rows = zip(*(values[order].tolist() for values in (columns, counts, tf, idf, weights)), strict=True)
    return [Weighted(features.vocabulary.term(column), name, *figures) for column, *figures in rows]
