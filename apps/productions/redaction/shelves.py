"""The lists of the Redactions page."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pyroaring import BitMap

from apps.coding.blindness import blind_to
from apps.documents.numbers import documents_numbered, numbers_for_review
from apps.documents.reach import within_reach
from apps.matters.access import Access
from apps.matters.models import Matter
from apps.productions.models import Markup
from apps.productions.privilege.claims import claims_in
from apps.productions.redaction import state
from apps.productions.redaction.workings import is_stale

WORDING = {
    "waiting": (
        "To redact",
        "Nothing waits to be redacted",
        "A document that is coded Redact, or has a redaction, is listed here until its redactions are finished.",
    ),
    "redacted": ("Redacted", "Nothing is redacted yet", "Open a document, and choose Redact beside it."),
    "leftovers": (
        "Words left over",
        "No redacted words are left over",
        "A document is listed here while words that are redacted in one place still stand in another.",
    ),
    "stale": (
        "Stale",
        "No redactions are stale",
        "A document that is revised after it was redacted is listed here until someone has looked at it again.",
    ),
}


class Shelf(NamedTuple):
    key: str
    label: str
    empty: str
    explanation: str
    documents: BitMap


def shelves_for(access: Access) -> dict[str, Shelf]:
    matter = access.matter
    # Being listed would tell how a document was coded.
    visible = within_reach(access, numbers_for_review(matter)) - blind_to(matter, access.user)
    sets = {
        "waiting": state.awaiting_redaction(matter, claims_in(matter).redact) | state.unfinished(matter),
        "redacted": state.redacted(matter),
        "leftovers": state.with_leftovers(matter),
        "stale": state.stale(matter),
    }
    return {key: Shelf(key, *WORDING[key], documents & visible) for key, documents in sets.items()}


def following(documents: BitMap, after: int) -> int | None:
    """After the last comes the first, so that none that was passed over is forgotten."""
    others = documents - BitMap([after] if 0 <= after < 1 << 32 else [])
    return others[others.rank(min(after, others.max())) % len(others) if after >= 0 else 0] if others else None


def rows_of(matter: Matter, numbers: Sequence[int]) -> list[dict[str, Any]]:
    found = Markup.objects.filter(matter=matter, number__in=numbers).defer("passages", "released", "header_boxes")
    markups, rows = {markup.number: markup for markup in found}, []
    for document in documents_numbered(matter, numbers):
        markup = markups.get(document.number, Markup())
        facts = {"count": markup.count, "reasons": markup.reasons, "leftovers": markup.repeats}
        rows.append({"document": document, "stale": is_stale(document, markup), "finished": markup.finished, **facts})
    return rows
