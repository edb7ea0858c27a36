"""The copy of a redacted document that goes out.

For one document, call `redacted_copy`. For many, give `render` and each one's `order_for` to imaging's `Pool`.
"""

from apps.documents.models import Document
from apps.documents.natives import stored_bytes_or_path
from apps.matters.errors import Refusal
from apps.productions.core.imaging.pool import isolated
from apps.productions.core.imaging.source import Unimageable
from apps.productions.core.redaction.copies import Order, RedactedCopy, kept_copy, render
from apps.productions.core.redaction.marks import Kind, Mark
from apps.productions.imaging.images import image_path
from apps.productions.redaction.metadata import outgoing_metadata
from apps.productions.redaction.workings import document_folder, in_force, is_stale, markup_of

__all__ = ["Order", "RedactedCopy", "order_for", "redacted_copy", "render"]


def redacted_copy(document: Document) -> RedactedCopy:
    """Raises a Refusal rather than make a doubtful one. The first call for a set of redactions waits for OCR."""
    order = order_for(document)
    try:
        return kept_copy(order) or isolated(render, order)
    except Unimageable as error:
        raise Refusal(f"No redacted copy of {document.identifier} can be made. {error}") from error


def order_for(document: Document) -> Order:
    """Raises a Refusal if it has no redactions, or stale ones."""
    matter, markup = document.matter, markup_of(document)
    if markup is None or not markup.count:
        raise Refusal(f"{document.identifier} has no redactions.")
    redactions = in_force(markup)
    if is_stale(document, markup) or any(each.source != markup.source for each in redactions):
        raise Refusal(f"{document.identifier} was revised after it was redacted. Confirm its redactions first.")
    if len(redactions) != markup.count or any(each.made > markup.version for each in redactions):
        raise Refusal(f"The redactions of {document.identifier} have just changed. Try again.")
    if not markup.by_cell and not image_path(matter, markup.source).exists():
        raise Refusal(f"The pages on which {document.identifier} was redacted are missing from the data folder.")
    original = (stored_bytes_or_path if markup.by_cell else image_path)(matter, markup.source)
    marks = [each.mark for each in redactions] + [Mark(Kind.BOX, part, tuple(box)) for part, box in markup.header_boxes]
    metadata, folder = outgoing_metadata(document, markup), document_folder(matter, document.number)
    return Order(original, markup.source, markup.by_cell, tuple(marks), metadata, folder)
