import pytest

from apps.documents.models import Document
from apps.search.searching import Searcher

API = "/api/v1/matters/acme/"


@pytest.fixture
def sam(supervisor, api_as):
    return api_as(supervisor)


@pytest.fixture
def save(sam):
    """save("Name", "query") gives the saved search's id."""

    def make(name, query, client=sam, **more):
        answer = client.post(API + "saved-searches/", {"name": name, "query": query, **more})
        assert answer.status_code == 201, answer.content
        return answer.json()["id"]

    return make


@pytest.fixture
def found(matter):
    def search(query, supervises=True):
        numbers = list(Searcher(matter, supervises).search(query).documents)
        return set(Document.objects.numbered(matter, numbers).values_list("identifier", flat=True))

    return search


@pytest.fixture
def scope_to(review, sam, save):
    """scope_to("query") saves that search under its own text, and makes it the review's scope."""

    def choose(query, **more):
        search = save(query, query, **more)
        answer = sam.put(f"{API}reviews/{review.pk}/scope/", {"search": search})
        assert answer.status_code == 200, answer.content
        review.refresh_from_db()
        return search

    return choose
