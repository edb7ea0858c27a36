"""Which of a document's words drove its score."""

from functools import lru_cache

import numpy as np

from apps.modeling.core.counting import WORDS
from apps.modeling.core.ranker import Model
from apps.modeling.core.stopwords import MAIL_WORDS, STOP_WORDS
from apps.modeling.core.store import Features
from apps.modeling.core.text.tracing import credit_words
from apps.modeling.core.words import LONGEST_WORD, spaced, term, words

SEARCHED = 50_000  # Characters of a text.
CANDIDATES = 200
TRACED = 2000
FAINTEST = 0.1  # A term that gave less than this share of what the strongest gave did not drive anything.


def driving_words(features: Features, model: Model, number: int, text: str, limit: int = 8) -> list[str]:
    """Up to `limit` words of `text`, in lower case. They are in alphabetical order, which gives no score away."""
    if model.lineage != features.lineage or number >= features.count or not len(model.columns):
        return []
    columns, counts = features.block(number, WORDS)
    places = model.columns.searchsorted(columns).clip(max=len(model.columns) - 1)
    contributions = np.where(model.columns[places] == columns, model.weights[places] * features.tf[counts], 0)
    if not features.tokeniser.is_plain:
        return _traced(features, columns, contributions, text[:SEARCHED], limit)
    strongest = np.argsort(-contributions, kind="stable")[:CANDIDATES]
    strongest = strongest[contributions[strongest] > FAINTEST * contributions.max(initial=0)]

    content = spaced(f" {features.tokeniser.without_boilerplate(text[:SEARCHED])} ")
    accented = [] if content.isascii() else [chunk for chunk in set(content.split()) if not chunk.isascii()]
    unusual = [pair for chunk in accented for pair in _words_of(chunk)]
    found: list[str] = []
    for column in columns[strongest].tolist():
        if len(found) >= limit:
            break
        name = features.vocabulary.term(column)
        # A stem differs from its words in its last two letters at most, so the rest of the text need not be read.
        starting = [pair for chunk in _starting(content, name[: max(len(name) - 2, 1)]) for pair in _words_of(chunk)]
        found += sorted({word for stem, word in (*starting, *unusual) if stem == name})
    return sorted(found[:limit])


def _traced(features: Features, columns: np.ndarray, contributions: np.ndarray, text: str, limit: int) -> list[str]:
    """Where a word makes several terms, or several words one, it has its share of each, for or against."""
    weighty = np.argsort(-np.abs(contributions), kind="stable")[:TRACED]
    weighty = weighty[contributions[weighty] != 0]
    terms = map(features.vocabulary.term, columns[weighty].tolist())
    credits = credit_words(features.tokeniser, text, dict(zip(terms, contributions[weighty].tolist(), strict=True)))
    least = FAINTEST * max([0, *credits.values()])
    # Without tokens, a figure says little. With them, it may be just what the model looks for.
    figures = features.preparation.money or features.preparation.dates or features.preparation.numbers
    telling = [word for word in credits if credits[word] > least and (_tells(word) or (figures and word[0].isdigit()))]
    return sorted(sorted(telling, key=lambda word: (-credits[word], word))[:limit])


def _starting(content: bytes, root: str) -> set[bytes]:
    found, end, opening = set(), 0, f" {root}".encode()
    while (start := content.find(opening, end)) >= 0:
        end = content.index(b" ", start + 1)
        found.add(content[start + 1 : end])
    return found


def _words_of(chunk: bytes) -> list[tuple[str, str]]:
    return _remembered(chunk) if len(chunk) <= LONGEST_WORD else _telling_words(chunk)


def _telling_words(chunk: bytes) -> list[tuple[str, str]]:
    """(term, word) for each word that is worth highlighting."""
    return [(term(word), word) for word in words(chunk) if _tells(word)]


def _tells(word: str) -> bool:
    long_enough = len(word) > (2 if word.isascii() else 1)
    return long_enough and not word[0].isdigit() and word not in STOP_WORDS and word not in MAIL_WORDS


_remembered = lru_cache(maxsize=30_000)(_telling_words)
