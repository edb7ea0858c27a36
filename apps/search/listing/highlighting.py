"""A document for the viewer, with a query's hits marked. They are the index's own, numbered in reading order."""

import re
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

from django.utils.html import escape
from django.utils.safestring import SafeString

from apps.documents.models import Document
from apps.documents.viewing import PART, Opened, TextPart, open_documents
from apps.search.core.evaluation import sought
from apps.search.core.index import Index
from apps.search.core.nodes import Query
from apps.search.core.places import NOWHERE, Places, characters_of, places_in_index, seek, word_count, words_between
from apps.search.core.words import composed
from apps.search.indexing import COLUMN
from apps.search.listing.excerpts import text_of

ATTRIBUTES = {"name": "name", "subject": "subject", "from": "sender", "to": "to", "cc": "cc", "bcc": "bcc"}
WORDS_BEFORE = 60

# No stored text has a NUL, so hits can be flagged with it, pass through the viewer's templates as text, and become
# marks afterwards. A template may cut a header short in the middle of one.
_FLAGGED = re.compile(r"\0(\d*)\0?([^\0<]*)\0?")
# A mark cannot reach from one line or cell into the next.
_UNBROKEN = re.compile(r"[^\t\n\f]+")


@dataclass
class Highlighter:
    index: Index
    query: Query | None
    document: Document

    @cached_property
    def places(self) -> Places:
        found = places_in_index(self.index, [] if self.query is None else sought(self.query), self.document.number)
        headers = [field for field in ATTRIBUTES if field != "name" or self.document.is_file]
        shown = [*headers, "text", *(COLUMN + name for name in self.document.metadata)]
        return {field: found[field] for field in shown if field in found}

    @property
    def count(self) -> int:
        return sum(map(len, self.places.values()))

    def opened_at(self, hit: int) -> Opened:
        """Its text is the first part, unless this hit lies further on."""
        (opened,) = open_documents([self.document])
        hits, row, first = self.places.get("text", NOWHERE), hit - self._before("text"), 0
        if opened.part.next_offset and 0 <= row < len(hits) and hits[row, 0] >= word_count(opened.part.text):
            text = text_of(self.document)
            near, place = seek(text, int(hits[row, 0]) - WORDS_BEFORE)
            # From the start of a line, so that a spreadsheet's cells stay in their columns.
            offset = text.rfind("\n", max(near - PART // 4, 0), near) + 1 or near
            first = place - words_between(text, offset, near)
            (opened,) = open_documents([self.document], offset)
        flagged = copy(self.document)
        for field, attribute in ATTRIBUTES.items():
            setattr(flagged, attribute, self._flagged(getattr(flagged, attribute), field))
        return Opened(flagged, self._flagged_part(opened.part, first), opened.family)

    def part_from(self, offset: int) -> TextPart:
        (opened,) = open_documents([self.document], offset)
        if "text" not in self.places or not opened.part.text:
            return opened.part
        return self._flagged_part(opened.part, words_between(text_of(self.document, offset + 100), 0, offset))

    def metadata(self) -> list[tuple[str, SafeString]]:
        values = self.document.metadata.items()
        return [(name, with_marks(escape(self._flagged(value, COLUMN + name)))) for name, value in values]

    def _before(self, field: str) -> int:
        fields = list(self.places)
        return sum(len(self.places[each]) for each in fields[: fields.index(field)]) if field in fields else 0

    def _flagged_part(self, part: TextPart, first: int) -> TextPart:
        return replace(part, text=self._flagged(part.text, "text", first))

    def _flagged(self, text: str, field: str, first: int = 0) -> str:
        if field not in self.places:
            return text
        text, pieces, done, before = composed(text), [], 0, self._before(field)
        for row, start, end in characters_of(text, self.places[field], first):
            pieces += [text[done:start], _UNBROKEN.sub(f"\0{before + row}\0\\g<0>\0", text[start:end])]
            done = end
        return "".join(pieces) + text[done:]


def with_marks(html: str) -> SafeString:
    return SafeString(_FLAGGED.sub(r'<mark data-hit="\1">\2</mark>', html))
