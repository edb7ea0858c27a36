"""A pack while it is being filled in. All text that users wrote passes through `quote`."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date, datetime
from zoneinfo import ZoneInfo

from apps.matters.models import Counters, Matter
from apps.modeling.models import Review
from apps.reports.core.pack import tables
from apps.reports.core.pack.material import WorkProduct
from apps.reports.core.pack.tables import Documents
from apps.validation.core.drawing import sealed


class Draft:
    def __init__(self, matter: Matter, included: Collection[str]) -> None:
        self.matter, self.included, self.pack = matter, included, tables.Pack()
        self.counters = Counters.objects.get(pk=matter.pk)
        self.reviews = list(matter.reviews.all())
        # The pack's names for the ledger's queues. A blind queue that is not here keeps its decisions out.
        self.queues = {review.queue: self.subject(review) for review in self.reviews}
        self.imports: dict[str, str] = {}

    def subject(self, review: Review) -> str:
        return f"review {self.reviews.index(review) + 1}"

    def import_name(self, job: int | str) -> str:
        return self.imports.setdefault(str(job), f"import {len(self.imports) + 1}")

    def day(self, moment: datetime) -> date:
        return moment.astimezone(ZoneInfo(self.matter.time_zone)).date()

    def count(self, subject: str, counts: Mapping[str, int]) -> None:
        self.pack.counts += [tables.Count(subject, name, number) for name, number in counts.items()]

    def group(self, subject: str, groups: Mapping[str, Iterable[int]]) -> None:
        self.pack.groups += [tables.Group(subject, name, Documents(numbers)) for name, numbers in groups.items()]

    def seed(self, subject: str, seed: str, *, secret: bool, first_turn: int = 1) -> None:
        self.pack.seeds.append(tables.Seed(subject, first_turn, sealed(seed), "" if secret else seed))

    def quote(self, kind: WorkProduct, subject: str, name: str, text: str) -> None:
        if kind in self.included and text.strip():
            self.pack.work_product.append(tables.Text(kind.value, subject, name, text.strip()))
