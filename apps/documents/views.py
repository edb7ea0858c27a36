from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from apps.documents import viewing
from apps.documents.downloads import download_native
from apps.documents.models import Document
from apps.documents.pages import page_image
from apps.matters.access import Access, matter_page
from apps.matters.pages import page_of
from apps.matters.readings import record_view


@matter_page()
def document(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    shown = viewing.access_document(access, number=number)
    viewer = viewing.standing_marks(access.matter)(viewing.render_viewer(access, viewing.open_documents([shown])[0]))
    return render(request, "documents/document.html", {**page_context(request, access, shown), "viewer": viewer})


def page_context(request: HttpRequest, access: Access, shown: Document) -> dict[str, Any]:
    """All that a document's page needs but its viewer. The view is recorded in the audit log."""
    record_view(access, shown)
    return {
        "document": shown,
        "metadata": shown.metadata.items(),
        "copies": page_of(request, shown.copies.order_by("pk")),
        "panels": viewing.render_panels(request, access, shown),
    }


@matter_page()
def text(request: HttpRequest, access: Access, number: int, offset: int) -> HttpResponse:
    (opened,) = viewing.open_documents([viewing.access_document(access, number=number)], offset)
    record_view(access, opened.document, "text")
    html = render_to_string("documents/text.html", {"document": opened.document, "part": opened.part})
    return HttpResponse(viewing.standing_marks(access.matter)(html))


@matter_page()
def native(request: HttpRequest, access: Access, number: int) -> FileResponse:
    return download_native(access, viewing.access_document(access, number=number))


@matter_page()
def pages(request: HttpRequest, access: Access, number: int, first: int) -> HttpResponse:
    shown = viewing.access_document(access, number=number)
    return render(request, "documents/pages.html", {"document": shown, "pages": viewing.page_numbers(shown, first)})


@matter_page()
def page(request: HttpRequest, access: Access, number: int, page: int) -> HttpResponse:
    return page_image(access, viewing.access_document(access, number=number), page)
