"""Topics' words as their documents most often spell them: "electricity", where the features hold "electr"."""

from collections import Counter, defaultdict

import numpy as np
from django.db.models.functions import Substr

from apps.analytics.core.topics import counts_of
from apps.documents.models import Document
from apps.matters.models import Matter
from apps.modeling.core.store import Features

EXAMPLES, EXAMPLE_LENGTH = 10, 4000  # The documents of each topic in which its words' spellings are looked up.
HOLDER_LENGTH = 100_000


def spelled(
    matter: Matter, features: Features, telling: list[list[int]], sample: np.ndarray, main: np.ndarray
) -> list[list[str]]:
    """`telling` has each topic's columns, and `main` the main topic of each row in `sample`."""
    stems = {column: features.vocabulary.term(column) for columns in telling for column in columns}
    of_topics = (sample[main == topic] for topic in range(len(telling)))
    examples = [row for rows in of_topics for row in rows[:: max(len(rows) // EXAMPLES, 1)][:EXAMPLES]]
    spellings = _spellings(matter, features, examples, EXAMPLE_LENGTH)
    if unseen := sorted(column for column, stem in stems.items() if stem not in spellings):
        holders = counts_of(features, sample, np.array(unseen)).argmax(axis=0)
        spellings = _spellings(matter, features, sample[holders].tolist(), HOLDER_LENGTH) | spellings
    return [[spellings.get(stems[column], stems[column]) for column in columns] for columns in telling]


def _spellings(matter: Matter, features: Features, rows: list[int], length: int) -> dict[str, str]:
    tokeniser, documents = features.tokeniser, Document.objects.numbered(matter, features.numbers[rows].tolist())
    chunks = Counter[bytes]()
    for subject, text in documents.values_list("subject", Substr("text__content", 1, length)).iterator():
        chunks.update(chunk for piece in tokeniser.pieces(f"{subject}\n\n{text or ''}") for chunk in piece)
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for chunk, times in chunks.items():
        for word in tokeniser.words(chunk):
            forms[tokeniser.term(word)][word] += times
    return {stem: max(sorted(words), key=words.__getitem__) for stem, words in forms.items()}
