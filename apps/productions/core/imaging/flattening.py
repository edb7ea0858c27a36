"""PDFs and pictures from outside, drawn anew. Only pixels and the words that show in them are carried over.

So no embedded file, script, metadata, earlier revision, hidden layer or object off the page can come along.
"""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO

from apps.productions.core.imaging.assembling import Sheet
from apps.productions.core.imaging.pages import DPI, drawn
from apps.productions.core.imaging.source import Stored, Unimageable, Word, check_length
from apps.productions.core.imaging.words import Box, Letter, letters_of, picture_words, words_from

if TYPE_CHECKING:
    from PIL.Image import Image

TRIAL_DPI = 110
SCREEN_DPI = 96
LETTER_INCHES = (8.5, 11)
PAPER_INCHES = (5, 17.5)  # A picture that says it is of such a size is a scanned page, and keeps it.
FAINTEST = 12
# A scan often has a little real text on top, such as a Bates stamp.
STAMP_LETTERS, SCAN_SHARE = 400, 0.3

_UNMAPPED = re.compile(r"[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def open_stored(stored: Stored) -> BinaryIO:
    return io.BytesIO(stored) if isinstance(stored, bytes) else stored.open("rb")


def pdf_sheets(
    stored: Stored,
    notes: list[str] | None = None,
    *,
    comments: bool = True,
    only: int | None = None,
    ours: bool = False,
) -> Iterator[Sheet]:
    """Comments and form values are added to `notes`. Where words overlap in one of `ours`, none is hidden."""
    from pypdfium2 import raw

    from apps.ingest.core.readers.pdf.extras import Extras

    unwanted = {raw.FPDF_ANNOT_FILEATTACHMENT, raw.FPDF_ANNOT_POPUP, *(() if comments else [raw.FPDF_ANNOT_TEXT])}
    with _foreign(stored) as document:
        check_length(len(document) if only is None else 1)
        extras = Extras(document)
        for index in range(len(document)) if only is None else [only]:
            with closing(document[index]) as page:
                _remove_annotations(page, unwanted)
                if notes is not None and comments and (said := extras.of_page(page)):
                    notes.append(f"[Page {index + 1}]\n{said}")
                picture = drawn(page)
                words = _shown_words(page, ours)
            yield Sheet(picture, picture_words(picture) if words is None else words)
        if notes is not None:
            notes += extras.form_data()


def picture_sheets(stored: Stored, only: int | None = None) -> Iterator[Sheet]:
    from PIL.Image import DecompressionBombError

    from apps.documents.core import drawing

    with open_stored(stored) as file:
        try:
            image = drawing.open_image(file)
            check_length(count := drawing.page_count(image) if only is None else 1)
            for frame in range(count) if only is None else [only]:
                page, dpi = _on_paper(drawing.image_page(image, frame), float(image.info.get("dpi", (0, 0))[0]))
                # tesseract misses letters as small as a screen's.
                legible = page.resize((page.width * 2, page.height * 2)) if dpi < DPI / 2 else page
                yield Sheet(page, picture_words(legible), dpi)
        except DecompressionBombError as error:
            raise Unimageable("The picture has too many pixels.") from error
        except (OSError, EOFError, ValueError, SyntaxError, TypeError) as error:
            if getattr(error, "errno", None):  # The machine's fault, not the file's.
                raise
            raise Unimageable("The picture is damaged or cut short.") from error


@contextmanager
def _foreign(stored: Stored) -> Iterator[Any]:
    from pypdfium2 import PdfDocument, PdfiumError, raw

    try:
        with closing(PdfDocument(stored)) as document:
            yield document
    except PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unimageable("The PDF is encrypted." if locked else "The PDF is damaged or cut short.") from error


def _remove_annotations(page: Any, kinds: set[int]) -> None:
    from pypdfium2 import raw

    for index in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            raw.FPDFPage_CloseAnnot(annotation)
            if kind in kinds:
                raw.FPDFPage_RemoveAnnot(page, index)


def _shown_words(page: Any, ours: bool) -> list[Word] | None:
    """Its own words, less those that leave no mark when it is drawn. None if only OCR can tell what it shows."""
    import numpy as np
    from pypdfium2 import raw

    letters = letters_of(page)
    objects = list(page.get_objects(max_depth=64))
    with_text = np.asarray(drawn(page, TRIAL_DPI), np.int16)
    for each in objects:
        if each.type == raw.FPDF_PAGEOBJ_TEXT:
            raw.FPDFPageObj_SetIsActive(each, False)
    marks = np.abs(with_text - np.asarray(drawn(page, TRIAL_DPI))).max(axis=2) >= FAINTEST

    def shows(letter: Letter) -> bool:
        inside = all(0 <= middle <= 1 for middle in _middle(letter.ink))
        return inside and bool(marks[_pixels(letter.ink, marks.shape)].any())

    shown: list[Word] = []
    inked: list[Letter] = []
    for word, own in words_from(letters):
        telling = [letter for letter in own if letter.text.isalnum()] or own
        if all(map(shows, telling)):
            shown.append(word)
            inked += [letter for letter in own if letter.text.isalnum()]
        elif shown and word.after and shown[-1].after != "\n":
            shown[-1] = shown[-1]._replace(after=word.after)
    text = "".join(word.text for word in shown)
    pictures = (each.get_bounds() for each in objects if each.type == raw.FPDF_PAGEOBJ_IMAGE)
    pictured = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    is_scan = len(text) < STAMP_LETTERS and pictured > SCAN_SHARE * page.get_width() * page.get_height()
    if not shown or is_scan or len(_UNMAPPED.findall(text)) > len(text) / 4:
        return None
    return None if not ours and _overlap(inked, marks.shape) else shown


def _overlap(letters: Sequence[Letter], shape: tuple[int, ...]) -> bool:
    """Where two objects write in one place, the marks of one would vouch for the other, which may be covered."""
    import numpy as np

    runs = np.zeros(shape, np.int64)
    for order in (letters, letters[::-1]):
        runs.fill(0)
        for letter in order:
            runs[_pixels(letter.ink, shape)] = letter.run
        for letter in order:
            own = runs[_pixels(letter.ink, shape)]
            if own.size > 12 and np.count_nonzero(own != letter.run) > 0.6 * own.size:
                return True
    return False


def _middle(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _pixels(box: Box, shape: tuple[int, ...]) -> tuple[slice, slice]:
    left, top, right, bottom = (max(int(edge * size), 0) for edge, size in zip(box, shape[::-1] * 2, strict=True))
    return slice(top, bottom + 1), slice(left, right + 1)


def _on_paper(picture: "Image", dpi: float) -> tuple["Image", float]:
    """A scan keeps its size. Any other picture goes on a letter page, at most as large as on a screen."""
    from PIL import Image

    least, most = PAPER_INCHES
    if not (dpi >= 100 and all(least <= side / dpi <= most for side in picture.size)):
        inches = LETTER_INCHES[:: -1 if picture.width > max(picture.height, 7.5 * SCREEN_DPI) else 1]
        dpi = max(SCREEN_DPI, *(side / (room - 1) for side, room in zip(picture.size, inches, strict=True)))
        if dpi > DPI:
            picture, dpi = _resized(picture, DPI / dpi), DPI
        paper = Image.new(picture.mode, (round(inches[0] * dpi), round(inches[1] * dpi)), "white")
        paper.paste(picture, ((paper.width - picture.width) // 2, round(dpi / 2)))
        return paper, dpi
    return (_resized(picture, DPI / dpi), DPI) if dpi > DPI + 1 else (picture, dpi)


def _resized(picture: "Image", scale: float) -> "Image":
    return picture.resize((max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)))
