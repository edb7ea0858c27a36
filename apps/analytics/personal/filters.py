from collections.abc import Iterator
from functools import cache

import numpy as np
from pyroaring import BitMap

from apps.analytics.analyses import edition_of
from apps.analytics.core.personal import KINDS
from apps.analytics.personal.finding import NAME, ROWS, counts_after
from apps.analytics.unanalysed import unanalysed
from apps.documents.core.bitmaps import bitmap_of
from apps.documents.core.names import plain
from apps.search.fields import FilterField
from apps.search.searching import Searcher

GROUPS = {
    **{kind: [kind] for kind in KINDS},
    "bank": ["iban", "routing", "account"],
    "sensitive": [kind for kind in KINDS if kind != "phone"],
    "*": list(KINDS),
}
SPELLINGS = {"dob": "birth", "aba": "routing", "creditcard": "card", "telephone": "phone", "any": "*"}
SPELLINGS |= {plain(label): kind for kind, label in KINDS.items()}


def filters(searcher: Searcher) -> Iterator[FilterField]:
    @cache
    def counts() -> np.ndarray:
        return counts_after(unanalysed(searcher.matter, edition_of(searcher.matter, NAME), "personal data"))

    def find(typed: str) -> BitMap:
        if not (kinds := GROUPS.get(SPELLINGS.get(plain(typed), plain(typed)))):
            raise ValueError(f"There is no kind of personal data named {typed!r}. There are: {', '.join(GROUPS)}.")
        return bitmap_of(np.flatnonzero(counts()[[ROWS[kind] for kind in kinds]].any(axis=0)))

    yield FilterField("personal", find, "ssn", follows_loads=True)
