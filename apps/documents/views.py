from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from apps.documents import viewing
from apps.documents.downloads import download_native
from apps.documents.pages import page_image
from apps.matters.access import Access, matter_page
from apps.matters.pages import page_of


@matter_page()
def documents(request: HttpRequest, access: Access) -> HttpResponse:
    if wanted := request.GET.get("id", "").replace("\0", "").strip():
        try:
            return redirect(viewing.access_document(access, identifier=wanted))
        except Http404:
            messages.error(request, f"No document has the id {wanted!r}.")
    page = page_of(request, viewing.numbers_for_review(access.matter))
    context = {"page": page, "documents": viewing.documents_numbered(access.matter, list(page))}
    return render(request, "documents/documents.html", context)


@matter_page()
def document(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    shown = viewing.access_document(access, number=number)
    context = {
        "document": shown,
        "viewer": viewing.render_viewer(access, viewing.open_documents([shown])[0]),
        "metadata": shown.metadata.items(),
        "copies": page_of(request, shown.copies.order_by("pk")),
        "panels": viewing.render_panels(request, access, shown),
    }
    return render(request, "documents/document.html", context)


@matter_page()
def text(request: HttpRequest, access: Access, number: int, offset: int) -> HttpResponse:
    (opened,) = viewing.open_documents([viewing.access_document(access, number=number)], offset)
    return render(request, "documents/text.html", {"document": opened.document, "part": opened.part})


@matter_page()
def native(request: HttpRequest, access: Access, number: int) -> FileResponse:
    return download_native(access, viewing.access_document(access, number=number))


@matter_page()
def pages(request: HttpRequest, access: Access, number: int, first: int) -> HttpResponse:
    shown = viewing.access_document(access, number=number)
    return render(request, "documents/pages.html", {"document": shown, "pages": viewing.page_numbers(shown, first)})


@matter_page()
def page(request: HttpRequest, access: Access, number: int, page: int) -> HttpResponse:
    return page_image(viewing.access_document(access, number=number), page)
