"""Relevance judgments in TREC's qrels format, also as a spreadsheet saves them."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO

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
_WORDS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass
class Qrels:
    topics: dict[str, dict[str, bool]] = field(default_factory=dict)  # Whether each listed document is relevant.
    titles: list[str] = field(default_factory=list)  # The lines above the first judgment.


def read_qrels(stream: BinaryIO) -> Qrels:
    """`stream` must be seekable. A grade above 0 is relevant. Raises UnreadableTable."""
    if stream.read(4) in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        raise UnreadableTable("It is a workbook or an archive. Save it as text or CSV.")
    stream.seek(0)
    qrels = Qrels()
    for number, line in enumerate(lines_of(stream, sample_of(stream)[1], newline=None), 1):
        line = line.replace("\ufeff", "").strip()
        if not line.strip(f'{SEPARATORS}" '):
            continue
        if "\0" in line or encoding_problem(line):
            raise UnreadableTable(f"Line {number} is not text in the file's encoding. Save the file as UTF-8.")
        if cells := next(filter(_is_judgment, _splits(line)), None):
            topic, _, document, grade = cells
            relevant = _is_relevant(grade, number)
            if qrels.topics.setdefault(topic, {}).setdefault(document, relevant) != relevant:
                raise UnreadableTable(f"Line {number} contradicts an earlier line about {document[:80]}.")
        elif not qrels.topics and len(qrels.titles) < TITLE_ROWS:
            qrels.titles.append(line)
        elif not qrels.topics:
            break
        elif line not in qrels.titles:  # Files that were joined repeat their heading.
            raise UnreadableTable(f"Line {number} is not {FORM}: “{line[:80]}”.")
    if not qrels.topics:
        raise UnreadableTable(f"It has no line of the form {FORM}, such as: gas 0 DOC-17 1.")
    return qrels


def _splits(line: str) -> Iterator[list[str]]:
    for separator in filter(line.__contains__, SEPARATORS + " "):
        with suppress(csv.Error):
            cells = trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
            # A spreadsheet that did not split the line saves it whole in its first cell.
            yield cells[0].split() if len(cells) == 1 else cells
    yield line.split()


def _is_judgment(cells: list[str]) -> bool:
    return len(cells) == 4 and all(cells) and bool(_ITERATION.fullmatch(cells[1]))


def _is_relevant(grade: str, line: int) -> bool:
    if whole := _GRADE.fullmatch(grade.replace("−", "-")):
        return int(whole[1]) > 0
    if grade.lower() not in _WORDS:
        raise UnreadableTable(
            f"Line {line} has the relevance “{grade[:40]}”. Write a whole number, 0 for not relevant."
        )
    return _WORDS[grade.lower()]
