"""Where a release stands, for our own side."""

from dataclasses import dataclass
from functools import cached_property

from apps.coding.blindness import blind_to
from apps.documents.bulk import rows_having
from apps.documents.models import Document, document_key
from apps.matters.access import Access
from apps.productions.checks.keeping import Obstacle, obstacles_in
from apps.productions.guests.disputes import Outcome, disputes_of, outcomes_of
from apps.productions.guests.showing import Shelf
from apps.productions.models import Release


@dataclass(frozen=True)
class Disputed:
    outcome: Outcome
    document: str


@dataclass
class Standing:
    access: Access
    release: Release

    @cached_property
    def released(self) -> int:
        return self.release.documents.count() if self.release.has_opened else 0

    @cached_property
    def showing(self) -> int:
        is_open = self.release.state == Release.State.OPEN
        return len(Shelf(self.access, self.release).standing) if is_open else 0

    @property
    def taken_back(self) -> int:
        return self.released - self.showing

    @cached_property
    def guests(self) -> list[str]:
        return sorted(self.release.guests.values_list("username", flat=True))

    @cached_property
    def obstacles(self) -> list[Obstacle]:
        return obstacles_in(self.release.findings)

    @property
    def overridable(self) -> bool:
        return all(each.finding.overridable for each in self.obstacles)

    @cached_property
    def disputes(self) -> list[Disputed]:
        """The newest first, without those of documents that are withdrawn or that this person has to code blind."""
        matter, hidden = self.access.matter, blind_to(self.access.matter, self.access.user)
        disputes = [each for each in disputes_of(self.release).reverse() if each.released.number not in hidden]
        keys = [document_key(matter.pk, each.released.number) for each in disputes]
        present = Document.objects.exclude(state=Document.State.WITHDRAWN)
        names = dict(rows_having(present, "pk", keys, "identifier"))
        outcomes = zip(outcomes_of(self.release, disputes), keys, strict=True)
        return [Disputed(outcome, names[key]) for outcome, key in outcomes if key in names]

    @property
    def waiting(self) -> int:
        return sum(each.outcome.state == "waiting" for each in self.disputes)
