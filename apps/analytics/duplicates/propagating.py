"""Applying a person's decision to a document's textual duplicates or its thread, as a bulk action of its own kind."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from pyroaring import BitMap

from apps.analytics.duplicates.envelopes import envelopes
from apps.analytics.duplicates.finding import duplicates_of
from apps.analytics.threads.reading import thread_numbers
from apps.coding.blindness import refuse_if_blind
from apps.coding.models import Coding, Decision
from apps.documents.core.bitmaps import bitmap_of
from apps.documents.models import Document
from apps.documents.numbers import numbers_for_review
from apps.matters.access import Access
from apps.matters.errors import Refusal
from apps.search.bulk import previewing
from apps.search.models import BulkAction

DUPLICATES, THREAD = "duplicates", "thread"
REACHES = {DUPLICATES: "textual duplicates", THREAD: "thread"}


@dataclass(frozen=True)
class Reach:
    """The other documents that a decision could go to."""

    alike: BitMap
    unlike: dict[int, list[str]]  # With what sets each apart.

    @property
    def size(self) -> int:
        return len(self.alike) + len(self.unlike)

    @property
    def reasons(self) -> list[tuple[str, int]]:
        return Counter(reason for reasons in self.unlike.values() for reason in reasons).most_common()


def reach_of(document: Document, to: str) -> Reach:
    matter, number = document.matter, document.number
    if to not in REACHES:
        raise Refusal("A decision goes to duplicates or to a thread.")
    others = thread_mates(document) if to == THREAD else duplicates_of(matter, number, most=0).textual
    ((_, source),) = envelopes(matter, [number])
    differences = ((n, each.unlike(source, in_thread=to == THREAD)) for n, each in envelopes(matter, list(others)))
    unlike = {other: reasons for other, reasons in differences if reasons}
    return Reach(others - BitMap(unlike), unlike)


def thread_mates(document: Document) -> BitMap:
    threads, number = thread_numbers(document.matter), document.number
    if number >= len(threads) or threads[number] < 0:
        return BitMap()
    return (bitmap_of(np.flatnonzero(threads == threads[number])) & numbers_for_review(document.matter)) - BitMap(
        [number]
    )


def decided_values(document: Document) -> dict[str, Any]:
    """By field name, those that a person chose for this document. Others would carry a guess from group to group."""
    codings = Coding.objects.filter(
        field__in=document.matter.fields.filter(retired=False),
        number=document.number,
        value__isnull=False,
        decision__how__in=[Decision.How.READ, Decision.How.IMPORTED],
    )
    return dict(codings.order_by("field").values_list("field__name", "value"))


def preview(
    access: Access, document: Document, *, to: str, fields: Collection[str], unlike: bool = False
) -> BulkAction:
    """It codes nothing: start and undo it as any bulk action. `unlike` takes in those with another envelope too."""
    refuse_if_blind(access, document)
    decided = {name.casefold(): value for name, value in decided_values(document).items()}
    if not fields:
        raise Refusal("Choose at least one field.")
    if lacking := [name for name in fields if name.casefold() not in decided]:
        raise Refusal(f"Nobody has decided {lacking[0][:100]!r} for {document} itself, so there is nothing to apply.")
    reach = reach_of(document, to)
    if not reach.size:
        raise Refusal(f"{document} has no {REACHES[to]} among the documents that have been analysed.")
    if not (documents := reach.alike | BitMap(reach.unlike) if unlike else reach.alike):
        reasons = " or ".join(reason for reason, _ in reach.reasons)
        raise Refusal(f"All the others have {reasons}. Include those, if the decision holds for them too.")
    record = {"document": document.identifier, "to": to, "unlike": len(reach.unlike), "unlike_included": unlike}
    selection = previewing.Selection(documents, source=document.number, propagation=record)
    values = {name: decided[name.casefold()] for name in fields}
    return previewing.preview(access.matter, selection, values, train=False, actor=access.user)
