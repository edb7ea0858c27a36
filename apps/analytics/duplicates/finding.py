"""A document's duplicates, and the groups that the analysis found."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from pyroaring import BitMap

from apps.analytics.analyses import edition_of
from apps.analytics.core.duplicates import near_texts, shared
from apps.analytics.core.editions import Edition
from apps.analytics.core.minhash import wording_of
from apps.analytics.duplicates.building import NAME, words_of
from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.documents.models import Document
from apps.documents.numbers import numbers_for_review
from apps.matters.models import Matter

TEXTUAL, NEAR = "textual", "near"
NOT_ANALYSED = "Duplicates have not been analysed yet. That follows each load, or the command analyze."


@dataclass(frozen=True)
class Duplicates:
    textual: BitMap
    near: dict[int, float]  # Likeness by document number, the most alike first.
    unchecked: BitMap  # Loaded or changed since the analysis. Any of these may be a duplicate too.
    more: bool = False  # `most` left some likely ones untried.

    @property
    def documents(self) -> BitMap:
        return self.textual | BitMap(self.near)


def duplicates_of(matter: Matter, number: int, *, most: int | None = None) -> Duplicates:
    """All the documents in review with its words or nearly, in whatever group. It need not be analysed itself.

    A caller who must miss none has to mind `unchecked`. `most` limits how many other texts are read.
    """
    edition, itself = edition_of(matter, NAME), BitMap([number])
    waiting = unchecked(matter, edition) - itself
    subject, text = Document.objects.numbered(matter, [number]).values_list("subject", "text__content").get()
    wording = wording_of(subject, text or "", matter.identity.bytes)
    if not wording.digest or not edition:
        return Duplicates(BitMap(), {}, waiting if wording.digest else BitMap())
    revised, first = revised_since(matter, edition), edition["first"]

    def copies(firsts: Iterable[int]) -> BitMap:
        return bitmap_of(np.flatnonzero(np.isin(first, list(firsts)))) - revised - itself

    textual = bitmap_of(np.flatnonzero(edition["digests"] == wording.digest)) - revised - itself
    texts, more = near_texts(edition.arrays, wording, partial(words_of, matter), most)
    near = {copy: texts[int(first[copy])] for copy in copies(BitMap(texts) - revised)}
    # A text is read from its first document. If that has changed, nothing is known of the text's other copies.
    waiting |= copies(revised) - textual
    return Duplicates(textual, dict(sorted(near.items(), key=lambda pair: -pair[1])), waiting, more)


def unchecked(matter: Matter, edition: Edition | None) -> BitMap:
    documents = numbers_for_review(matter)
    if edition:
        revised = documents & revised_since(matter, edition)
        documents.remove_range(0, edition.count)
        documents |= revised
    return documents


def revised_since(matter: Matter, edition: Edition) -> BitMap:
    return BitMap(Document.objects.filter(matter=matter, revised__gt=edition.revised).values_list("number", flat=True))


def labels(matter: Matter, edition: Edition, name: str) -> np.ndarray:
    """`first`, `partner` or `principal`, with -1 wherever the document or the one named has changed since."""
    stale = np.zeros(edition.count + 1, bool)
    revised = numbers_in(revised_since(matter, edition))
    stale[revised[revised < edition.count]] = True
    return np.where(stale[:-1] | stale[edition[name]], -1, edition[name])


def groups_of(matter: Matter, edition: Edition, kind: str) -> np.ndarray:
    """By document number, its group's first or principal document, or -1. A near group has more than one text."""
    if kind == TEXTUAL:
        return shared(labels(matter, edition, "first"))
    principal = labels(matter, edition, "principal")
    return np.where(np.isin(principal, principal[principal != edition["first"]]), principal, -1)


def largest_groups(groups: np.ndarray) -> np.ndarray:
    """Rows of a group's label and its size."""
    heads, sizes = np.unique(groups[groups >= 0], return_counts=True)
    return np.column_stack((heads, sizes))[np.argsort(-sizes, kind="stable")]
