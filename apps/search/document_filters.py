"""Filters on what a document is: its date, size, id, custodian and type."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np
from pyroaring import BitMap

from apps.documents.core.bitmaps import bitmap_of
from apps.documents.models import Document
from apps.search.core import ranges
from apps.search.core.index import Index
from apps.search.core.segments import NO_VALUE
from apps.search.fields import FilterField, further_bates
from apps.search.searching import Searcher

VALUES_NAMED = 12


def filters(searcher: Searcher) -> Iterator[FilterField]:
    index, dates = searcher.index, partial(ranges.dates, zone=ZoneInfo(searcher.matter.time_zone))
    yield FilterField("date", partial(_between, index, "date", dates), "2001-05..2001-08", ("sent",))
    yield FilterField("size", partial(_between, index, "size", partial(ranges.interval, one=ranges.size)), ">10MB")
    yield FilterField("id", partial(_any_listed, partial(_with_id, searcher)), "RP-0000010..RP-0000050", ("docid",))
    yield FilterField("bates", partial(_any_listed, partial(_with_any_bates, searcher)), "ABC0001..ABC0050")
    yield FilterField("custodian", partial(_labelled, index, "custodian"), "lay*")
    yield FilterField("type", partial(_labelled, index, "type"), "spreadsheet", ("kind",))
    yield FilterField("domain", partial(_of_domain, index), "example.com")
    yield FilterField("exception", partial(_labelled, index, "exception"), "encrypted")
    yield FilterField("hidden", partial(_labelled, index, "hidden"), "comments")
    yield FilterField("is", partial(_being, index), "attachment")


def _between(index: Index, figure: str, read: Callable[[str], ranges.Interval], typed: str) -> BitMap:
    (low, high), values = read(typed), index.figure(figure)
    return bitmap_of(np.flatnonzero((values >= low) & (values < high) & (values != NO_VALUE)))


def _any_listed(find: Callable[[str], BitMap], typed: str) -> BitMap:
    """A pasted list of numbers. An id may itself have a space or a dash, so it is first tried whole."""
    if found := find(typed):
        return found
    if len(listed := re.split(r"(?<=[0-9])[\s,;]+", typed)) > 1 and not ranges.is_range(typed):
        return BitMap.union(BitMap(), *(_any_listed(find, each) for each in listed if each))
    if short := re.fullmatch(r"(\D+([0-9]{4,15}))[-–]([0-9]{1,15})", typed):
        last = short[2][: -len(short[3])] + short[3]
        if int(last) > int(short[2]):
            raise ValueError(f"No document has that number. For a range, write {short[1]}..{last}.")
    return found


def _with_id(searcher: Searcher, typed: str) -> BitMap:
    documents = Document.objects.filter(matter=searcher.matter).values_list("number", flat=True)
    if exact := BitMap(
        filter(searcher.reaches, documents.filter(identifier__in={typed, typed.upper(), typed.lower()}))
    ):
        return exact
    if not ranges.is_range(typed):
        if re.fullmatch(r"[^*?]*\*", typed):
            return BitMap(documents.filter(identifier__istartswith=typed[:-1]))
        if re.search(r"[*?]", typed):
            raise ValueError("An id takes a * at its end only.")
        if ranges.serial(typed)[1] == NO_VALUE:
            return BitMap()
    prefix, (low, high) = ranges.serial_interval(typed)
    serials = searcher.index.figure("id")
    return bitmap_of(
        np.flatnonzero((searcher.index.figure("id prefix") == prefix) & (serials >= low) & (serials < high))
    )


def _with_any_bates(searcher: Searcher, typed: str) -> BitMap:
    """Those that it came with, and those that it went out under."""
    return _with_bates(searcher.index, typed).union(*further_bates(searcher, typed))


def _with_bates(index: Index, typed: str) -> BitMap:
    """The documents that have a page in the range."""
    prefixes = index.figure("bates prefix")
    if typed == "*":
        return bitmap_of(np.flatnonzero(prefixes != NO_VALUE))
    prefix, (low, high) = ranges.serial_interval(typed)
    overlap = (index.figure("bates begin") < high) & (index.figure("bates end") >= low)
    return bitmap_of(np.flatnonzero((prefixes == prefix) & overlap))


def _labelled(index: Index, facet: str, typed: str) -> BitMap:
    """A value that no document has is a mistake, unless it has a wildcard: a misspelt custodian must not cull."""
    values = index.facet(facet).values
    pattern = typed.casefold().replace("[", "[[]")
    meant = {value for value in values if value.casefold() == typed.casefold()}
    if not meant and re.search(r"\w!$", typed):
        return _labelled(index, facet, f"{typed[:-1]}*")
    meant = meant or {value for value in values if fnmatchcase(value.casefold(), pattern)}
    if not meant and not index.is_partial and not re.search(r"[*?]", typed):
        likely = sorted(values, key=lambda value: (typed.casefold() not in value.casefold(), value))
        known = ", ".join(likely[:VALUES_NAMED]) + (", …" if likely[VALUES_NAMED:] else ".")
        raise ValueError(f"No document has {typed!r} as its {facet}. " + (f"There are: {known}" if likely else ""))
    return index.labelled(facet, meant.__contains__)


def _of_domain(index: Index, typed: str) -> BitMap:
    """Of any participant. A domain includes those below it, unless it is written with its @."""
    pattern = typed.lower().removeprefix("*@").removeprefix("@").replace("[", "[[]")
    if re.search(r"[\s,;@]", pattern):
        raise ValueError("Write domain:(a.com OR b.com) for several domains, or participant:ann@a.com for an address.")
    if "." not in pattern and "*" not in pattern:
        raise ValueError(f"Write a whole domain, such as {pattern}.com, or {pattern}.* for any ending.")
    patterns = [pattern] if "@" in typed else [pattern, f"*.{pattern}"]
    return index.labelled("domain", lambda domain: any(fnmatchcase(domain, each) for each in patterns))


def _being(index: Index, typed: str) -> BitMap:
    families = index.figure("family")
    attached = (families != np.arange(index.size)) & (families != NO_VALUE)
    if typed.lower() not in ("attachment", "parent"):
        raise ValueError("Write is:attachment, or is:parent for the head of a family.")
    return bitmap_of(np.flatnonzero(attached) if typed.lower() == "attachment" else families[attached])
