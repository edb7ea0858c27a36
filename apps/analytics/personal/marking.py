"""Marking personal data in a drawn document. It is found afresh in what is on screen, so it needs no analysis."""

import re
from bisect import bisect_right
from collections.abc import Callable
from html import unescape

from apps.analytics.core.personal import KINDS, find_personal_data
from apps.matters.models import Matter
from apps.search.core.marking import ZONE, Hit, Style, Term, marked
from apps.search.core.nodes import ANY_WORD, Words

ZONES = ("text", "subject", "name")

# Nearly every signature has a phone number, which must not drown the rest, nor unfold quoted text.
_SENSITIVE, _PHONES = Style("Personal data", "pink", "PD"), Style("Phone numbers", "grey faint", "Tel")
_TERMS = {kind: Term(_PHONES if kind == "phone" else _SENSITIVE, KINDS[kind], Words(ANY_WORD, "")) for kind in KINDS}
_MARKUP = re.compile(r"<summary.*?</summary>|(?:<tr[^>]*>)?<td>|<[^>]*>|&#?\w+;", re.DOTALL)


def marker_of(matter: Matter) -> Callable[[str], str]:
    return lambda html: ZONE.sub(_marked_zone, html)


def _marked_zone(zone: re.Match[str]) -> str:
    if zone[1] not in ZONES:
        return zone[0]
    text, places, shifts = _text_of(zone[2])

    def in_html(place: int) -> int:
        return place + shifts[bisect_right(places, place) - 1]

    hits = [Hit(in_html(start), in_html(end - 1) + 1, _TERMS[kind]) for start, end, kind in find_personal_data(text)]
    return f"<!--zone {zone[1]}-->{marked(zone[2], hits)}<!--/zone-->" if hits else zone[0]


def _text_of(html: str) -> tuple[str, list[int], list[int]]:
    """The text, the places in it that follow markup, and how much further on each is in the HTML."""
    pieces, places, shifts, done, length = [], [0], [0], 0, 0
    for markup in _MARKUP.finditer(html):
        pieces.append(html[done : markup.start()] + _meaning(markup[0]))
        done, length = markup.end(), length + len(pieces[-1])
        places.append(length)
        shifts.append(done - length)
    return "".join(pieces) + html[done:], places, shifts


def _meaning(markup: str) -> str:
    if markup.startswith("&"):
        return unescape(markup)
    if markup.endswith("<td>"):
        return "\t" if markup == "<td>" else "\n"
    return "\f" if markup == "<h3>" else "\n" if markup.startswith(("<details", "</details", "</table")) else ""
