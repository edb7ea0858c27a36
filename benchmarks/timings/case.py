"""The matter on a served site, and the things in it that steps of furnishing and timing name."""

from functools import cached_property

from apps.documents.models import Document, Given
from apps.matters.models import User
from benchmarks.timings.inputs import BROKEN, FORMATTED, PAPER, Inputs
from benchmarks.timings.sites import Kept
from benchmarks.timings.visitor import API, PARTNER, REVIEWER, Visitor


class Case(Visitor):
    def __init__(self, kept: Kept, url: str) -> None:
        super().__init__(url)
        self.size, self.folder, self.inputs = kept.size, kept.folder, Inputs(kept.spliced)
        self.spliced, self.chance = kept.spliced, self.inputs.chance
        self.review = self.matter.reviews.earliest("pk")
        self.at = f"reviews/{self.review.pk}/"
        self.draw_afresh("")

    def draw_afresh(self, seed: str) -> None:
        """For changes, since those of an earlier run cannot be made again."""
        self.inputs.start(f"{seed} {self.matter.jobs.count()} {self.matter.decisions.count()}")

    def document(self, by: str = PARTNER) -> Document:
        """At random, of those that the person may open."""
        number = self.chance.choice(self._given) if by == REVIEWER else self.chance.randrange(self.size)
        return Document.objects.numbered(self.matter, [number]).get()

    def stretch(self, count: int) -> str:
        """A query for so many documents, from a random place."""
        first = self.chance.randrange(self.size - count)
        return f"id:spliced-{first:08}..spliced-{first + count - 1:08}"

    def move_on(self) -> None:
        """An attorney decides again as before. The ledger moves, so no figure can be reused, and a round begins."""
        document = self.document(REVIEWER)
        relevant = self.review.field.codings.filter(number=document.number, value=True).exists()
        decision = {"document": document.identifier, "relevant": relevant}
        self.send("POST", f"{API}{self.at}decisions/", by=REVIEWER, json=decision).checked()

    @cached_property
    def papers(self) -> list[Document]:
        """PDFs. The first is redacted."""
        return self._mail(name=PAPER)

    @cached_property
    def broken(self) -> list[Document]:
        return [each for each in self._mail(name=BROKEN) if each.exception]

    @cached_property
    def formatted(self) -> list[Document]:
        return self._mail(subject=FORMATTED)

    @cached_property
    def _given(self) -> list[int]:
        given = Given.objects.filter(matter=self.matter, user=User.objects.get(username=REVIEWER), number__lt=self.size)
        return list(given.order_by("number").values_list("number", flat=True))

    def _mail(self, **having: str) -> list[Document]:
        return list(Document.objects.of(self.matter, self.size).filter(**having))
