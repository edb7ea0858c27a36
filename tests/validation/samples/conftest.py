import pytest

from apps.coding import ledger
from apps.coding.models import Decision
from apps.documents.models import Document
from apps.matters.writes import writing


class Sampling:
    """A supervisor who draws samples, and a reviewer who codes them rightly."""

    def __init__(self, sam, rae):
        self.sam, self.rae = sam, rae

    @staticmethod
    def truth(name):
        return name.startswith(("pipe", "weld"))

    def draw(self, kind, size, status=201, **more):
        return self.sam.post("samples/", status, kind=kind, size=size, **more)

    def served(self, sample):
        return self.rae.post("next/", 200, count=200, queue=sample["queue"])["order"]

    def code(self, sample, names=None):
        names = self.served(sample) if names is None else names
        return {name: self.rae.decide(name, self.truth(name), queue=sample["queue"])["key"] for name in names}

    def get(self, sample):
        return self.sam.get(f"samples/{sample['id']}/")

    def post(self, sample, action, status=200, **body):
        return self.sam.post(f"samples/{sample['id']}/{action}/", status, **body)

    def finished(self, kind, size, **more):
        self.code(sample := self.draw(kind, size, **more))
        return self.post(sample, "finish")

    def table(self, sample, name):
        return b"".join(self.sam.client.get(f"{self.sam.url}samples/{sample['id']}/{name}.csv")).decode("utf-8-sig")


@pytest.fixture
def sampling(desk, supervisor, reviewer):
    return Sampling(desk(supervisor), desk(reviewer))


@pytest.fixture
def numbers(review):
    return dict(Document.objects.of(review.matter).values_list("identifier", "number"))


@pytest.fixture
def unread(review, numbers, supervisor):
    """unread(names, True, how) gives documents a value that nobody read them for."""

    def code(names, value, how=Decision.How.BULK):
        with writing(review.matter, supervisor) as write:
            terms = {"field": review.field, "value": value, "how": how, "level": 1, "purpose": "review", "queue": how}
            made = [Decision(number=numbers[name], key=f"{write.counters.ledger}:{name}", **terms) for name in names]
            ledger.append(write, made, "decisions.made")

    return code
