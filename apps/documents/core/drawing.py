"""Drawing a page of a PDF or of an image file. Its callers keep it out of the processes that serve people.

Run as a program, it reads the file from standard input and writes one page, fit for a screen, to standard output.
"""

import io
import resource
import sys
import warnings
from typing import Any, BinaryIO

from PIL import Image, ImageOps

# Not all that Pillow reads: for some formats it would run other programs.
IMAGE_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP", "JPEG2000")
MOST_PIXELS = 40_000_000
SCREEN_WIDTH = 1500
MEMORY_BYTES = 2 << 30


def open_image(file: BinaryIO) -> Image.Image:
    # Pillow warns of large scans, and refuses only at twice that size.
    with warnings.catch_warnings(action="ignore"):
        return Image.open(file, formats=IMAGE_FORMATS)


def page_count(image: Image.Image) -> int:
    """The frames of other formats are an animation or a camera's previews."""
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def image_page(image: Image.Image, frame: int) -> Image.Image:
    """Upright, on white and with square pixels, which a fax does not have."""
    image.seek(frame)
    across, down = (float(dots) for dots in image.info.get("dpi", (1, 1)))
    page = ImageOps.exif_transpose(image)
    if page.mode.startswith("I;16"):
        page = page.convert("I").point(lambda value: value / 256)
    if page.has_transparency_data:
        page = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page.convert("RGBA"))
    page = page.convert("L" if page.mode in ("1", "L", "I", "F") else "RGB")
    if down > 0 and 1.5 < across / down < 2.5:
        page = page.resize((page.width, round(page.height * across / down)))
    return page


def pdf_page(page: Any, scale: float, *, grey: bool = False) -> Image.Image:
    """`scale` is in pixels a point, and is lowered for a page the size of a poster."""
    width, height = page.get_size()
    return page.render(scale=min(scale, (MOST_PIXELS / max(width * height, 1)) ** 0.5), grayscale=grey).to_pil()


def screen_page(file: BinaryIO, frame: int) -> bytes:
    is_pdf = b"%PDF-" in file.read(1024)
    file.seek(0)
    if is_pdf:
        from pypdfium2 import PdfDocument

        pdf = PdfDocument(file)
        pdf.init_forms()
        page = pdf_page(pdf[frame], SCREEN_WIDTH / max(pdf[frame].get_width(), 1))
    else:
        page = image_page(open_image(file), frame)
        page.thumbnail((SCREEN_WIDTH, 20 * SCREEN_WIDTH))
    drawn = io.BytesIO()
    page.save(drawn, "JPEG", quality=88)
    return drawn.getvalue()


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    source = sys.stdin.buffer
    sys.stdout.buffer.write(screen_page(source if source.seekable() else io.BytesIO(source.read()), int(sys.argv[1])))
