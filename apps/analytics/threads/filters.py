"""The search filters thread: and inclusive:."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from pyroaring import BitMap

from apps.analytics.lagging import lag_of
from apps.analytics.threads.reading import NAME, NOT_YET, Threads, threads_of
from apps.documents.core.bitmaps import bitmap_of
from apps.documents.models import Document
from apps.search.fields import FilterField
from apps.search.saved.thinning import INCLUSIVE, YES
from apps.search.searching import Searcher

NO = ("no", "false", "n")


def filters(searcher: Searcher) -> Iterator[FilterField]:
    lag = lag_of(searcher.matter, NAME)
    yield FilterField("thread", partial(_in_thread, searcher), "RP-0000010", follows_loads=True, caveats=lag)
    yield FilterField(INCLUSIVE, partial(_inclusive, searcher), "yes", caveats=lag)  # A scope follows it by `thinned`.


def _in_thread(searcher: Searcher, typed: str) -> BitMap:
    threads = _threads(searcher)
    if typed == "*":
        members, groups = threads.edition["members"], threads.edition["member_threads"]
        return bitmap_of(members[np.bincount(groups)[groups] > 1]) & searcher.index.documents
    named = Document.objects.filter(matter=searcher.matter, identifier__in={typed, typed.upper()})
    if not (numbers := list(filter(searcher.reaches, named.values_list("number", flat=True)))):
        raise ValueError(f"No document has the id {typed}. Give the id of any message in the thread, or *.")
    if max(numbers) >= threads.edition.count:
        raise ValueError(f"{typed} has not been threaded yet.")
    return bitmap_of(np.concatenate([threads.members(number) for number in numbers])) & searcher.index.documents


def _inclusive(searcher: Searcher, typed: str) -> BitMap:
    if typed.lower() not in YES + NO:
        raise ValueError("Write inclusive:yes for what has to be read, or inclusive:no for suppressed messages.")
    documents, suppressed = BitMap(searcher.index.documents), bitmap_of(np.flatnonzero(_threads(searcher).keepers >= 0))
    return documents - suppressed if typed.lower() in YES else documents & suppressed


def _threads(searcher: Searcher) -> Threads:
    if not (threads := threads_of(searcher.matter)):
        raise ValueError(NOT_YET)
    return threads
