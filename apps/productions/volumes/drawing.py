"""The first step of a volume: each document's unstamped pages, text and cells. Only then is its length known."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from more_itertools import chunked
from pyroaring import BitMap

from apps.documents.models import Document
from apps.matters.errors import Conflict, Refusal
from apps.matters.progress import Progress
from apps.productions.checks.barred import barred
from apps.productions.core.columns import HEADER
from apps.productions.core.imaging.pool import Pool
from apps.productions.core.imaging.source import Source, Unimageable
from apps.productions.core.outgoing import Form
from apps.productions.core.printing import Item, Slip, pages_of, text_for
from apps.productions.core.rows import Facts, cells_of, extension_of
from apps.productions.core.spool import Record, Spool
from apps.productions.imaging.sources import sources_of
from apps.productions.privilege.claims import claims_in
from apps.productions.redaction.rendering import order_for
from apps.productions.redaction.state import redacted
from apps.productions.volumes.editions import Edition
from apps.productions.volumes.facts import coded_cells, custodians_of, redacted_facts, whole_facts

BATCH = 100
NOT_IMAGED = "This document could not be imaged"
STILL_HIDES = "Hidden content is turned off, but its native or redacted copy has it."


class _Begun(NamedTuple):
    facts: dict[str, Any]
    item: Item
    warnings: list[str]


def draw_documents(
    edition: Edition, spool: Spool, pool: Pool, progress: Progress, begin_anew: Callable[[], None]
) -> None:
    """Goes on after those that the spool has. If any are left, `begin_anew` first clears away what followed from it."""
    total, order = len(edition.outgoing.documents), edition.lineage.order()
    done = spool.keep_while(lambda record: record.facts["number"] == next(order, None))
    if done < total:
        begin_anew()
    progress("Imaging", done, total)
    waiting: deque[_Begun] = deque()

    def items() -> Iterator[Item]:
        reader, numbers = _Reader(edition), islice(edition.lineage.order(), done, None)
        for batch in chunked(numbers, BATCH):
            for begun in reader.read(batch):
                waiting.append(begun)
                yield begun.item

    failed = 0
    for count, made in enumerate(pool.map(pages_of, items()), done + 1):
        facts, item, warnings = waiting.popleft()
        if isinstance(made, Unimageable):
            if not isinstance(item, Source):
                document = Document.objects.numbered(edition.volume.matter, [facts["number"]]).get()
                raise Refusal(f"The pages of {document} cannot be made. {made}")
            failed += 1
            warnings.append(f"It has a slip sheet, as it could not be imaged. {made}")
            made = pool.run(pages_of, Slip((NOT_IMAGED, str(made)), text_for(item)))
        facts |= {"pages": made.page_count, "text": made.text, "warning": " ".join([*warnings, *made.warnings])}
        spool.append(Record(facts, made.pdf, made.workbook))
        progress("Imaging", count, total, failed)
    spool.sync()


class _Reader:
    def __init__(self, edition: Edition) -> None:
        self.edition, self.matter, self.agreed = edition, edition.volume.matter, edition.agreed
        self.outgoing = outgoing = edition.outgoing
        claims = claims_in(self.matter)
        held = claims.withhold | claims.redact | redacted(self.matter) | barred(self.matter)
        self.held = (held | outgoing.withheld | outgoing.redacted) - outgoing.whole
        if edition.replaces:
            self.held |= edition.volume.outgoing.withheld - outgoing.whole
        self.disclosed, self.whole = outgoing.disclosed, outgoing.whole

    def read(self, batch: list[int]) -> Iterator[_Begun]:
        """Nothing at all is read of a withheld document."""
        shown, whole = [n for n in batch if n in self.disclosed], [n for n in batch if n in self.whole]
        documents = {document.number: document for document in Document.objects.numbered(self.matter, shown)}
        custodians = custodians_of(self.matter, whole)
        coded = coded_cells(self.matter, self.agreed, shown, self.edition.ledger_position)
        sources = sources_of(
            self.matter,
            whole,
            withheld=self.held,
            zone=ZoneInfo(self.agreed.time_zone or self.matter.time_zone),
            hidden_content=self.agreed.hidden_content,
        )
        for number in batch:
            form = self.outgoing.form_of(number)
            facts: dict[str, Any] = {"number": number, "form": form.value, "cells": {}, "custodians": ""}
            if form == Form.WITHHELD:
                yield _Begun(facts, Slip((self.agreed.withheld_wording,)), [])
                continue
            document = documents[number]
            if document.state != Document.State.LIVE:
                raise Conflict(f"A document of {self.edition.volume} was set aside or withdrawn while it was made.")
            document.matter = self.matter
            if form == Form.REDACTED:
                said, begun = self._redacted(document, facts)
            else:
                said, begun = (
                    whole_facts(document, custodians.get(number, ())),
                    self._whole(document, next(sources), facts),
                )
            if document.hidden and not self.agreed.hidden_content and form != Form.IMAGES:
                begun.warnings.append(STILL_HIDES)
            cells = cells_of(said, self.agreed)
            if self._held_below(number):  # A loaded column may list the attachments.
                cells = {source: value for source, value in cells.items() if not source.startswith(HEADER)}
            facts |= {"cells": cells | coded.get(number, {}), "custodians": "; ".join(said.custodians)}
            yield begun

    def _whole(self, document: Document, source: Source, facts: dict[str, Any]) -> _Begun:
        if document.number in self.outgoing.native:
            extension = extension_of(document.name) or ("eml" if document.kind == "email" else "bin")
            facts["native"] = {"sha256": document.sha256, "extension": extension}
            return _Begun(facts, Slip((self.agreed.native_wording,), source.text), [])
        return _Begun(facts, source, [])

    def _redacted(self, document: Document, facts: dict[str, Any]) -> tuple[Facts, _Begun]:
        order = order_for(document)
        if order.by_cell:
            facts["native"] = {"extension": "xlsx"}
        return redacted_facts(document, order.metadata), _Begun(facts, order, [])

    def _held_below(self, number: int) -> BitMap:
        lineage = self.edition.lineage
        return BitMap(islice(lineage.family(number), 1, None)) & self.held if number in lineage.children else BitMap()
