"""What the screen and the API are given of a prepared document."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from django.http import FileResponse, Http404

from apps.coding.blindness import refuse_if_blind
from apps.documents.models import Document
from apps.documents.viewing import access_document
from apps.matters.access import Access, require
from apps.matters.errors import Conflict
from apps.matters.writes import writing
from apps.productions.core.redaction import proposing
from apps.productions.core.redaction.copies import RedactedCopy, kept_copy
from apps.productions.core.redaction.marks import Layout, marks_over
from apps.productions.redaction.metadata import entries_of
from apps.productions.redaction.proposals import proposals_for
from apps.productions.redaction.reasons import PERSONAL, reasons_in
from apps.productions.redaction.rendering import order_for
from apps.productions.redaction.workings import Working

MOST_PROPOSALS, MOST_SHOWN, MOST_CHARACTERS = 500, 200, 300
ROWS, COLUMNS = 100, 30


def access_for_redaction(access: Access, **lookup: Any) -> Document:
    """Redactions tell how a document was coded."""
    document = access_document(access, **lookup)
    refuse_if_blind(access, document)
    return document


def state_of(working: Working, added: Sequence[int] = ()) -> dict[str, Any]:
    markup, layout = working.markup, working.layout
    return {
        **{name: getattr(markup, name) for name in ("source", "by_cell", "header_boxes", "released")},
        "finished": markup.finished,
        "version": markup.version,
        "stale": working.is_stale,
        "sizes": layout.sizes,
        "sheets": [item.text for item in layout.items if not item.area],
        "notes": layout.notes,
        "reasons": list(reasons_in(markup.matter)),
        "redactions": working.redactions,
        "added": added,
        "leftovers": markup.repeats,
        "repeats": described(layout, proposals_for(working, "repeats")),
        "header_words": described(layout, proposing.in_header(layout, working.cover, working.secrets)),
        "metadata": entries_of(working.document, markup),
    }


def described(layout: Layout, proposals: Sequence[proposing.Proposal], find: str = "") -> list[dict[str, Any]]:
    return [
        {
            "text": proposal.text[:MOST_CHARACTERS],
            "note": proposal.note,
            "reason": PERSONAL if find == "personal" else "",
            "telling": proposal.telling,
            "keys": sorted(proposal.keys),
            "count": len(proposal.occurrences),
            "words": (words := list(proposing.positions_in([proposal]))),
            "marks": marks_over(layout, words[:MOST_SHOWN]),
        }
        for proposal in proposals[:MOST_PROPOSALS]
    ]


def items_of(layout: Layout, part: int, row: int, column: int) -> list[dict[str, Any]]:
    """A page's words, or a window of a sheet's cells."""
    if not 0 < part <= len(layout.sizes):
        raise Http404
    return [
        {"position": position, "text": text, "area": area}
        for position, (own, text, area) in enumerate(layout.items)
        if own == part
        and area
        and (not layout.by_cell or (0 <= area[0] - row < ROWS and 0 <= area[1] - column < COLUMNS))
    ]


def picture_response(path: Path) -> FileResponse:
    try:
        return FileResponse(path.open("rb"), content_type="image/jpeg")
    except OSError:
        raise Http404 from None


def previewed(document: Document) -> RedactedCopy:
    if copy := kept_copy(order_for(document)):
        return copy
    raise Conflict("There is no preview of the redactions as they now stand. Ask for one.")


def download_preview(access: Access, document: Document) -> FileResponse:
    require(access.may_download)
    copy = previewed(document)
    with writing(access.matter, access.user) as write:
        write.audit("redaction.preview_downloaded", document=document.identifier)
    name = f"redacted-{document.number + 1}.{'xlsx' if copy.workbook else 'pdf'}"
    return FileResponse(BytesIO(copy.workbook or copy.pdf), as_attachment=True, filename=name)
