import pytest

from apps.documents.models import Document
from apps.matters.jobs import run_job
from apps.matters.models import Job
from apps.modeling.models import Review


def truth(name):
    return name.startswith(("pipe", "weld"))


class Team:
    """A supervisor who takes the protocol's steps, and a reviewer who codes rightly."""

    def __init__(self, review, sam, rae):
        self.review, self.sam, self.rae = review, sam, rae

    def choose(self, status=200, **settings):
        answer = self.sam.client.patch(f"{self.sam.url}protocol/", settings)
        assert answer.status_code == status, answer.content
        self.review.refresh_from_db()
        return answer.json()

    def step(self, name, **body):
        job = run_job(Job.objects.get(pk=self.sam.post(f"protocol/{name}/", 202, **body)["step"]["id"]))
        assert job.error == ""
        return self.sam.get("protocol/")

    def refused(self, name, status=409, **body):
        return self.sam.post(f"protocol/{name}/", status, **body)["detail"]

    def code(self, queue="ranked"):
        names = self.rae.post("next/", 200, count=200, queue=queue)["order"]
        for name in names:
            self.rae.decide(name, truth(name), queue=queue)
        return names

    def sample(self, kind, size):
        sample = self.sam.post("samples/", 201, kind=kind, size=size, seed="agreed")
        names = self.code(sample["queue"])
        self.sam.post(f"samples/{sample['id']}/finish/", 200)
        return names

    def frozen(self):
        """An SPL review, after one round that teaches both of the relevant topics."""
        self.choose(kind="spl", by_hand=True, rounds=1, round_size=8)
        self.sample("control", 12)
        self.step("start-round", source="search", query="weld OR golf")
        self.code()
        self.step("finish-round")
        return self.step("freeze")

    def found(self, query):
        answer = self.sam.client.get(f"{self.sam.matter_url}search/", {"q": query, "limit": 200})
        assert answer.status_code == 200, answer.content
        return {row["id"] for row in answer.json()["results"]}

    def table(self, name):
        return b"".join(self.sam.client.get(f"{self.sam.url}protocol/{name}.csv")).decode("utf-8-sig").splitlines()


@pytest.fixture
def team(review, desk, supervisor, reviewer):
    Review.objects.filter(pk=review.pk).update(seed=1)
    return Team(review, desk(supervisor), desk(reviewer))


@pytest.fixture
def numbers(review):
    return dict(Document.objects.of(review.matter).values_list("identifier", "number"))
