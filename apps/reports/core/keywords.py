"""The keyword query that stands in when nobody wrote one. It depends on the request alone."""

import re

from apps.modeling.core.stopwords import STOP_WORDS

MOST_WORDS = 50
# The frame of a request for production, as opposed to its subject.
FRAME = frozenset(
    """
    communication communications concern concerning concerns discuss discussing document documents email emails include
    including limited message messages pertaining record records refer referring regarding relate related relates
    relating report reports
    """.split()  # noqa: SIM905
)


def keywords_of(request: str) -> str:
    """Any of the request's words, in any of its forms, less stop words, single letters and the request's frame."""
    words = dict.fromkeys(re.findall(r"[^\W_]{2,}", request.lower()))
    kept = [word for word in words if word not in STOP_WORDS and word not in FRAME][:MOST_WORDS]
    return " OR ".join(f"{word}~" if word.isascii() and word.isalpha() else f'"{word}"' for word in kept)
