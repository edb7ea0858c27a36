"""Opticon (OPT) and IPRO (LFP) files, which list each document's page images."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from apps.ingest.core.tables import Row, encoding_problem, lines_of, sample_of

# A path may hold commas, so the fields are told apart by what follows its extension.
_OPT = re.compile(r"([^,]+),[^,]*,(.+?\.\w+) *(?:, *([YN]?) *(?:,[^,]*(?:,[^,]*(?:, *(\d{0,9})[ ,]*)?)?)?)?", re.I)
_OPT_BREAK = re.compile(r", *Y *(,|$)", re.I)
_LFP_IMAGE = re.compile(r"IM,([^,]+), *([A-Z]?) *, *(\d{0,9}) *,@?[^;]*;([^;]*);([^;]+?)(?:;.*)?", re.I)
_LFP_NATIVE = re.compile(r"OF,([^,]+),@?[^;]*;([^;]*);([^;]+?)(?:,\d*)?", re.I)
_LFP_TEXT = re.compile(r"FT,[^,]+,(?:\d+,\d+,)?(.*)", re.I)
_LFP_BREAK = re.compile(r"IM,[^,]*, *[A-Z] *,", re.I)
_LFP_OTHER = re.compile(r"(?!IM|OF|FT)[A-Z]{2},|##", re.I)
_WORD_PLACE = re.compile(r"(\|\d+){4}\^")


class ImageLine(NamedTuple):
    line: int
    key: str
    path: str
    frame: int | None = None  # From 0. None is every page that the file has.


@dataclass
class Listed:
    """One document."""

    line: int
    key: str
    images: list[ImageLine] = field(default_factory=list)
    count: int = 0  # The pages that it is said to have; 0 if that is not said.
    parent: str = ""
    native: str = ""
    text: list[str] = field(default_factory=list)


def read_opt(stream: BinaryIO) -> Iterator[Listed | Row]:
    """Documents, and a `Row` with its problem for each bad line."""
    document, skipping = None, False
    for number, line in _lines(stream):
        if '"' in line:
            with suppress(csv.Error):
                line = ",".join(next(csv.reader([line.replace("\0", " ")], skipinitialspace=True)))
        match = _OPT.fullmatch(line)
        starts = (match[3] or "").upper() == "Y" if match else bool(_OPT_BREAK.search(line))
        if starts:
            yield from _finished(document)
            document, skipping = None, False
        if problem := encoding_problem(line) or (not match and "It is not an OPT line: key,volume,path,Y,,,count."):
            yield Row(number, {}, problem)
            skipping |= starts
        elif skipping:
            yield Row(number, {}, "It is a page of a document whose first line cannot be read.")
        elif match:
            document = document or Listed(number, match[1].strip(), count=int(match[4] or 0))
            document.images.append(ImageLine(number, match[1].strip(), match[2].strip()))
    yield from _finished(document)


def read_lfp(stream: BinaryIO) -> Iterator[Listed | Row]:
    """As `read_opt`."""
    document, head, skipping = None, "", False
    text: list[str] = []  # Some programs write a page's text before its image, and some after.
    text_key, text_line = "", 0
    for number, line in _lines(stream):
        problem = encoding_problem(line)
        if not problem and (image := _LFP_IMAGE.fullmatch(line)):
            key, boundary = image[1].strip(), image[2].upper()
            if skipping and not boundary:
                yield Row(number, {}, "It is a page of a document whose first line cannot be read.")
                continue
            if document is None or (boundary and (document.images or document.key != key)):
                yield from _finished(document)
                document, skipping = Listed(number, key), False
            if boundary:
                document.parent, head = (head, head) if boundary == "C" else ("", key)
            if text_key == key:
                document.text, text = document.text + text, []
            frame = int(image[3]) - 1 if int(image[3] or 0) else None
            document.images.append(ImageLine(number, key, f"{image[4]}\\{image[5]}".lstrip("\\"), frame))
        elif not problem and (native := _LFP_NATIVE.fullmatch(line)):
            if document is None or document.key != native[1].strip():
                yield from _finished(document)
                document, skipping = Listed(number, native[1].strip()), False
            document.native = f"{native[2]}\\{native[3]}".lstrip("\\")
        elif not problem and (words := _LFP_TEXT.fullmatch(line)):
            key, said = line.split(",")[1].strip(), _WORD_PLACE.sub(" ", words[1]).strip()
            if document and key in (document.key, *(page.key for page in document.images[-1:])):
                document.text.append(said)
            elif text and key == text_key:
                text.append(said)
            else:
                yield from _stray(text, text_key, text_line)
                text, text_key, text_line = [said], key, number
        elif not _LFP_OTHER.match(line):
            yield Row(number, {}, problem or "It is not an LFP line, such as IM,key,D,0,@volume;folder;file;2.")
            if _LFP_BREAK.match(line):
                yield from _finished(document)
                document, head, skipping = None, head if ",C," in line.upper() else "", True
    yield from _finished(document)
    yield from _stray(text, text_key, text_line)


def _stray(text: list[str], key: str, line: int) -> Iterable[Row]:
    return [Row(line, {}, f"It is text for {key[:255]}, whose IM line is not beside it.")] if any(text) else ()


def _finished(document: Listed | None) -> Iterable[Listed]:
    """A file that is named on several lines of a document gives each of them its next page."""
    if document is None:
        return ()
    lines: dict[str, list[int]] = {}
    for index, image in enumerate(document.images):
        if image.frame is None:
            lines.setdefault(image.path.casefold(), []).append(index)
    for indexes in lines.values():
        for frame, index in enumerate(indexes if indexes[1:] else ()):
            document.images[index] = document.images[index]._replace(frame=frame)
    return (document,)


def _lines(stream: BinaryIO) -> Iterator[tuple[int, str]]:
    _, encoding = sample_of(stream)
    for number, line in enumerate(lines_of(stream, encoding, newline=None), 1):
        if (line := line.strip("\ufeff\x1a \t\n")).strip(", "):
            yield number, line
