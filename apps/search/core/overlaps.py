"""How the terms of a list overlap. It takes one pass, and memory for the documents however many the terms are."""

import numpy as np
from pyroaring import AbstractBitMap, BitMap

from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.search.core.index import Index

NO_TERM, SEVERAL = -1, -2


class Overlaps:
    def __init__(self, index: Index) -> None:
        self._documents, self._heads = numbers_in(index.documents), index.figure("family")
        # By the number of a family's head. During a load, a head may be ahead of the index.
        self._sizes = np.bincount(self._heads[self._documents], minlength=index.size)
        # The only term that hits each document, and each family.
        self._by_document = np.full(index.size, NO_TERM, np.int32)
        self._by_family = np.full(len(self._sizes), NO_TERM, np.int32)

    def add(self, term: int, hits: AbstractBitMap) -> int:
        """Returns the number of its hits with their families."""
        numbers, touched = numbers_in(hits).astype(np.intp), np.zeros(len(self._sizes), bool)
        touched[self._heads.take(numbers)] = True
        heads = np.flatnonzero(touched)
        for owners, places in ((self._by_document, numbers), (self._by_family, heads)):
            owners[places] = np.where(owners.take(places) == NO_TERM, term, SEVERAL)
        return int(self._sizes.take(heads).sum())

    def unique(self, terms: int) -> list[int]:
        """For each term, the documents that no other hits."""
        return np.bincount(self._by_document[self._by_document >= 0], minlength=terms).tolist()

    def unique_with_families(self, terms: int) -> list[int]:
        """For each term, the documents of the families that no other hits: what dropping it would save."""
        alone = self._by_family >= 0
        return np.bincount(self._by_family[alone], self._sizes[alone], terms).astype(int).tolist()

    def hit(self) -> BitMap:
        return bitmap_of(np.flatnonzero(self._by_document != NO_TERM))

    def hit_once(self) -> BitMap:
        return bitmap_of(np.flatnonzero(self._by_document >= 0))

    def in_families_hit_once(self) -> BitMap:
        return bitmap_of(self._documents[self._by_family[self._heads[self._documents]] >= 0])
