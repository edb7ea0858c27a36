"""Pages as picture files: black and white as Group 4 TIFF, and as JPEG where that would lose something."""

import io
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from apps.productions.core.imaging.pages import DPI, drawn, opened
from apps.productions.core.imaging.pool import still_working

if TYPE_CHECKING:
    from PIL.Image import Image

JPEG_QUALITY = 80
BLACK_BELOW = 150
BLOCK = 6  # Tones are judged in squares of this many pixels, in which the soft edges of letters even out.
FEW_BLOCKS = 12  # Less than one letter.
COLOUR_SPREAD = 40


class PageFile(NamedTuple):
    data: bytes
    extension: str  # "tif" or "jpg"


def page_files(pdf: bytes, *, colour: bool = True) -> Iterator[PageFile]:
    """Each page at 300 dpi. Without `colour` all are TIFF, with shades as patterns of dots."""
    with opened(pdf) as document:
        for index in range(len(document)):
            with closing(document[index]) as page:
                picture = simplest(drawn(page))
            if picture.mode == "1" or not colour:
                yield PageFile(group4(picture.convert("1")), "tif")
            else:
                yield PageFile(jpeg(picture), "jpg")
            still_working()


def simplest(picture: "Image") -> "Image":
    """In black and white if that loses nothing, such as pale writing; or else in grey; or else in colour."""
    from PIL import ImageChops, ImageFilter

    if picture.mode == "1":
        return picture
    if picture.mode != "L":
        picture = picture if picture.mode == "RGB" else picture.convert("RGB")
        red, green, blue = picture.reduce(BLOCK).split()
        spread = ImageChops.lighter(ImageChops.difference(red, green), ImageChops.difference(green, blue))
        if sum(spread.histogram()[COLOUR_SPREAD:]) > FEW_BLOCKS:
            return picture
    grey = picture.convert("L")
    stark = grey.point([0] * BLACK_BELOW + [255] * (256 - BLACK_BELOW))
    shades, kept = grey.reduce(BLOCK), stark.reduce(BLOCK)
    flat = kept.point([255] + [0] * 254 + [255]).filter(ImageFilter.MinFilter(3))  # Away from any edge.
    lost = sum(ImageChops.difference(shades, kept).histogram(flat)[24:])
    return grey if lost > FEW_BLOCKS else stark.convert("1", dither=0)  # type: ignore[arg-type]


def group4(picture: "Image") -> bytes:
    """In one strip, with 0 for white, which is all that some viewers read."""
    from PIL import Image, ImageChops

    bare = Image.frombytes("1", picture.size, ImageChops.invert(picture).tobytes())
    bare.save(file := io.BytesIO(), "TIFF", compression="group4", dpi=(DPI, DPI), strip_size=1 << 30)
    # Pillow's own way to that meaning of 0 inverts pixel by pixel, in Python. The tag is turned here instead.
    data = file.getvalue()
    before, tag, after = data.rpartition(b"\x06\x01\x03\x00\x01\x00\x00\x00\x01\x00")
    return before + tag[:-2] + b"\0\0" + after


def jpeg(picture: "Image") -> bytes:
    """Of its pixels alone: Pillow would pass on the comment of the file that it came from."""
    picture.save(file := io.BytesIO(), "JPEG", quality=JPEG_QUALITY, dpi=(DPI, DPI), comment=b"")
    return file.getvalue()
