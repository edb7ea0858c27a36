"""A matter's threads as they stand. A document that is new or changed since the analysis is never suppressed."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache

import numpy as np
from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

from apps.analytics.analyses import edition_of
from apps.analytics.core.editions import Edition
from apps.analytics.core.threads.keeping import keepers_of
from apps.analytics.core.threads.sketches import Role
from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.documents.core.runs import places_in_runs
from apps.documents.models import Document, document_key
from apps.documents.numbers import numbers_issued, numbers_out_of_review
from apps.matters.models import Matter

NAME = "threads"
NOT_YET = "E-mail has not been threaded yet. That follows each load while the site runs, or run the analyze command."


class Reason(StrEnum):
    """Why a message is inclusive."""

    LAST = "No later message quotes it"
    CHANGED = "Later messages quote it only in part, or changed"
    ATTACHMENT = "It has an attachment that later messages lack"
    ATTACHED = "It is attached to another document"
    UNREAD = "Its text may not be all of it"
    WAITING = "It, or a message that held it, has changed since the analysis"


@dataclass(frozen=True, eq=False)
class Threads:
    edition: Edition
    unsettled: FrozenBitMap  # Withdrawn, set aside or revised since, or with an attachment that was.

    @cached_property
    def keepers(self) -> np.ndarray:
        """By number, over the whole matter: the inclusive message that holds each suppressed one, or -1."""
        return self.keepers_among(BitMap(range(self.edition.count)))

    def keepers_among(self, numbers: AbstractBitMap) -> np.ndarray:
        present, settled = np.zeros(self.edition.count, bool), numbers_in(numbers - self.unsettled)
        present[settled[settled < self.edition.count]] = True
        return keepers_of(self.edition.arrays, present)

    def thread_of(self, number: int) -> int:
        return int(self.edition["thread"][number]) if number < self.edition.count else -1

    def members(self, number: int) -> np.ndarray:
        """Of this message's thread, by date."""
        thread, threads = np.int32(self.thread_of(number)), self.edition["member_threads"]
        return self.edition["members"][threads.searchsorted(thread) : threads.searchsorted(thread, "right")]

    def quoted_by(self, number: int) -> np.ndarray:
        """The links from this message's quotations to their origins."""
        linked, key = self.edition["linked"], np.int32(number)
        return self.edition["links"][linked.searchsorted(key) : linked.searchsorted(key, "right")]

    def reason(self, number: int) -> Reason | None:
        """None for a suppressed message."""
        if self.keepers[number] >= 0:
            return None
        quoted, whole, kept = self._quoting[:, number]
        if number in self.unsettled:
            return Reason.WAITING
        if (role := self.edition["role"][number]) != Role.MESSAGE:
            return Reason.ATTACHED if role == Role.ATTACHED else Reason.UNREAD
        return Reason.WAITING if kept else Reason.ATTACHMENT if whole else Reason.CHANGED if quoted else Reason.LAST

    @cached_property
    def _quoting(self) -> np.ndarray:
        links, marks = self.edition["links"], np.zeros((3, self.edition.count), bool)
        for row, chosen in enumerate((links["place"] > 0, links["whole"], self.edition["keeps"])):
            marks[row, links["origin"][chosen]] = True
        return marks


def threads_of(matter: Matter) -> Threads | None:
    """None until the analysis has run."""
    if not (edition := edition_of(matter, NAME)):
        return None
    first, limit = document_key(matter.pk, 0), document_key(matter.pk, edition.count)
    revised = Document.objects.filter(matter=matter, revised__gt=edition.revised).values_list("pk", "head")
    added = Document.objects.of(matter, edition.count).filter(head__lt=limit).order_by().values_list("pk", "head")
    keys = {key for row in revised.union(added, all=True) for key in row if key is not None and key < limit}
    unsettled = BitMap(key - first for key in keys)
    if unsettled:  # A withdrawn attachment no longer says whose it was.
        attachments = edition["attachments"]
        unsettled |= bitmap_of(attachments["head"][np.isin(attachments["number"], numbers_in(unsettled))])
    return _threads(edition, FrozenBitMap(unsettled))


def thread_numbers(matter: Matter) -> np.ndarray:
    """By document number: the least number in its thread, or -1 for what is not mail or is not analysed yet."""
    numbers = np.full(numbers_issued(matter), -1, np.int32)
    if edition := edition_of(matter, NAME):
        numbers[: edition.count] = edition["thread"][: len(numbers)]
    return numbers


def with_threads(matter: Matter, numbers: AbstractBitMap) -> BitMap:
    """Every member of these documents' threads."""
    if not (edition := edition_of(matter, NAME)):
        return BitMap()
    known = numbers_in(numbers)
    threads = np.unique(edition["thread"][known[known < edition.count]])
    threads, ordered = threads[threads >= 0], edition["member_threads"]
    starts, stops = ordered.searchsorted(threads), ordered.searchsorted(threads, "right")
    return bitmap_of(edition["members"][places_in_runs(starts, stops - starts)])


def suppressed_among(matter: Matter, numbers: AbstractBitMap) -> BitMap | None:
    """Those whose text and attachments are all in another of these, which is not suppressed. None before analysis."""
    threads = threads_of(matter)
    return bitmap_of(np.flatnonzero(threads.keepers_among(numbers) >= 0)) if threads else None


def carriers_of(matter: Matter, number: int, *, unchanged: bool = False) -> BitMap:
    """The later messages that carry this one's text: whole, in part or edited, or with `unchanged` word for word."""
    if not (edition := edition_of(matter, NAME)) or number >= edition.count:
        return BitMap()
    links, copy_of = edition["links"], edition["copy_of"]
    quoting = links["same"] if unchanged else links["place"] > 0
    found = bitmap_of(links["number"][quoting & (copy_of[links["origin"]] == copy_of[number])])
    return found - numbers_out_of_review(matter)


@lru_cache(maxsize=8)
def _threads(edition: Edition, unsettled: FrozenBitMap) -> Threads:
    return Threads(edition, unsettled)
