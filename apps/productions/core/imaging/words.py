"""The words on a page, and where each lies."""

import ctypes
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.ocr import tesseract
from apps.productions.core.imaging.pages import drawn, opened
from apps.productions.core.imaging.source import MissingProgram, Unimageable, Word

if TYPE_CHECKING:
    from PIL.Image import Image

Box = tuple[float, float, float, float]

NEEDS_TESSERACT = "It needs OCR, and tesseract or one of its languages is not installed."
_IDEOGRAPH = re.compile("[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")


class Letter(NamedTuple):
    text: str
    box: Box  # The height of its line, and the width that it takes up.
    ink: Box
    run: int  # Which of the page's objects draws it.


def page_words(pdf: bytes, index: int) -> list[Word]:
    """In reading order, of a PDF that imaging made. `index` counts from 0. A page with no text is read by OCR."""
    with opened(pdf) as document, closing(document[index]) as page:
        return [word for word, _ in words_from(letters_of(page))] or picture_words(drawn(page))


def text_of(words: Iterable[Word]) -> str:
    return "".join(word.text + word.after for word in words).strip()


def picture_words(picture: "Image") -> list[Word]:
    """By OCR, which also reads a page that lies sideways or upside down."""
    try:
        table = tesseract(picture, "-c", "tessedit_create_tsv=1")
    except Unreadable as error:
        if error.reason == Reason.MISSING_PROGRAM:
            raise MissingProgram(NEEDS_TESSERACT) from error
        raise Unimageable("OCR failed on one of its pages.") from error
    rows = [row for line in table.split("\n")[1:] if len(row := line.split("\t")) == 12 and row[11].strip()]
    words = []
    for row, following in zip(rows, [*rows[1:], []], strict=False):
        left, top, width, height = map(int, row[6:10])
        across, down = picture.size
        box = (left / across, top / down, (left + width) / across, (top + height) / down)
        words.append(Word(row[11].strip(), *box, " " if row[:5] == following[:5] else "\n"))
    return words


def letters_of(page: Any) -> list[Letter]:
    from pypdfium2 import raw

    shown, letters, line = _as_shown(page), [], raw.FS_RECTF()
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    with closing(page.get_textpage()) as text:
        for index in range(text.count_chars()):
            code = raw.FPDFText_GetUnicode(text, index)
            raw.FPDFText_GetLooseCharBox(text, index, line)
            raw.FPDFText_GetCharBox(text, index, left, right, bottom, top)
            run = ctypes.cast(raw.FPDFText_GetTextObject(text, index), ctypes.c_void_p).value or 0
            box = shown(line.left, line.top, line.right, line.bottom)
            ink = shown(left.value, top.value, right.value, bottom.value)
            # PDFium marks a hyphen at the end of a line, and gives a character beyond U+FFFF in two halves.
            character = "-" if code in (2, 0xFFFE) else chr(min(code, 0x10FFFF))
            letters.append(Letter(character, _around([box, ink]), ink, run))
    return letters


def words_from(letters: Sequence[Letter]) -> Iterator[tuple[Word, list[Letter]]]:
    """Each with its letters. An ideograph is a word, as no spaces say where a longer one ends."""
    groups: list[list[Letter]] = []
    gaps: list[str] = []
    for letter in letters:
        if letter.text.isspace():
            if gaps:
                gaps[-1] = "\n" if letter.text in "\r\n" or gaps[-1] == "\n" else " "
        elif unicodedata.category(letter.text) not in ("Cc", "Cf") or letter.text in "\u200c\u200d":
            last = groups[-1][-1] if groups else letter
            if not groups or gaps[-1] or _IDEOGRAPH.search(last.text + letter.text) or _apart(last.box, letter.box):
                groups.append([])
                gaps.append("")
            groups[-1].append(letter)
    for group, following, gap in zip(groups, [*groups[1:], []], gaps, strict=False):
        if gap == "\n" and following and _follows(group[-1].box, following[0].box):
            gap = " "  # PDFium also starts a new line at some changes of font.
        text = "".join(letter.text for letter in group).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        box = [min(max(edge, 0), 1) for edge in _around([letter.box for letter in group])]
        yield Word(text, box[0], box[1], box[2], box[3], gap), group


def _follows(one: Box, other: Box) -> bool:
    height = one[3] - one[1]
    return one[2] - one[0] < height and one[1] < (other[1] + other[3]) / 2 < one[3] and 0 < other[0] - one[2] < height


def _apart(one: Box, other: Box) -> bool:
    """As the halves of a word that is broken over two lines are."""
    gap = max(one[0] - other[2], other[0] - one[2], one[1] - other[3], other[1] - one[3])
    return gap > 2 * max(one[2] - one[0], one[3] - one[1], 0.005)


def _around(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _as_shown(page: Any) -> Callable[[float, float, float, float], Box]:
    """From a box in the page's own coordinates to fractions of it as it is turned and cropped."""
    (west, south, east, north), turn = page.get_bbox(), page.get_rotation()
    width, height = max(east - west, 1e-6), max(north - south, 1e-6)

    def shown(left: float, top: float, right: float, bottom: float) -> Box:
        left, right = sorted(((left - west) / width, (right - west) / width))
        top, bottom = sorted(((north - top) / height, (north - bottom) / height))
        for _ in range(turn // 90):
            left, top, right, bottom = 1 - bottom, left, 1 - top, right
        return left, top, right, bottom

    return shown
