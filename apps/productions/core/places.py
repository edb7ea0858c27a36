"""Where a volume's documents stand among its numbers, and the cells that say so."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from apps.productions.core.lineage import Lineage


class Places:
    """`spans` has each document's first counter and pages; `earlier` the first number of those in earlier volumes."""

    def __init__(
        self,
        spans: Mapping[int, tuple[int, int]],
        lineage: Lineage,
        bates: Callable[[int], str],
        earlier: Mapping[int, str],
    ) -> None:
        self.spans, self.lineage, self.bates, self.earlier = spans, lineage, bates, earlier
        self._family_range = lru_cache(maxsize=1)(self._range_below)

    def page_numbers(self, number: int, pages: int) -> list[str]:
        """A replacement uses every number of its original. If it is longer, its last pages take suffixes."""
        first, room = self.spans[number]
        numbers = [self.bates(counter) for counter in range(first, first + room)]
        return numbers + [f"{numbers[-1]}.{extra:04}" for extra in range(1, pages - room + 1)]

    def cells(self, number: int) -> dict[str, str]:
        first, pages = self.spans[number]
        begin, end = self._family_range(self.lineage.head(number))
        return {
            "BEGBATES": self.bates(first),
            "ENDBATES": self.bates(first + pages - 1),
            "BEGATTACH": begin,
            "ENDATTACH": end,
            "PARENTBATES": next(filter(None, map(self._begin, self.lineage.ancestors(number))), ""),
            "ATTACHBATES": "; ".join(filter(None, map(self._begin, self.lineage.children.get(number, ())))),
            "PRIORBATES": self.earlier.get(number, ""),
        }

    def _begin(self, number: int) -> str:
        return self.bates(self.spans[number][0]) if number in self.spans else self.earlier.get(number, "")

    def _range_below(self, head: int) -> tuple[str, str]:
        spans = [self.spans[number] for number in self.lineage.family(head) if number in self.spans]
        return self.bates(min(spans)[0]), self.bates(sum(max(spans)) - 1)
