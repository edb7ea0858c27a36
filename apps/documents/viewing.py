"""Reading documents for the screen and the API."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Substr
from django.http import Http404, HttpRequest
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.safestring import SafeString
from more_itertools import chunked
from pyroaring import AbstractBitMap

from apps.documents.families import Family, families_of, family_key
from apps.documents.models import Document, Text
from apps.documents.reach import within_reach
from apps.matters.access import Access, require
from apps.matters.models import Matter
from apps.matters.recurring import recurring

PART = 100_000
TABLE_ROWS = 100
PAGES_AT_ONCE = 20
LONGEST_TEXT = 2_000_000_000

Row = tuple[int | None, list[str]]  # Its number in the sheet, where that is known, and its cells.

_panels: list[str] = []
_markers: list[str] = []
_threading: list[str] = []

# Folded text that holds a mark, other than a faint one. Users' text is escaped, so it has no tags of its own.
_MARKED_FOLD = re.compile(r'<details class="quoted"(?=(?:(?!</details>).)*?<mark(?! class="[^"]*faint))', re.DOTALL)


class Quotation(NamedTuple):
    start: int  # Its lines.
    stop: int
    label: str
    folded: bool
    changed: bool = False


class Setting(NamedTuple):
    """Where a document is being read."""

    blind: bool = False
    scope: AbstractBitMap | None = None
    given: bool = False  # A queue is handing it over, so its whole thread is within reach.


@dataclass(frozen=True)
class TextPart:
    text: str
    offset: int
    next_offset: int | None
    quotations: Sequence[Quotation] = ()  # In order.

    @property
    def stretches(self) -> list[tuple[Quotation | None, list[str]]]:
        """The blocks of each quotation, and of the text between them."""
        if not self.quotations:
            return [(None, self.blocks)]
        lines, done, cuts = self.text.split("\n"), 0, list[tuple[Quotation | None, list[str]]]()
        for quotation in self.quotations:
            cuts += [(None, lines[done : quotation.start]), (quotation, lines[quotation.start : quotation.stop])]
            done = quotation.stop
        cuts.append((None, lines[done:]))
        return [(quotation, TextPart("\n".join(cut), 0, None).blocks) for quotation, cut in cuts]

    @property
    def blocks(self) -> list[str]:
        """Runs of whole lines. The browser lays out only those in view, so a long text opens as fast as a short one."""
        return re.findall(r"(?s).{1,3000}[^\n]*\n?", self.text.replace("\f", "\n"))

    @property
    def sheets(self) -> list[tuple[str, list[list[Row]]]]:
        """A spreadsheet's text as each sheet's name and its rows, in runs. The first may go on from an earlier part."""
        sheets = []
        for index, sheet in enumerate(self.text.split("\f")):
            from_top = bool(index or not self.offset)
            name, _, body = sheet.partition("\n") if from_top else ("", "", sheet)
            lines = enumerate(body.split("\n"), 1)
            rows = [(number if from_top else None, line.split("\t")) for number, line in lines if line.strip()]
            sheets.append((name, list(chunked(rows, TABLE_ROWS))))
        return sheets


@dataclass(frozen=True)
class Opened:
    """A document with a part of its text, and its family."""

    document: Document
    part: TextPart
    family: Family


def access_document(access: Access, **lookup: Any) -> Document:
    """By `identifier` or by `number`."""
    if "\0" in lookup.get("identifier", ""):
        raise Http404
    if "number" in lookup:
        documents = Document.objects.of(access.matter, lookup["number"], lookup["number"] + 1)
        found = list(documents.filter(matter=access.matter, **lookup))
    else:
        found = _identified(access.matter.pk, lookup["identifier"])
    require(bool(found) and found[0].state != Document.State.WITHDRAWN)
    document = found[0]
    require(document.number in within_reach(access, [document.number]))
    document.matter = access.matter
    return document


def open_documents(documents: Sequence[Document], offset: int = 0) -> list[Opened]:
    keys = [document.pk for document in documents]
    parts = dict(_parts(keys, offset) if offset else _first_parts(keys))
    families = families_of(documents)
    return [Opened(each, _part(parts.get(each.pk, ""), offset), families[family_key(each)]) for each in documents]


def page_numbers(document: Document, first: int = 1) -> range:
    return range(first, min(first + PAGES_AT_ONCE, document.page_count + 1))


def render_viewer(access: Access, opened: Opened, more: str = "", setting: Setting | None = None) -> str:
    """`more` is the address of the text's next part, if that is not the usual one."""
    with timezone.override(access.matter.time_zone):
        context = {"access": access, "pages": page_numbers(opened.document), "more": more, **vars(opened)}
        for threading in _threading:
            context["thread"], quotations = import_string(threading)(access, opened, setting or Setting())
            context["part"] = replace(opened.part, quotations=quotations)
        return render_to_string("documents/viewer.html", context)


def register_threading(function: str) -> None:
    """The dotted path of `function(access, opened, setting)`, which returns its thread's HTML and its Quotations."""
    _threading.append(function)


def register_marker(provider: str) -> None:
    """The dotted path of `function(matter)`, which returns a function that marks words in a viewer's HTML, or None."""
    _markers.insert(0, provider)  # That of highlight lists, the earliest, runs last: it takes the zones away.


def standing_marks(matter: Matter) -> Callable[[str], SafeString]:
    """Adds the marks that all of a matter's documents get to a drawn viewer or part of a text. It must come last."""
    markers = [marker for provider in _markers if (marker := import_string(provider)(matter))]
    markers.append(lambda html: _MARKED_FOLD.sub(r"\g<0> open", html))
    return lambda html: SafeString(reduce(lambda drawn, marker: marker(drawn), markers, html))


def register_panel(render: str) -> None:
    """The dotted path of `function(request, access, document)`, which returns HTML to show beside a document."""
    _panels.append(render)


def render_panels(request: HttpRequest, access: Access, document: Document) -> Iterator[str]:
    return (import_string(panel)(request, access, document) for panel in _panels)


def _part(text: str, offset: int) -> TextPart:
    if len(text) <= PART:
        return TextPart(text, offset, None)
    end = text.rfind("\n", PART // 2, PART) + 1 or PART
    return TextPart(text[:end], offset, offset + end)


def _parts(keys: Sequence[int], offset: int = 0) -> QuerySet[Text, tuple[int, str]]:
    # Cut by the database, so that a huge text opens as fast as a small one.
    return Text.objects.filter(pk__in=keys).values_list(
        "pk", Substr("content", min(offset, LONGEST_TEXT) + 1, PART + 1)
    )


_first_parts = recurring(_parts)


@recurring
def _identified(matter: int, identifier: str) -> QuerySet[Document]:
    return Document.objects.filter(matter=matter, identifier=identifier)
