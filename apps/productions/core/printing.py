"""The two steps of a volume that run in child processes: making a document's pages, and stamping and writing them."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from apps.productions.core.imaging import pages
from apps.productions.core.imaging.imager import image
from apps.productions.core.imaging.pictures import page_files
from apps.productions.core.imaging.source import Source
from apps.productions.core.imaging.stamping import stamp
from apps.productions.core.imaging.typesetting import slip_sheet
from apps.productions.core.imaging.words import page_words, text_of
from apps.productions.core.loadfiles import filed
from apps.productions.core.redaction.copies import Order, render

BLANK = "Page intentionally left blank"


class Pages(NamedTuple):
    pdf: bytes
    page_count: int
    text: str
    warnings: Sequence[str] = ()
    workbook: bytes = b""


class Slip(NamedTuple):
    lines: tuple[str, ...]
    text: str = ""  # The document's own, if that goes out with it.


class Stamping(NamedTuple):
    pdf: bytes
    numbers: Sequence[str]
    legend: str
    root: Path
    place: int  # How many image files the volume has before these.
    as_pdf: bool
    colour: bool
    filler: str  # What a page says for which there is a number and no page, as among replacements.


class Written(NamedTuple):
    sha256: str
    path: str
    size: int


Item = Source | Slip | Order


def pages_of(item: Item) -> Pages:
    if isinstance(item, Order):
        copy = render(item)
        return Pages(copy.pdf, pages.page_count(copy.pdf), copy.text, (), copy.workbook or b"")
    if isinstance(item, Slip):
        return Pages(_slip(item.lines), 1, item.text if item.text.strip() else "\n".join(item.lines))
    imaged = image(item)
    # Extracted text holds the hidden content that the parties agreed to leave out.
    text = text_for(item) or "\f".join(text_of(page_words(imaged.pdf, page)) for page in range(imaged.page_count))
    return Pages(imaged.pdf, imaged.page_count, text, imaged.warnings)


def text_for(source: Source) -> str:
    if source.hidden and not source.hidden_content:
        return ""
    header = "".join(f"{label}: {value}\n" for label, value in source.header)
    return f"{header}\n{source.text}" if header else source.text


def write_images(order: Stamping) -> list[Written]:
    pdf = order.pdf
    if order.filler and (spare := len(order.numbers) - pages.page_count(pdf)):
        pdf = pages.joined([pdf, *[_slip((order.filler,))] * spare])
    pdf = stamp(pdf, order.numbers, order.legend)
    if order.as_pdf:
        return [write_file(order.root, filed("IMAGES", order.place, f"{order.numbers[0]}.pdf"), [pdf])]
    files = zip(order.numbers, page_files(pdf, colour=order.colour), strict=True)
    return [
        write_file(order.root, filed("IMAGES", place, f"{number}.{file.extension}"), [file.data])
        for place, (number, file) in enumerate(files, order.place)
    ]


def write_file(root: Path, path: str, blocks: Iterable[bytes]) -> Written:
    try:
        file = (root / path).open("wb")
    except FileNotFoundError:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        file = (root / path).open("wb")
    with file:
        digest = hashlib.sha256()
        for block in blocks:
            digest.update(block)
            file.write(block)
        return Written(digest.hexdigest(), path, file.tell())


@lru_cache(maxsize=16)
def _slip(lines: tuple[str, ...]) -> bytes:
    return slip_sheet(lines)
