"""Bates numbers and legends. The page is shrunk a little to make a margin for them, so they cover nothing."""

import ctypes
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache
from typing import Any

from apps.productions.core.imaging import pages, typesetting
from apps.productions.core.imaging.pool import still_working

# In points on a letter page, and in proportion on any other.
MARGIN, INSET, BASELINE, SIZE, GAP = 34, 30, 17, 10, 18
LETTER = 612
PART_PAGES = 20  # To save a changed page PDFium goes through its whole document, so a long one is stamped in parts.


def stamp(pdf: bytes, numbers: Sequence[str], legend: str = "") -> bytes:
    """Of a PDF that imaging made. Each page has one of `numbers` at the bottom right, and the legend at the left."""
    with pages.opened(pdf) as original:
        if len(numbers) != len(original):
            raise ValueError(f"{len(numbers)} Bates numbers were given for {len(original)} pages.")
        starts, legend = range(0, len(numbers), PART_PAGES), " ".join(legend.split())
        return pages.joined([_part(original, start, numbers[start : start + PART_PAGES], legend) for start in starts])


def _part(original: Any, start: int, numbers: Sequence[str], legend: str) -> bytes:
    with pages.blank() as document:
        document.import_pages(original, list(range(start, start + len(numbers))))
        for index, number in enumerate(numbers):
            with closing(document[index]) as page:
                _stamp_page(document, page, number, legend)
        still_working()
        return pages.saved(document)


def _stamp_page(document: Any, page: Any, number: str, legend: str) -> None:
    from pypdfium2 import PdfMatrix, raw

    width, height = page.get_size()
    unit = min(width, height, 2 * LETTER) / LETTER
    scale = 1 - MARGIN * unit / height
    shrinking = PdfMatrix().scale(scale, scale).translate(width * (1 - scale) / 2, MARGIN * unit)
    raw.FPDFPage_TransFormWithClip(page, shrinking.to_raw(), raw.FS_RECTF(0, height, width, MARGIN * unit))
    room = width / unit - 2 * INSET
    for words, is_number in ((number, True), (legend, False)):
        if words:
            page.insert_obj(mark := _mark(document, words))
            length = mark.get_bounds()[2]
            fit = min(1, (room / 2 if is_number else room) / max(length, 1))
            start = width / unit - INSET - length * fit if is_number else INSET
            mark.transform(PdfMatrix().scale(fit, fit).translate(start, BASELINE).scale(unit, unit))
            room -= length * fit + GAP
    page.gen_content()


def _mark(document: Any, words: str) -> Any:
    """Starting at the origin. Plain words are in a font that every reader has, which saves embedding one."""
    from pypdfium2 import PdfMatrix, PdfObject, raw

    if words.isascii() and words.isprintable():
        text = raw.FPDFPageObj_NewTextObj(document, b"Helvetica-Bold", SIZE)
        letters = ctypes.create_string_buffer(f"{words}\0".encode("utf-16-le"))
        raw.FPDFText_SetText(text, ctypes.cast(letters, raw.FPDF_WIDESTRING))
        return PdfObject(text, pdf=document)
    with pages.opened(_label(words)) as label:
        mark = label.page_as_xobject(0, document).as_pageobject()
    mark.transform(PdfMatrix().translate(0, -3))
    return mark


@lru_cache(maxsize=16)
def _label(words: str) -> bytes:
    return typesetting.label(words)
