"""The families of a set of documents, read from the database in bulk."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from more_itertools import chunked
from pyroaring import AbstractBitMap, BitMap

from apps.documents.models import NUMBER_MASK, Document, document_key
from apps.matters.models import Matter

ROWS_A_QUERY = 500


class Member(NamedTuple):
    parent: int | None
    head: int
    state: str
    kind: str
    name: str
    sha256: str  # Empty if it has no native, or an empty one.


def rows_of(matter: Matter, numbers: AbstractBitMap, *columns: str, by: str = "pk") -> Iterator[tuple[Any, ...]]:
    """The number and these columns of each of the documents or, `by` "head", of all that are below them."""
    # Each query is read to its end: under an open one, SQLite refuses a job's progress once anyone else has written.
    for some in chunked(numbers, 50 if "text__content" in columns else ROWS_A_QUERY):
        documents = Document.objects.filter(**{f"{by}__in": [document_key(matter.pk, number) for number in some]})
        yield from documents.order_by("pk").values_list("number", *columns)


class Kin:
    """Every member of these documents' families, whatever its state."""

    def __init__(self, matter: Matter, numbers: AbstractBitMap) -> None:
        self.members: dict[int, Member] = {}
        self.children: dict[int, list[int]] = defaultdict(list)
        self._read(matter, numbers, "pk")
        heads = BitMap(member.head for member in self.members.values())
        self._read(matter, heads - numbers, "pk")
        self._read(matter, heads, "head")
        for number, member in self.members.items():
            if member.parent is not None:
                self.children[member.parent].append(number)

    def _read(self, matter: Matter, numbers: AbstractBitMap, by: str) -> None:
        rows = rows_of(matter, numbers, "parent", "head", "state", "kind", "name", "sha256", "size", by=by)
        for number, parent, head, state, kind, name, sha256, size in rows:
            above, top = parent and parent & NUMBER_MASK, head & NUMBER_MASK if head else number
            self.members[number] = Member(above, top, state, kind, name, sha256 if size else "")

    def in_state(self, state: str) -> BitMap:
        return BitMap(number for number, member in self.members.items() if member.state == state)

    def ancestors(self, number: int) -> Iterator[int]:
        """The nearest first."""
        while number in self.members and (parent := self.members[number].parent) is not None:
            yield (number := parent)

    def above(self, numbers: AbstractBitMap) -> dict[int, BitMap]:
        """For each document that holds any of these, which."""
        held: dict[int, BitMap] = defaultdict(BitMap)
        for number in numbers:
            for ancestor in self.ancestors(number):
                held[ancestor].add(number)
        return dict(held)

    def below(self, numbers: AbstractBitMap) -> BitMap:
        return BitMap(number for number in self.members if any(each in numbers for each in self.ancestors(number)))

    def has_family(self, number: int) -> bool:
        """Others for review, that is: a message with only a logo stands alone."""
        below = self.children.get(number, ())
        return self.members[number].parent is not None or any(not self.members[child].state for child in below)
