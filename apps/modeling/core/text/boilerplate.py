"""Disclaimers and signatures: paragraphs that come again and again under different subjects.

A message that is forwarded to hundreds repeats too, but it keeps its subject, so it is not taken for one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from apps.modeling.core.words import spaced

FEWEST_SUBJECTS = 5
FEWEST_WORDS, LONGEST_PARAGRAPH = 5, 4000
MOST_PASSAGES = 300

# A line without a letter or digit, or one such as "-----Original Message-----".
_BREAK = re.compile(r"(\n(?:(?:[^\w\n]|_)*+(?=\n|\Z)|[> \t]*+-{4}[^\n]*+))")
_REPLY = re.compile(rb"(?:(?:re|fw|fwd|aw|wg|tr|sv) )*")
_QUOTING = re.compile(r"^[> \t]+", re.MULTILINE)


class Passage(NamedTuple):
    text: str
    documents: int  # Of those it was learnt from.

    @property
    def id(self) -> str:
        return blake2b(wording(self.text), digest_size=6).hexdigest()


def wording(paragraph: str) -> bytes:
    """What stays the same when a paragraph is quoted or wrapped anew."""
    return b" ".join(spaced(paragraph).split())


def learn(documents: Iterable[tuple[str, str]]) -> list[Passage]:
    """From subjects and texts. Those that make up most text come first."""
    subjects: dict[int, set[int]] = defaultdict(set)
    holders: Counter[int] = Counter()
    found: dict[int, str] = {}
    for subject, text in documents:
        paragraphs = {wording(part): part for part in _BREAK.split(text)[::2] if len(part) <= LONGEST_PARAGRAPH}
        # Without a subject, the opening tells versions of one document from different ones.
        about = _REPLY.sub(b"", wording(subject) + b" ", 1).strip() or wording(text[:200])[:60]
        for words, paragraph in paragraphs.items():
            if _is_long_enough(words):
                holders[key := hash(words)] += 1
                subjects[key].add(hash(about))
                if len(subjects[key]) >= FEWEST_SUBJECTS and key not in found:
                    found[key] = " ".join(_QUOTING.sub("", paragraph).split())
    passages = [Passage(text, holders[key]) for key, text in found.items()]
    return sorted(passages, key=lambda each: (-each.documents * len(each.text), each.text))[:MOST_PASSAGES]


def parts(text: str, wordings: Container[bytes]) -> Iterator[tuple[str, bool]]:
    """The whole text in order, and whether each part is to be removed."""
    for place, part in enumerate(_BREAK.split(text)):
        yield part, place % 2 == 0 and len(part) <= LONGEST_PARAGRAPH and wording(part) in wordings


def _is_long_enough(words: bytes) -> bool:
    # Scripts without spaces take three bytes a character.
    return words.count(b" ") >= FEWEST_WORDS - 1 or (len(words) >= 45 and not words.isascii())
