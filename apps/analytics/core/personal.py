"""Finding personal data in a text: by shape and checksum where those suffice, and otherwise by the words before it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from apps.analytics.core import personal_labels, personal_numbers

VERSION = "2"  # Raise it when the finders change, so that every matter is read again.

# Where two kinds claim the same characters, the earlier has them.
KINDS = {
    "iban": "IBAN",
    "card": "Card number",
    "ssn": "Social security number",
    "routing": "Bank routing number",
    "account": "Account number",
    "birth": "Date of birth",
    "phone": "Phone number",
}

_PLAIN = {
    **dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000\r", " "),
    **dict.fromkeys("\u00ad\u2010\u2011\u2012\u2013\u2014\u2212\uff0d", "-"),
    **{chr(0xFF10 + digit): str(digit) for digit in range(10)},
    **dict.fromkeys("\u2022\u25cf", "*"),
    "\u2019": "'",
    "\u2116": "#",
}
_UNUSUAL = re.compile(f"[{''.join(_PLAIN)}]")


class Span(NamedTuple):
    start: int
    end: int
    kind: str


def find_personal_data(text: str) -> list[Span]:
    """In order, and never overlapping. `text[start:end]` is the value alone, without the words that gave it away."""
    plain = _plain(text)
    claims = sorted(_claims(plain))
    if len(claims) < 2:
        return list(map(Span._make, claims))
    return _settled(claims)


def _plain(text: str) -> str:
    """In small ASCII letters, character for character, so that offsets hold."""
    if not text.isascii():
        text = _UNUSUAL.sub(lambda found: _PLAIN[found[0]], text).encode("ascii", "replace").decode()
    return text.lower().replace("\r", " ")


def _claims(plain: str) -> Iterator[tuple[int, int, str]]:
    yield from personal_numbers.by_shape(plain)
    yield from personal_labels.by_label(plain)


def _settled(claims: list[tuple[int, int, str]]) -> list[Span]:
    """Claims that overlap become one span, so that a redaction leaves no digit of either."""
    spans, ranks = list[Span](), list(KINDS)
    for start, end, kind in claims:
        if spans and start < (last := spans[-1]).end:
            spans[-1] = Span(last.start, max(end, last.end), min(kind, last.kind, key=ranks.index))
        else:
            spans.append(Span(start, end, kind))
    return spans
