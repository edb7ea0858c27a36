"""The order of a volume's documents, and what ties each to its family."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from pyroaring import AbstractBitMap


class Lineage:
    """`parents` has the parent of each attachment in these documents' families, whether it goes out or not."""

    def __init__(self, documents: AbstractBitMap, parents: Mapping[int, int]) -> None:
        self.documents, self.parents = documents, parents
        self.children: dict[int, list[int]] = defaultdict(list)
        for child in sorted(parents):
            self.children[parents[child]].append(child)

    def ancestors(self, number: int) -> Iterator[int]:
        """The nearest first."""
        while number in self.parents:
            yield (number := self.parents[number])

    def head(self, number: int) -> int:
        return [number, *self.ancestors(number)][-1]

    def family(self, head: int) -> Iterator[int]:
        """Each member straight after its parent, however much later it was loaded."""
        waiting = [head]
        while waiting:
            yield (number := waiting.pop())
            waiting += reversed(self.children.get(number, ()))

    def order(self) -> Iterator[int]:
        for head in sorted({self.head(number) for number in self.documents}):
            yield from (number for number in self.family(head) if number in self.documents)
