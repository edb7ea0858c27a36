"""Searching for duplicates, and for what is coded inconsistently."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from pyroaring import BitMap

from apps.analytics.analyses import edition_of
from apps.analytics.core.editions import Edition
from apps.analytics.duplicates import finding, inconsistencies
from apps.analytics.duplicates.building import NAME
from apps.analytics.duplicates.finding import NEAR, TEXTUAL
from apps.analytics.lagging import lag_of
from apps.analytics.threads.reading import NAME as THREADS
from apps.documents.core.bitmaps import bitmap_of
from apps.documents.models import Document
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.search.fields import FilterField
from apps.search.searching import Searcher

VALUES = (TEXTUAL, NEAR, "later", "unchecked")


def filters(searcher: Searcher) -> Iterator[FilterField]:
    matter = searcher.matter
    following = partial(FilterField, follows_loads=True, caveats=lag_of(matter, NAME))
    yield following("duplicate", partial(_being, matter), NEAR)
    yield following("duplicateof", partial(_like, searcher, near=False), "RP-0000010")
    yield following("nearduplicateof", partial(_like, searcher, near=True), "RP-0000010")
    yield following("neargroup", partial(_grouped_with, searcher), "RP-0000010")
    if searcher.supervises:
        lag = lag_of(matter, NAME, THREADS)
        yield FilterField("inconsistent", partial(_inconsistent, searcher), "Responsive", sways=True, caveats=lag)


def _being(matter: Matter, typed: str) -> BitMap:
    value, edition = typed.casefold(), edition_of(matter, NAME)
    if value not in VALUES:
        raise ValueError(f"duplicate: takes one of {', '.join(VALUES)}.")
    if value == "unchecked":
        return finding.unchecked(matter, edition)
    if value == "later":  # It is for leaving documents out, so whatever is not known stays in.
        first = finding.labels(matter, edition, "first") if edition else np.zeros(0)
        return bitmap_of(np.flatnonzero((first >= 0) & (first != np.arange(len(first)))))
    edition = _analysed(matter)
    found = finding.labels(matter, edition, "partner") if value == NEAR else finding.groups_of(matter, edition, TEXTUAL)
    return bitmap_of(np.flatnonzero(found >= 0))


def _like(searcher: Searcher, typed: str, *, near: bool) -> BitMap:
    _analysed(matter := searcher.matter)
    number = _number(searcher, typed)
    return finding.duplicates_of(matter, number, most=None if near else 0).documents | BitMap([number])


def _grouped_with(searcher: Searcher, typed: str) -> BitMap:
    matter = searcher.matter
    number, principal = _number(searcher, typed), finding.labels(matter, _analysed(matter), "principal")
    if number >= len(principal) or principal[number] < 0:
        return BitMap([number])
    return bitmap_of(np.flatnonzero(principal == principal[number]))


def _inconsistent(searcher: Searcher, typed: str) -> BitMap:
    kind, _, name = typed.partition("/")
    if kind.casefold() not in inconsistencies.KINDS or not name:
        kind, name = "", typed
    try:
        field = inconsistencies.field_named(searcher.matter, name)
        report = inconsistencies.Report(searcher.matter, searcher.withheld)
        kinds = [kind.casefold()] if kind else inconsistencies.KINDS
        return BitMap().union(*(bitmap_of(report.of(field, each).coded) for each in kinds))
    except Refusal as refusal:
        raise ValueError(str(refusal)) from refusal


def _analysed(matter: Matter) -> Edition:
    if not (edition := edition_of(matter, NAME)):
        raise ValueError(finding.NOT_ANALYSED)
    return edition


def _number(searcher: Searcher, typed: str) -> int:
    live = Document.objects.filter(matter=searcher.matter, state=Document.State.LIVE)
    named = live.filter(identifier__in=[typed, typed.upper()]).values_list("identifier", "number")
    numbers = {identifier: number for identifier, number in named if searcher.reaches(number)}
    if not numbers:
        raise ValueError(f"No document for review has the id {typed}.")
    return numbers[typed if typed in numbers else typed.upper()]
