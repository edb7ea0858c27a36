"""From a list of Bates numbers and ids, as pasted from a letter, to documents."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from pyroaring import BitMap

from apps.documents.core.bitmaps import bitmap_of
from apps.documents.models import Document
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.productions.models import Released
from apps.productions.volumes.finding import with_bates
from apps.search.core.ranges import serial_interval
from apps.search.searching import Searcher

MOST_NAMED, MOST_CHARACTERS = 1000, 50_000

# ABC0001-05, as letters cite a range.
_SHORT_RANGE = re.compile(r"(.*\D)?([0-9]{4,15})\s*[-–—]\s*([0-9]{1,15})")
_LABEL = re.compile(r"R([0-9]{1,9})-([0-9]{5})", re.IGNORECASE)


def ours_named(matter: Matter, typed: str) -> BitMap:
    """By the Bates numbers of our volumes, the numbers that guests see, or ids."""
    searcher = Searcher(matter, supervises=True)

    def numbered(name: str) -> BitMap:
        if label := _LABEL.fullmatch(name):
            rows = Released.objects.filter(release__matter=matter, release__number=label[1], place=label[2])
            return BitMap(rows.values_list("number", flat=True)) or with_bates(searcher, name)
        return with_bates(searcher, name)

    return _named(matter, typed, numbered, "a Bates number of our volumes")


def theirs_named(matter: Matter, typed: str) -> BitMap:
    """By the Bates numbers that they were loaded with, or ids."""
    searcher = Searcher(matter, supervises=True)

    def numbered(name: str) -> BitMap:
        (prefix, (low, high)), figure = serial_interval(name), searcher.index.figure
        overlap = (figure("bates begin") < high) & (figure("bates end") >= low)
        return bitmap_of(np.flatnonzero((figure("bates prefix") == prefix) & overlap))

    return _named(matter, typed, numbered, "a Bates number that was loaded")


def _named(matter: Matter, typed: str, numbered: Callable[[str], BitMap], what: str) -> BitMap:
    if len(typed) > MOST_CHARACTERS:
        raise Refusal(f"The list has over {MOST_CHARACTERS:,} characters. Give ranges, or divide it.")
    present = Document.objects.filter(matter=matter).exclude(state=Document.State.WITHDRAWN)

    def one(name: str) -> BitMap:
        if found := BitMap(present.filter(identifier=name).values_list("number", flat=True)):
            return found
        # Never `*` or an open range, which would take a whole production by a slip.
        if re.search(r"[,;<>*]|^\.\.|[0-9]\s+(?!to\b|through\b)\w", name, re.IGNORECASE) or not name[-1].isdigit():
            return BitMap()
        for spelling in (name, _in_full(name)):
            with suppress(ValueError):
                if found := numbered(spelling):
                    return found
        return BitMap()

    def all_in(text: str, separators: list[str]) -> BitMap:
        if found := one(text):
            return found
        if not separators:
            raise Refusal(f"{text[:80]!r} is neither {what} nor the id of a document that is still here.")
        parts = filter(None, map(str.strip, re.split(separators[0], text)))
        return BitMap().union(*(all_in(part, separators[1:]) for part in parts))

    lines = filter(None, map(str.strip, typed.replace("\0", " ").splitlines()))
    named = BitMap().union(*(all_in(line, ["[,;\t]", r"(?<=[0-9])\s+(?!to\b|through\b)(?=\w)"]) for line in lines))
    if len(named) > MOST_NAMED:
        raise Refusal(f"That names {len(named):,} documents. Name up to {MOST_NAMED:,} at a time.")
    named = BitMap(present.numbered(matter, list(named)).values_list("number", flat=True))
    if not named:
        raise Refusal("Name at least one document that is still here, by its Bates number or its id.")
    return named


def _in_full(name: str) -> str:
    if not (ends := _SHORT_RANGE.fullmatch(name)):
        return name
    prefix, first, last = ends[1] or "", ends[2], ends[3]
    return f"{prefix}{first}..{prefix}{first[: -len(last)]}{last}"
