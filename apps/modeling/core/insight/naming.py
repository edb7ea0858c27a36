"""Terms as people would write them: "pipeline", not the stem "pipelin"."""

from calendar import month_name
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from apps.modeling.core.dense import DENSE, LATENT, theme_terms
from apps.modeling.core.store import Features
from apps.modeling.core.text.tokeniser import EDGE, GRAM
from apps.modeling.core.vocabulary import UNKNOWN, hash_spellings, spell
from apps.modeling.core.words import chunks

KINDS = {"subject": "In the subject", "person": "Person", "domain": "Domain", "month": "Month", "type": "File type"}


class Name(NamedTuple):
    word: str
    kind: str  # Empty for a word or phrase of the text.
    term: str  # As it is stored.


def stem_columns(features: Features, columns: Iterable[int]) -> np.ndarray:
    """The columns of the words that these terms are made of."""
    found = features.vocabulary.find(hash_spellings(spell(sorted(_stems(features, columns)))))
    return found[found != UNKNOWN]


def names(
    features: Features, columns: list[int], texts: Iterable[str], predictions: Sequence[str] = ()
) -> dict[int, Name]:
    """Each stem is shown as the commonest word for it in `texts`, or as it is if they have none.

    `predictions` has the names of the columns that are other fields' predictions.
    """
    words = _commonest(features, _stems(features, columns), texts)

    def worded(term: str) -> str:
        return " ".join(words.get(stem, stem) for stem in term.split(" "))

    def name(column: int) -> Name:
        if column >= LATENT:
            return Name(", ".join(map(worded, theme_terms(features, column))), "Theme", f"theme:{column - LATENT}")
        if column >= DENSE:
            return Name(predictions[column - DENSE], "Prediction", f"prediction:{column - DENSE}")
        term = features.vocabulary.term(column)
        kind, colon, value = term.partition(":")
        if not colon:
            return (
                Name(term[1:].replace(EDGE, "␣"), "Letters", term) if term[0] == GRAM else Name(worded(term), "", term)
            )
        if kind == "month":
            year, _, month = value.partition("-")
            value = f"{month_name[int(month)]} {year}"
        return Name(worded(value) if kind == "subject" else value, KINDS.get(kind, kind.capitalize()), term)

    return {column: name(column) for column in columns}


def _stems(features: Features, columns: Iterable[int]) -> set[str]:
    terms: list[str] = []
    for column in columns:
        if column >= LATENT:
            terms += theme_terms(features, column)
        elif column < DENSE:
            terms.append(features.vocabulary.term(column).removeprefix("subject:"))
    return {stem for term in terms if ":" not in term and term[0] != GRAM for stem in term.split(" ")}


def _commonest(features: Features, stems: set[str], texts: Iterable[str]) -> dict[str, str]:
    tokeniser, counted = features.tokeniser, Counter[bytes]()
    for text in texts:
        for piece in chunks(text, tokeniser.keep_case):
            counted.update(piece)
    found: dict[str, str] = {}
    for chunk, _ in counted.most_common():
        for word in tokeniser.words(chunk):
            if (stem := tokeniser.term(word)) in stems:
                found.setdefault(stem, word)
        if len(found) == len(stems):
            break
    return found
