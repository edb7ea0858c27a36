"""What the analyses know of how documents are related, for many documents at once."""

from collections import defaultdict
from functools import partial

import numpy as np
from pyroaring import AbstractBitMap, BitMap

from apps.analytics.analyses import changed_since, edition_of
from apps.analytics.core.duplicates import near_texts
from apps.analytics.core.minhash import Wording
from apps.analytics.duplicates.building import words_of
from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.matters.models import Matter

MOST_TRIED = 200

Group = tuple[str, int]


class Relations:
    """With no analysis, nothing is related. `unanalysed` says where that matters."""

    def __init__(self, matter: Matter) -> None:
        self.matter = matter
        self.threads, self.duplicates = edition_of(matter, "threads"), edition_of(matter, "duplicates")

    def unanalysed(self, numbers: AbstractBitMap) -> BitMap:
        behind = BitMap()
        for edition in (self.threads, self.duplicates):
            uncovered = BitMap(numbers)
            if edition:
                uncovered.remove_range(0, edition.count)
            behind |= uncovered | BitMap(changed_since(self.matter, edition)) & BitMap(numbers)
        return behind

    def is_mail(self, number: int) -> bool:
        return any(name == "thread" for name, _ in self.groups_of(number))

    def groups_of(self, number: int) -> list[Group]:
        """Its thread, its text and its group of near-duplicates."""
        kinds = ((self.threads, "thread"), (self.duplicates, "first"), (self.duplicates, "principal"))
        groups = [(name, int(edition[name][number])) for edition, name in kinds if edition and number < edition.count]
        return [group for group in groups if group[1] >= 0]

    def with_principals(self, principals: list[int]) -> BitMap:
        """All that are in these groups of near-duplicates."""
        if not (self.duplicates and principals):
            return BitMap()
        return bitmap_of(np.flatnonzero(np.isin(self.duplicates["principal"], principals)))

    def groups_near(self, wording: Wording) -> list[Group]:
        """The near-duplicates of a text, which need not be in its own group."""
        if not self.duplicates:
            return []
        near, _ = near_texts(self.duplicates.arrays, wording, partial(words_of, self.matter), MOST_TRIED)
        return [("first", number) for number in near]

    def quoting(self, sources: AbstractBitMap) -> dict[int, BitMap]:
        """For each later message that quotes any of these, whole, in part or edited: which."""
        if not self.threads:
            return {}
        links, copy_of, copies = self._quotations(), self.threads["copy_of"], defaultdict[int, BitMap](BitMap)
        for number in sources:
            if number < self.threads.count and copy_of[number] >= 0:
                copies[int(copy_of[number])].add(number)
        quoting, origins = defaultdict[int, BitMap](BitMap), copy_of[links["origin"]]
        chosen = np.isin(origins, list(copies))
        for number, origin in zip(links["number"][chosen].tolist(), origins[chosen].tolist(), strict=True):
            quoting[number] |= copies[origin]
        return dict(quoting)

    def quoted_by(self, sources: AbstractBitMap) -> BitMap:
        if not self.threads:
            return BitMap()
        links = self._quotations()
        return bitmap_of(links["origin"][np.isin(links["number"], numbers_in(sources))])

    def _quotations(self) -> np.ndarray:
        assert self.threads
        links = self.threads["links"]
        return links[links["place"] > 0]
