"""An overlay's row changes the document that has its id. An empty cell, like an absent column, changes nothing."""

from dataclasses import replace
from typing import Any

from django.db.models import Q

from apps.documents.adding import NewCopy, add_copies
from apps.documents.core.content import Content
from apps.documents.families import family_key
from apps.documents.models import Document
from apps.documents.revising import content_of, revise_document
from apps.ingest.core.items import Item
from apps.ingest.core.loadfiles.produced import Produced
from apps.matters.writes import Write

MAX_CUSTODIAN_LENGTH = 255


def merged(document: Document, so_far: Content | None, row: Content, produced: Produced) -> Content:
    """`so_far` is what earlier rows of the batch have made of the document."""
    old = so_far or content_of(document)
    names = ("name", "subject", "sender", "to", "cc", "bcc", "date", "bates_begin", "bates_end")
    content = replace(old, **{name: value for name in names if (value := getattr(row, name))})
    content.metadata = old.metadata | {name: value for name, value in row.metadata.items() if value.strip()}
    if produced.date_stands_in:
        content.date = old.date or row.date
    if row.text.strip():
        content.text, content.exception = row.text, ""
    if produced.native and produced.native.blob and produced.native.blob.sha256 != document.sha256:
        content.formatted = False
    return content


def foresee(document: Document, produced: Produced, parent: Document | None) -> None:
    if produced.parent and not _may_adopt(parent, document):
        fault = "was loaded after it" if parent else "is not in the matter"
        produced.warnings.append(f"Its parent {produced.parent} {fault}, so its family is unchanged.")


def apply(
    write: Write, document: Document, content: Content, item: Item, produced: Produced, parent: Document | None
) -> None:
    columns: dict[str, Any] = {}
    changed = _add_custodians(document, item)
    if produced.native and (blob := produced.native.blob) and blob.sha256 != document.sha256:
        # It is no longer the duplicate of what it was.
        columns |= {"sha256": blob.sha256, "md5": blob.md5, "size": blob.size, "fingerprint": None}
        if first := document.copies.order_by("pk").first():
            document.copies.filter(pk=first.pk).update(sha256=blob.sha256)
    if produced.pages:
        pages = [(page.key, page.blob.sha256, page.frame) for page in produced.pages]
        changed |= pages != list(document.pages.order_by("position").values_list("key", "sha256", "frame"))
        document.pages.all().delete()
    elif content.page_count != document.page_count:
        content.page_count = document.pages.count() or content.page_count
    if parent and _may_adopt(parent, document) and parent.pk != document.parent_id:
        columns |= _adopt(parent, document)
    if changed or columns or content != content_of(document):
        revise_document(write, document, content, why=f"overlaid by {item.source}", **columns)


def _may_adopt(parent: Document | None, document: Document) -> bool:
    """A parent is numbered before its attachments, which also rules out circles."""
    return parent is not None and parent.number < document.number


def _adopt(parent: Document, document: Document) -> dict[str, Any]:
    parent.refresh_from_db(fields=["head"])
    head, below = family_key(parent), [document.pk]
    while below := list(Document.objects.filter(parent__in=below).values_list("pk", flat=True)):
        Document.objects.filter(pk__in=below).update(head=head)
    # A family that has gained or lost a member is no longer the duplicate of one that has not.
    Document.objects.filter(Q(pk=head) | Q(pk=family_key(document))).update(fingerprint=None)
    return {"parent": parent.pk, "head": head}


def _add_custodians(document: Document, item: Item) -> bool:
    """As copies of the load that brought the document, so that they go if that is withdrawn."""
    named = [name[:MAX_CUSTODIAN_LENGTH] for name in (item.custodian, *item.further_custodians) if name]
    copies = list(document.copies.order_by("pk")) if named else []
    new = [name for name in named if name not in {copy.custodian for copy in copies}]
    if not (new and copies):
        return False
    first = copies[0]
    if not first.custodian:
        document.copies.filter(pk=first.pk).update(custodian=new.pop(0))
    add_copies([NewCopy(document.pk, name, first.source, "", None, first.job_id, first.position) for name in new])
    return True
