"""The viewer's frame that shows a message or a web page with its formatting."""

from csp.constants import NONE, SELF, UNSAFE_INLINE
from csp.decorators import csp
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString
from django.views.decorators.clickjacking import xframe_options_sameorigin

from apps.documents.natives import open_native
from apps.documents.viewing import access_document
from apps.ingest.core.blobs import Blob
from apps.ingest.core.cleaning import cleaned
from apps.ingest.core.readers.formatted import html_body
from apps.matters.access import Access, matter_page
from apps.matters.readings import record_view

MOST_BYTES = 50 << 20
# The browser's own guard, in case anything gets past the cleaning.
POLICY = {
    "default-src": [NONE],
    "img-src": ["data:"],
    "style-src": [UNSAFE_INLINE],
    "sandbox": ["allow-same-origin"],
    "frame-ancestors": [SELF],
}


@csp(POLICY)
@xframe_options_sameorigin
@matter_page()
def formatted(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    document = access_document(access, number=number)
    native = open_native(document) if document.formatted else None
    if native is None:
        raise Http404
    with native:
        record_view(access, document, "formatted")
        markup = html_body(Blob.of(native.read())) if (document.size or 0) <= MOST_BYTES else ""
    return render(request, "ingest/formatted.html", {"body": SafeString(cleaned(markup))})
