"""Finding what might be redacted: hits of a search, personal data, and repeats of what is redacted already."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from operator import attrgetter

from apps.productions.core.redaction.echoes import Secrets, words_of
from apps.productions.core.redaction.marks import Cover, Layout
from apps.search.core.nodes import Span
from apps.search.core.spans import find


@dataclass
class Proposal:
    """One wording, wherever it stands."""

    text: str
    note: str = ""
    occurrences: list[range] = field(default_factory=list)  # Each is positions among the layout's items.
    keys: set[str] = field(default_factory=set)
    telling: bool = True


def searched(layout: Layout, spans: Iterable[Span], hidden: Collection[int]) -> list[Proposal]:
    """By the index's own matching, so that wildcards, stems and proximity mean what they do in a search."""
    if not (wording := layout.wording).words:
        return []
    hits = {
        wording.items_at(first, first + length)
        for span in spans
        for length, starts in find(wording.segment, span).items()
        for first in wording.segment.places_of(starts)[1]
    }
    return _grouped(layout, ((hit, "") for hit in sorted(hits, key=attrgetter("start", "stop"))), hidden)


def personal(layout: Layout, hidden: Collection[int]) -> list[Proposal]:
    from apps.analytics.core.personal import KINDS, find_personal_data

    pieces = list(_laid_out(layout))
    ends = list(accumulate(map(len, pieces)))
    found = (
        (range(bisect_right(ends, start), bisect_left(ends, end) + 1), KINDS[kind])
        for start, end, kind in find_personal_data("".join(pieces))
    )
    return _grouped(layout, found, hidden)


def repeated(layout: Layout, cover: Cover, secrets: Secrets, is_rare: Callable[[str], bool]) -> list[Proposal]:
    """Outside the header, the telling ones first. A word that a box covers only in part counts as one."""
    labels, values = _header(layout)
    words = layout.wording.without(cover.hidden | labels | values)
    found: dict[tuple[str, bool], Proposal] = {}
    for start, stop, keys in secrets.echoes(words):
        positions = layout.wording.items_at(start, stop)
        partly = not cover.touched.keys().isdisjoint(positions)
        if (name := (" ".join(words[start:stop]), partly)) not in found:
            note, telling = "Only partly covered" * partly, partly or secrets.telling(keys, is_rare)
            found[name] = Proposal(_text(layout, positions), note, keys=set(keys), telling=telling)
        found[name].occurrences.append(positions)
    return sorted(found.values(), key=lambda proposal: not proposal.telling)


def in_header(layout: Layout, cover: Cover, secrets: Secrets) -> list[Proposal]:
    """By the same rule as the load file's metadata, which the header repeats."""
    showing, wording = _header(layout)[1] - cover.hidden, layout.wording
    words = wording.without(set(range(layout.header)) - showing)[: wording.starts[layout.header]]
    found: dict[str, Proposal] = {}
    for start, stop, keys in secrets.echoes(words, inside=True):
        text = _text(layout, positions := wording.items_at(start, stop))
        found.setdefault(text, Proposal(text)).occurrences.append(positions)
        found[text].keys |= keys
    return list(found.values())


def positions_in(proposals: Iterable[Proposal]) -> Iterator[int]:
    return (position for proposal in proposals for occurrence in proposal.occurrences for position in occurrence)


def _header(layout: Layout) -> tuple[set[int], set[int]]:
    """Its labels, and its free text. The date is neither: any redacted passage may name a month or a year."""
    labels, values, label = set[int](), set[int](), ""
    for position, item in enumerate(layout.items[: layout.header]):
        if item.area[0] < layout.items[0].area[2] and item.text.endswith(":"):
            labels.add(position)
            label = item.text
        elif label != "Date:":
            values.add(position)
    return labels, values


def _laid_out(layout: Layout) -> Iterator[str]:
    """Each item with what parts it from the one before, as in extracted text: the finders go by lines and columns."""
    for before, item in zip([None, *layout.items], layout.items, strict=False):
        if before is None or before.part != item.part:
            gap = "\f"
        elif layout.by_cell:
            row, column = before.area or (-1, 0)
            gap = "\t" * int(item.area[1] - column) if item.area[0] == row else "\n" + "\t" * int(item.area[1])
        else:
            beside = item.area[1] < before.area[3] and before.area[1] < item.area[3]
            under = item.area[0] < before.area[2] and before.area[0] < item.area[2]  # On a page that lies sideways.
            gap = " " if beside or under else "\n"
        yield gap + item.text


def _grouped(layout: Layout, found: Iterable[tuple[range, str]], hidden: Collection[int]) -> list[Proposal]:
    groups: dict[str, Proposal] = {}
    for positions, note in found:
        if not all(position in hidden for position in positions):
            text = _text(layout, positions)
            groups.setdefault(" ".join(words_of(text)), Proposal(text, note)).occurrences.append(positions)
    return list(groups.values())


def _text(layout: Layout, positions: Sequence[int]) -> str:
    return " ".join(layout.items[position].text for position in positions)
