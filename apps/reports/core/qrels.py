"""Relevance judgments in TREC's qrels format, also as a spreadsheet saves them."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from apps.ingest.core.tables import (
    SEPARATORS,
    TITLE_ROWS,
    UnreadableTable,
    encoding_problem,
    lines_of,
    sample_of,
    trimmed,
)

FORM = "TOPIC 0 DOCUMENT RELEVANCE"
_ITERATION = re.compile(r"Q?\d+([.,]\d+)?", re.I)
_GRADE = re.compile(r"([+-]?\d{1,9})(?:[.,]0{1,2})?")
_HEADINGS = [
    re.compile(names)
    for names in (
        "(topic|query|q)(id|no)?",
        "(doc|document|corpus)(id|no|number)?",
        "rel|relevan(t|ce)|grade|score|label",
    )
]
_WORDS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass
class Qrels:
    topics: dict[str, dict[str, bool]] = field(default_factory=dict)  # Whether each listed document is relevant.
    titles: list[str] = field(default_factory=list)  # The lines above the heading, or the first judgment.


class _Header(NamedTuple):
    width: int
    places: list[int]  # Of the topic, the document and the grade.


def read_qrels(stream: BinaryIO) -> Qrels:
    """`stream` must be seekable. A grade above 0 is relevant. Raises UnreadableTable."""
    if stream.read(4) in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        raise UnreadableTable("It is a workbook or an archive. Save it as text or CSV.")
    stream.seek(0)
    qrels, header, heading = Qrels(), None, ""
    for number, line in enumerate(lines_of(stream, sample_of(stream)[1], newline=None), 1):
        line = line.replace("\ufeff", "").strip("\n ")
        if not line.strip(f'{SEPARATORS}"` ') or line == heading:  # Files that were joined repeat their heading.
            continue
        if "\0" in line or encoding_problem(line):
            raise UnreadableTable(f"Line {number} is not text in the file's encoding. Save the file as UTF-8.")
        if judgment := _judgment(line, header):
            topic, document, grade = judgment
            relevant = _is_relevant(grade, number)
            if qrels.topics.setdefault(folded(topic), {}).setdefault(document, relevant) != relevant:
                raise UnreadableTable(f"Line {number} contradicts an earlier line about {document[:80]}.")
        elif qrels.topics or header:
            form = "as the heading says" if header else FORM
            raise UnreadableTable(f"Line {number} is not {form}: “{line[:80]}”.")
        elif header := _header(line):
            heading = line
        elif len(qrels.titles) < TITLE_ROWS:
            qrels.titles.append(line)
        else:
            break
    if not qrels.topics:
        raise UnreadableTable(
            f"It has no line of the form {FORM}, nor any under the headings topic, document and relevance."
        )
    return qrels


def folded(written: str) -> str:
    return unicodedata.normalize("NFKC", written).strip().casefold()


def _header(line: str) -> _Header | None:
    for cells in _splits(line):
        names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
        places = [place for heading in _HEADINGS for place, name in enumerate(names) if heading.fullmatch(name)]
        if len(places) == 3 and all(any(map(heading.fullmatch, names)) for heading in _HEADINGS):
            return _Header(len(cells), places)
    return None


def _judgment(line: str, header: _Header | None) -> list[str] | None:
    for cells in _splits(line):
        if header and max(header.places) < len(cells) <= header.width:
            wanted = [cells[place] for place in header.places]
        elif not header and len(cells) == 4 and _ITERATION.fullmatch(cells[1]):
            wanted = [cells[0], *cells[2:]]
        else:
            continue
        if all(wanted):
            return wanted
    return None


def _splits(line: str) -> Iterator[list[str]]:
    for separator in filter(line.__contains__, SEPARATORS + " "):
        with suppress(csv.Error):
            cells = trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
            # A spreadsheet that did not split the line saves it whole in its first cell.
            yield cells[0].split() if len(cells) == 1 else cells
    yield line.split()


def _is_relevant(grade: str, line: int) -> bool:
    if whole := _GRADE.fullmatch(grade.replace("−", "-")):
        return int(whole[1]) > 0
    if grade.lower() not in _WORDS:
        raise UnreadableTable(
            f"Line {line} has the relevance “{grade[:40]}”. Write a whole number, 0 for not relevant."
        )
    return _WORDS[grade.lower()]
