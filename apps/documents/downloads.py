from typing import IO

from django.http import FileResponse, Http404

from apps.documents.models import Document
from apps.documents.natives import open_native
from apps.matters.access import Access, require
from apps.matters.attachments import file_name
from apps.matters.readings import record


def download_native(access: Access, document: Document) -> FileResponse:
    require(access.may_download)
    native = open_native(document)
    if native is None:
        raise Http404
    record(access.matter, access.user, "document.downloaded", document=document.identifier)
    return native_response(native, document.name or document.identifier)


def native_response(native: IO[bytes], name: str) -> FileResponse:
    # Never the file's own type: a browser would run an HTML or SVG native as one of our pages.
    return FileResponse(native, as_attachment=True, filename=file_name(name), content_type="application/octet-stream")
