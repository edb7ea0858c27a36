"""What the screen needs of a page or a workbook. These parse files, so they are called in imaging's `Pool`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from apps.productions.core.imaging.pages import drawn
from apps.productions.core.imaging.source import Stored, Word
from apps.productions.core.imaging.words import letters_of, picture_words, words_from
from apps.productions.core.redaction.burning import pixels_of
from apps.productions.core.redaction.marks import Layout
from apps.productions.core.redaction.workbooks import layout_of_sheets, read_sheets

if TYPE_CHECKING:
    from PIL.Image import Image

SCREEN_DPI = 150
FEW_PIXELS = 300  # Less ink than a short word has.


class Survey(NamedTuple):
    size: tuple[float, float]
    words: list[Word]
    is_typeset: bool
    rule: float | None  # How far down it the line under a typeset header is.


def survey_page(pdf: Path, folder: Path, part: int) -> Survey:
    """It also leaves the page's picture in the folder."""
    from pypdfium2 import PdfDocument, raw

    with closing(PdfDocument(pdf)) as document, closing(document[part - 1]) as page:
        _save_picture(page, folder, part)
        (width, height), words = page.get_size(), [word for word, _ in words_from(letters_of(page))]
        shapes = [(each.type, each.get_bounds()) for each in page.get_objects()]
        wide = [(kind, bounds[1]) for kind, bounds in shapes if bounds[2] - bounds[0] > width / 2]
        is_typeset = not any(kind == raw.FPDF_PAGEOBJ_IMAGE for kind, _ in wide)
        rule = next((1 - bottom / height for kind, bottom in wide if kind == raw.FPDF_PAGEOBJ_PATH), None)
        return Survey(
            (width, height), words if is_typeset else words + _other_words(drawn(page), words), is_typeset, rule
        )


def draw_page(pdf: Path, folder: Path, part: int) -> None:
    from pypdfium2 import PdfDocument

    with closing(PdfDocument(pdf)) as document, closing(document[part - 1]) as page:
        _save_picture(page, folder, part)


def survey_workbook(workbook: Stored) -> Layout | None:
    sheets = read_sheets(workbook if isinstance(workbook, bytes) else workbook.read_bytes())
    return layout_of_sheets(sheets) if sheets else None


def picture_path(folder: Path, part: int) -> Path:
    return folder / f"{part}.jpg"


def _save_picture(page: Any, folder: Path, part: int) -> None:
    drawn(page, SCREEN_DPI).save(picture_path(folder, part), quality=85)


def _other_words(picture: "Image", known: list[Word]) -> list[Word]:
    """Those in a picture among the text. The redacted copy is read by OCR, which would find them too."""
    for word in known:
        picture.paste("white", pixels_of(word[1:5], picture.size))
    if sum(picture.convert("L").histogram()[:200]) < FEW_PIXELS:
        return []
    return [word for word in picture_words(picture) if sum(map(str.isalnum, word.text)) > 1]
