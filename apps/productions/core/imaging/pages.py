"""Reading and joining the PDFs that imaging made. PDFium is not safe in threads, so a server calls these in a child."""

import io
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image

DPI = 300
MOST_PIXELS = 40_000_000


def opened(pdf: bytes) -> "closing[Any]":
    from pypdfium2 import PdfDocument

    return closing(PdfDocument(pdf))


def blank() -> "closing[Any]":
    from pypdfium2 import PdfDocument, raw

    raw.FPDF_SetSandBoxPolicy(raw.FPDF_POLICY_MACHINETIME_ACCESS, False)  # Or it writes down when it was made.
    return closing(PdfDocument.new())


def saved(document: Any) -> bytes:
    document.save(file := io.BytesIO())
    return file.getvalue()


def page_count(pdf: bytes) -> int:
    with opened(pdf) as document:
        return len(document)


def page_picture(pdf: bytes, index: int, dpi: float = DPI) -> "Image":
    """`index` counts from 0."""
    with opened(pdf) as document, closing(document[index]) as page:
        return drawn(page, dpi)


def drawn(page: Any, dpi: float = DPI) -> "Image":
    """As a reader sees it: turned, cropped, with its annotations and forms. A poster gets fewer dots an inch."""
    width, height = page.get_size()
    scale = min(dpi / 72, (MOST_PIXELS / max(width * height, 1)) ** 0.5, 30_000 / max(width, height, 1))
    # PDFium rounds sizes up, which would give a letter page 3,301 rows.
    picture = page.render(scale=scale * (1 - 1e-9), rev_byteorder=True).to_pil().convert("RGB")
    picture.info["dpi"] = (scale * 72, scale * 72)
    return picture


def joined(pdfs: Sequence[bytes]) -> bytes:
    if len(pdfs) == 1:
        return pdfs[0]
    with blank() as whole:
        for pdf in pdfs:
            with opened(pdf) as part:
                whole.import_pages(part)
        return saved(whole)
