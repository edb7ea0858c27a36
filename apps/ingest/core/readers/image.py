"""Scans, faxes, screenshots and photographs."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from apps.documents.core.content import Content
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.ocr import recognise
from apps.ingest.core.readers.reading import Reading

if TYPE_CHECKING:
    from PIL.Image import Image

# tesseract misses letters as small as a screen's, so a picture smaller than this is read at twice its size.
SMALL_PIXELS = 2_200_000
LONGEST_SIDE = 12_000

_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II[*+]\0|MM\0[*+]|RIFF....WEBP|BM.{12}[\x0c(48l|]\0\0\0|\0\0\0\x0cjP  ", re.DOTALL
)


def is_image(blob: Blob) -> bool:
    return bool(_SIGNATURE.match(blob.head()))


def read_image(blob: Blob, aids: Aids) -> Reading:
    from PIL import UnidentifiedImageError
    from PIL.Image import DecompressionBombError

    from apps.documents.core import drawing

    with blob.open() as file:
        try:
            image = drawing.open_image(file)
        except DecompressionBombError as error:
            raise Unreadable(Reason.OVER_A_LIMIT, "the image has too many pixels") from error
        except UnidentifiedImageError as error:
            raise Unreadable(Reason.CORRUPT, "the image is damaged") from error
        content, pages = Content("image", page_count=drawing.page_count(image)), []
        _describe(content, image)
        try:
            for frame in range(content.page_count):
                pages.append(recognise(_legible(drawing.image_page(image, frame))))
                aids.still_working()
            if not any(pages):
                raise Unreadable(Reason.NO_TEXT, "OCR found no words in the image")
        except Unreadable as error:
            content.exception = str(error)
        except OSError as error:
            content.exception = str(Unreadable(Reason.CORRUPT, f"page {len(pages) + 1} is damaged ({error})"))
    content.text = "\n\f".join(pages) if any(pages) else ""
    return Reading(content)


def _legible(page: "Image") -> "Image":
    if page.width * page.height < SMALL_PIXELS:
        page = page.resize((page.width * 2, page.height * 2))
    page.thumbnail((LONGEST_SIDE, 2 * LONGEST_SIDE))
    return page


def _describe(content: Content, image: "Image") -> None:
    from PIL.ExifTags import IFD, Base

    exif = image.getexif()
    tags = {**exif, **exif.get_ifd(IFD.Exif)}

    def tag(name: int) -> str:
        return value.strip(" \0") if isinstance(value := tags.get(name), str) else ""

    content.sender = tag(Base.Artist)
    taken = tag(Base.DateTimeOriginal) or tag(Base.DateTime)
    # Most cameras record no zone. Such a time is kept as written, and is not passed off as UTC.
    with suppress(ValueError, OverflowError):
        content.date = datetime.strptime(taken + tag(Base.OffsetTimeOriginal), "%Y:%m:%d %H:%M:%S%z").astimezone(UTC)
    facts = {"Taken": taken, "Camera": tag(Base.Model), "Pixels": f"{image.width} × {image.height}"}
    content.metadata = {name: value for name, value in facts.items() if value}
