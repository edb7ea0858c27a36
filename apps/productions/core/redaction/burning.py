"""Redacted pages. Each is drawn as pixels, painted over, and read again by OCR: no text of the original is used."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from typing import TYPE_CHECKING

from apps.productions.core.imaging.assembling import Sheet, pdf_of
from apps.productions.core.imaging.pages import drawn, opened, page_picture
from apps.productions.core.imaging.source import Unimageable, Word
from apps.productions.core.imaging.words import picture_words, text_of
from apps.productions.core.redaction.marks import Area, Mark

if TYPE_CHECKING:
    from PIL.Image import Image

SPARE_PIXELS = 2  # Beyond a box's edge, for the soft edges of letters.
LABEL_PADDING = 3
LEGIBLE = 0.6  # Of a label's full size, which is 9 points.


def burn(pdf: bytes, marks: Sequence[Mark]) -> tuple[bytes, list[str]]:
    """The new PDF, and each page's text."""
    by_page, texts = defaultdict[int, list[Mark]](list), list[str]()
    for mark in marks:
        by_page[mark.part].append(mark)

    def sheets() -> Iterator[Sheet]:
        with opened(pdf) as document:
            if not all(0 < part <= len(document) for part in by_page):
                raise Unimageable("A redaction is on a page that it does not have.")
            for index in range(len(document)):
                with closing(document[index]) as page:
                    sheet = _burnt(drawn(page), by_page.get(index + 1, []))
                texts.append(text_of(sheet.words))
                yield sheet

    return pdf_of(sheets()), texts


def pixels_of(box: Area, size: tuple[int, int]) -> tuple[int, int, int, int]:
    """Rounded outwards."""
    left, top = (max(math.floor(edge * side) - SPARE_PIXELS, 0) for edge, side in zip(box[:2], size, strict=True))
    right, bottom = (min(math.ceil(edge * side) + SPARE_PIXELS, side) for edge, side in zip(box[2:], size, strict=True))
    return left, top, right, bottom


def _burnt(picture: "Image", marks: Sequence[Mark]) -> Sheet:
    boxes = [pixels_of(mark.box, picture.size) for mark in marks]
    # White while it is read: tesseract takes a black bar, and the words beside it, for a picture.
    for box in boxes:
        picture.paste("white", box)
    words = picture_words(picture)
    for box, mark in zip(boxes, marks, strict=True):
        picture.paste("black", box)
        _label(picture, box, mark.reason)
    for mark in sorted(marks, key=lambda mark: mark.box[1::-1]):
        _insert(words, mark)
    return Sheet(picture, words, picture.info["dpi"][0])


def _label(picture: "Image", box: tuple[int, int, int, int], reason: str) -> None:
    """The longest wording that can be read in the box, down to the reason's initials."""
    width, height = box[2] - box[0], box[3] - box[1]
    upright = height < 2 * width or width > picture.width / 5
    along, across = (side - 2 * LABEL_PADDING for side in ((width, height) if upright else (height, width)))
    initials = "".join(word[0] for word in reason.replace("-", " ").upper().split())
    for wording in (f"Redacted: {reason}", reason, initials) if reason else ("Redacted",):
        label = _lettering(wording)
        if (scale := min(along / label.width, across / label.height, 1)) >= LEGIBLE:
            break
    if scale * min(label.size) >= 8:
        label = label.resize((int(label.width * scale), int(label.height * scale)))
        label = label if upright else label.rotate(90, expand=True)
        picture.paste("white", (box[0] + (width - label.width) // 2, box[1] + (height - label.height) // 2), label)


@lru_cache(maxsize=64)
def _lettering(wording: str) -> "Image":
    """As a mask. It is typeset because a matter's reasons may be in any script."""
    from PIL import ImageOps

    from apps.productions.core.imaging.typesetting import label

    mask = ImageOps.invert(page_picture(label(wording), 0).convert("L"))
    return mask.crop(mask.getbbox())


def _insert(words: list[Word], mark: Mark) -> None:
    """The text says where something was taken out, and why."""
    left, top, right, bottom = mark.box

    def beside(word: Word) -> bool:
        return top < (word.top + word.bottom) / 2 < bottom

    later = (place for place, word in enumerate(words) if (word.left > left if beside(word) else word.top > top))
    place = next(later, len(words))
    if place and beside(words[place - 1]):
        words[place - 1] = words[place - 1]._replace(after=" ")
    after = " " if place < len(words) and beside(words[place]) else "\n"
    wording = f"[Redacted: {mark.reason}]" if mark.reason else "[Redacted]"
    words.insert(place, Word(wording, left, top, right, min(bottom, top + 0.015), after))
