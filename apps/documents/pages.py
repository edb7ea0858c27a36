"""A document's pages as pictures. A file is hostile input, so each page is drawn by a process of its own."""

import io
import logging
import subprocess
import sys
from pathlib import Path
from typing import Any, BinaryIO

from django.http import Http404, HttpResponse

from apps.documents.models import Document
from apps.documents.natives import open_here
from apps.matters.access import Access
from apps.matters.errors import Unavailable
from apps.matters.outages import as_unavailable
from apps.matters.readings import record_view

logger = logging.getLogger(__name__)

DRAWING = Path(__file__).parent / "core" / "drawing.py"
SECONDS = 30


def page_image(access: Access, document: Document, page: int) -> HttpResponse:
    """`page` counts from 1."""
    if not 0 < page <= document.page_count:
        raise Http404
    record_view(access, document, "pages")
    stored = document.pages.filter(position=page - 1).values_list("sha256", "frame").first()
    sha256, frame = stored or (document.sha256, page - 1)
    try:
        file = open_here(document.matter, sha256)
    except Unavailable as error:  # As a refusal, each picture would be sent on to the matter's home page.
        return as_unavailable(HttpResponse(str(error), content_type="text/plain"))
    with file:
        return drawn_page(file, frame, f"Page {page} of document {document.pk}")


def drawn_page(file: BinaryIO, frame: int, name: str) -> HttpResponse:
    """Of a PDF or an image file. `name` is for the server's log."""
    source: dict[str, Any] = {"input": file.getvalue()} if isinstance(file, io.BytesIO) else {"stdin": file}
    try:
        command = [sys.executable, "-P", str(DRAWING), str(frame)]
        drawn = subprocess.run(command, capture_output=True, timeout=SECONDS, check=True, **source)
    except subprocess.SubprocessError as error:
        logger.warning("%s cannot be drawn: %s", name, error)
        return HttpResponse("This page cannot be drawn.", status=422, content_type="text/plain")
    return HttpResponse(drawn.stdout, content_type="image/jpeg")
