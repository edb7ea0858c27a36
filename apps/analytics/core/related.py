"""The words and phrases that go with a concept, as the documents nearest to it write them."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from statistics import mode

import numpy as np

from apps.analytics.core.concepts import Concepts, Terms, columns_of
from apps.modeling.core.latent import unit_rows
from apps.modeling.core.vocabulary import UNKNOWN
from apps.modeling.core.words import chunks

LONGEST_PHRASE = 3
SAME = 0.97  # Documents this alike are copies or quotations of each other, and count once.
UNPLACED = 0.3  # How near a term is taken to be that has no place in the concepts.
STOP, STOPPED = ".", UNKNOWN - 1  # What no phrase runs across, as a word and as a column.

_ADDRESS = re.compile(r"(?<!\S)\S*?(?:@|://|www\.|/\w+/)\S*")
_BREAK = re.compile(r"[^\w\s-]+|--+|_|\n\s*\n|[ \t]{3,}|\t")

Key = tuple[int, ...]  # The columns of a word or a phrase.


def worded(concepts: Concepts, text: str) -> dict[int, str]:
    """A word of the text for each column that counts, in the order written."""
    tokeniser = concepts.features.tokeniser
    pieces = dict.fromkeys(chunk for piece in chunks(text, tokeniser.keep_case) for chunk in piece)
    words = [word for chunk in pieces for word in tokeniser.words(chunk)]
    found: dict[int, str] = {}
    for column, word in zip(
        columns_of(concepts.features, list(map(tokeniser.term, words))).tolist(), words, strict=True
    ):
        if column != UNKNOWN and concepts.idf[column]:
            found.setdefault(column, word.lower())
    return found


def distinct(vectors: np.ndarray, count: int) -> list[int]:
    """The first places whose vectors are not all but the same as an earlier one's."""
    kept: list[int] = []
    for place, vector in enumerate(vectors):
        if len(kept) < count and not (vectors[kept] @ vector > SAME).any():
            kept.append(place)
    return kept


def related_terms(concepts: Concepts, asked: Terms, texts: Iterable[str], count: int) -> tuple[list[str], list[str]]:
    """So many words and so many phrases, best first: common in the texts, rare elsewhere, and near the concept."""
    of_texts = list(map(_words, texts))
    words = list(chain.from_iterable(of_texts))
    column_of = _columns(concepts, list(set(words))) | {STOP: STOPPED}
    columns = np.fromiter(map(column_of.__getitem__, words), np.int64)
    holders = _shared(columns, np.arange(len(of_texts)).repeat(list(map(len, of_texts))))
    own = set(asked.columns.tolist())
    keys = [key for key in holders if len(key) > 1 or key[0] not in own]
    # A phrase that is nearly always part of a longer one says no more than that does.
    parts = {part for key in keys if len(key) > 2 for part in (key[:-1], key[1:]) if holders[part] < 1.3 * holders[key]}
    keys = [key for key in keys if key not in parts]
    used = np.array(sorted({column for key in keys for column in key} - {UNKNOWN}), np.int64)
    loadings = unit_rows(concepts.loadings_of(used))
    nearness = np.where(loadings.any(axis=1), loadings @ concepts.vector_of(asked), UNPLACED).clip(min=0.01)
    worth = dict(zip(used.tolist(), (nearness * concepts.idf[used]).tolist(), strict=True))
    keys.sort(key=lambda key: (-(holders[key] ** 0.7) * (worth[key[0]] + worth[key[-1]]), key))

    def best(of_phrases: bool) -> list[str]:
        chosen = [key for key in keys if (len(key) > 1) == of_phrases][:count]
        return [mode(" ".join(words[at : at + len(key)]).lower() for at in _starts(columns, key)) for key in chosen]

    return best(False), best(True)


def _columns(concepts: Concepts, words: list[str]) -> dict[str, int]:
    """UNKNOWN for a word that does not count."""
    found = columns_of(concepts.features, list(map(concepts.features.tokeniser.term, words))).tolist()
    return {
        word: column if column != UNKNOWN and concepts.idf[column] and not word.isdigit() else UNKNOWN
        for word, column in zip(words, found, strict=True)
    }


def _words(text: str) -> list[str]:
    """With STOP at the end, and wherever punctuation, an address or a gap interrupts them."""
    return [*_BREAK.sub(f" {STOP} ", _ADDRESS.sub(STOP, text)).replace("-", " ").split(), STOP]


def _shared(columns: np.ndarray, texts: np.ndarray) -> Counter[Key]:
    """How many texts have each word or phrase that several do. A phrase begins and ends with a word that counts."""
    holders, counts = Counter[Key](), columns > UNKNOWN
    used, places = np.unique(columns, return_inverse=True)
    starts, many = np.flatnonzero(counts), texts.max(initial=0) + 1
    for length in range(1, LONGEST_PHRASE + 1):
        whole, shape = starts[counts[starts + length - 1]], (len(used),) * length
        keys = np.ravel_multi_index([places[whole + step] for step in range(length)], shape)
        held, times = np.unique(np.unique(keys * many + texts[whole]) // many, return_counts=True)
        shared = used[np.column_stack(np.unravel_index(held[times > 1], shape))]
        holders.update(dict(zip(map(tuple, shared.tolist()), times[times > 1].tolist(), strict=True)))
        starts = starts[columns[starts + length] != STOPPED]
    return holders


def _starts(columns: np.ndarray, key: Key) -> list[int]:
    starts = np.flatnonzero(columns == key[0])
    for step, column in enumerate(key):
        starts = starts[columns[starts + step] == column]
    return starts.tolist()
