"""Marking the terms of highlight lists in a drawn document, by the index's own matching.

It works on HTML, last of all, so it marks just what is on screen and keeps the marks that are there already.
Templates put `<!--zone NAME-->` and `<!--/zone-->` around each field; escaping keeps users' text from doing so.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from apps.search.core.evaluation import zones_of
from apps.search.core.nodes import ANY_WORD, Choice, Match, Near, Phrase, Span, Word, Words
from apps.search.core.segments import Entry, SegmentBuilder
from apps.search.core.spans import find
from apps.search.core.words import composed, located, spaced

MOST_MARKS = 500  # Of one term in one part of a document, so that a common term cannot crowd out a rare one.
ROOT = 4  # A wildcard is looked for only where some word begins with so many of its bytes.

ZONE = re.compile(r"<!--zone (\w+)-->(.*?)<!--/zone-->", re.DOTALL)
_TAG = re.compile(r"(<[^>]*>)")
_MARKUP = re.compile(r"<[^>]*>|&#?\w+;")


class Style(NamedTuple):
    name: str
    colour: str
    tag: str  # Shown after each hit, for those who cannot tell the colours apart.


class Term(NamedTuple):
    style: Style
    label: str
    words: Words


class Hit(NamedTuple):
    start: int
    end: int
    term: Term


class Marker:
    def __init__(self, terms: Sequence[Term]) -> None:
        self._terms = [term for term in terms if term.words.span != ANY_WORD]
        # A list may have thousands of names, of which a document has a few. Each is filed under what it must contain.
        self._by_clue: dict[bytes, list[int]] = defaultdict(list)
        for place, term in enumerate(self._terms):
            for clue in _clues(term.words.span) or [b""]:
                self._by_clue[clue].append(place)

    def __call__(self, html: str) -> str:
        pieces = ZONE.split(html)
        fields, zones = pieces[1::3], [_composed(zone) for zone in pieces[2::3]]
        # Blanks of the same length keep the offsets. An entity stands for punctuation, which parts words likewise.
        texts = [_MARKUP.sub(lambda markup: " " * len(markup[0]), zone) for zone in zones]
        pieces[1::3], pieces[2::3] = [""] * len(zones), map(marked, zones, self.hits(fields, texts))
        return "".join(pieces)

    def hits(self, fields: Sequence[str], texts: Sequence[str]) -> list[list[Hit]]:
        """For each `composed` text, in order. Those of one list that overlap are joined."""
        spellings = [spaced(text).split() for text in texts]
        present = set().union(*spellings)
        present.update([b"", *(word[:ROOT] + b"*" for word in present)])
        likely = sorted({place for clue in present & self._by_clue.keys() for place in self._by_clue[clue]})
        found: list[list[tuple[int, int, Term]]] = [[] for _ in texts]
        if likely and any(spellings):
            builder = SegmentBuilder()
            for place, text in enumerate(texts):
                builder.add(Entry(place, [("text", text)]))
            segment = builder.finish()
            for term in map(self._terms.__getitem__, likely):
                for length, starts in find(segment, term.words.span).items():
                    wanted, room = zones_of(term.words.field), MOST_MARKS
                    for place, first in zip(*segment.places_of(starts), strict=True):
                        if fields[place] in wanted and (room := room - 1) >= 0:
                            found[place].append((first, length, term))
        return [_in_characters(text, some) for text, some in zip(texts, found, strict=True)]


def _clues(span: Span) -> set[bytes]:
    """Words, or roots with a star, of which a text with this span has at least one. Empty if none is known."""
    match span:
        case Word(text, Match.EXACT):
            return {text.encode()}
        case Word(text, Match.WILDCARD):
            root = re.split(r"[*?=]", text)[0].encode()
            return {root[:ROOT] + b"*"} if len(root) >= ROOT else set()
        case Choice(options):
            each = [_clues(option) for option in options]
            return set().union(*each) if all(each) else set()
        case Phrase(parts):
            return _rarest(map(_clues, parts))
        case Near(left, right):
            return _rarest(map(_clues, [left] if span.negated else [left, right]))
    return set()


def _rarest(choices: Iterator[set[bytes]]) -> set[bytes]:
    return max(choices, key=lambda clues: min(map(len, clues), default=0))  # Long words are the rarer.


def _in_characters(text: str, found: list[tuple[int, int, Term]]) -> list[Hit]:
    words = list(located(text)) if found else []
    by_list: dict[Style, list[Hit]] = defaultdict(list)
    for first, length, term in sorted(found, key=lambda hit: (hit[0], -hit[1])):
        hit, earlier = Hit(words[first][0], words[first + length - 1][1], term), by_list[term.style]
        if earlier and hit.start < earlier[-1].end:
            earlier[-1] = earlier[-1]._replace(end=max(hit.end, earlier[-1].end))
        else:
            earlier.append(hit)
    return sorted((hit for hits in by_list.values() for hit in hits), key=lambda hit: hit.start)


def marked(html: str, hits: list[Hit]) -> str:
    """A hit is cut wherever a tag or another list's hit begins or ends, so that the marks nest properly."""
    edges = sorted({0, len(html), *(edge for hit in hits for edge in hit[:2])})
    pieces, waiting = [], hits[::-1]
    open_: list[Hit] = []
    for start, end in pairwise(edges):
        open_ = [hit for hit in open_ if hit.end > start]
        while waiting and waiting[-1].start == start:
            open_.append(waiting.pop())
        for piece in _TAG.split(html[start:end]) if open_ else [html[start:end]]:
            stop = start + len(piece)
            if piece.strip() and not piece.startswith("<"):
                for hit in open_:
                    piece = f"<mark {_attributes(hit.term, hit.start == start, hit.end == stop)}>{piece}</mark>"
            pieces.append(piece)
            start = stop
    return "".join(pieces)


def _attributes(term: Term, begins: bool, ends: bool) -> str:
    name, colour, tag = map(escape, term.style)
    begun = f' data-term="{escape(term.label)}" data-list="{name}" data-sign="{tag}"' * begins
    return f'class="listed {colour}" title="{name}"{begun}' + f' data-tag="{tag}"' * ends


def _composed(html: str) -> str:
    # Between the tags only: a combining stroke would merge with the `>` before it.
    return html if html.isascii() else "".join(map(_composed_text, _TAG.split(html)))


def _composed_text(piece: str) -> str:
    return piece if piece.startswith("<") else composed(piece)
