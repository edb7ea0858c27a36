"""What `verify` asks of the page images that load files brought. Their bytes are checked as any native's are."""

from collections.abc import Iterator

from django.db.models import Count, Exists, Max, OuterRef

from apps.documents.models import Document, Native, Page, document_key
from apps.matters.models import Matter


def page_faults(matter: Matter) -> Iterator[str]:
    pages = Page.objects.filter(document__gte=document_key(matter.pk, 0), document__lt=document_key(matter.pk + 1, 0))
    lacking = pages.exclude(Exists(Native.objects.filter(matter=matter, sha256=OuterRef("sha256"))))
    for identifier, key in lacking.order_by("pk").values_list("document__identifier", "key").iterator():
        yield f"Document {identifier} has no stored image for page {key}."
    pages = pages.exclude(document__state=Document.State.WITHDRAWN)  # A sequestered document's wait to be restored.
    counted = pages.values_list("document__identifier", "document__page_count").annotate(Count("pk"), Max("position"))
    for identifier, expected, count, last in counted.iterator():
        if not expected == count == last + 1:
            yield f"Document {identifier} should have {expected:,} page images in a row, and has {count:,}."
    for identifier in (
        Document.objects.of(matter)
        .filter(page_count__gt=0, size=None, pages=None)
        .values_list("identifier", flat=True)
        .iterator()
    ):
        yield f"Document {identifier} has lost all of its page images."
