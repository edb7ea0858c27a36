import pytest

from apps.analytics.analyses import analyze
from apps.analytics.clusters.reading import clusters_of
from apps.documents.models import Document
from apps.documents.revising import withdraw_documents
from apps.matters.jobs import run_job
from apps.matters.models import Job
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.reviews import create_review
from apps.modeling.rounds import run_round
from apps.queues.side_queues import open_side_queue
from apps.search.searching import BadQuery, Searcher

API, PAGES = "/api/v1/matters/acme/clusterings/", "/matters/acme/clusters/"
WORDS = {
    "pipe": "pipeline leak valves welding corrosion pressure",
    "golf": "golf caddies fairway putter bunker clubhouse",
    "tax": "taxes deduction refund auditor receipts withholding",
}


def texts(numbers):
    """Each lacks another of its topic's words."""
    return {
        f"{name}{n}": " ".join(word for place, word in enumerate(words.split()) if place != n % 6)
        for name, words in WORDS.items()
        for n in numbers
    }


def found(matter, query):
    numbers = Searcher(matter, supervises=False).search(query).documents
    return set(Document.objects.numbered(matter, list(numbers)).values_list("identifier", flat=True))


def key_of(matter, name):
    return next(key for key in clusters_of(matter).by_key if key and name in found(matter, f"cluster:{key}"))


@pytest.fixture
def review(matter, add_texts):
    add_texts(**texts(range(5)), blank="")
    analyze(matter, silent, ["clusters"])
    return create_review(matter, name="Leaks", request="pipeline leak", certify=False, actor=None)


def test_clusters_keep_their_numbers_through_loads_and_miss_no_new_document(matter, review, add_texts):
    key = key_of(matter, "pipe0")
    assert found(matter, f"cluster:{key}") == {f"pipe{n}" for n in range(5)}
    assert set(clusters_of(matter).by_key[key].terms) & set(WORDS["pipe"].split())
    assert found(matter, "cluster:none") == {"blank"}
    for wrong, reason in [("9", "no cluster 9"), ("x", "such as 3"), ("5/1", "no clustering number 5")]:
        with pytest.raises(BadQuery, match=reason):
            found(matter, f"cluster:{wrong}")

    add_texts(late="a pipeline with corrosion")
    assert "late" in found(matter, f"cluster:{key}")
    fit = clusters_of(matter).edition.facts["fit"]
    add_texts(**{f"soup{n}": "soup salad dessert menu" for n in range(30)}, later="leak of valves")
    analyze(matter, silent, ["clusters"])
    assert clusters_of(matter).edition.facts["fit"] != fit
    assert found(matter, f"cluster:{key}") == {"late", "later", *(f"pipe{n}" for n in range(5))}
    assert found(matter, f"cluster:{key_of(matter, 'soup0')}") == {f"soup{n}" for n in range(30)}

    golf = key_of(matter, "golf0")
    with writing(matter, None) as write:
        withdraw_documents(write, list(range(5, 10)))
    analyze(matter, silent, ["clusters"])
    assert clusters_of(matter).by_key[golf].terms == []


def test_a_further_clustering_starts_from_picked_documents(matter, review, add_texts, api_as, pages_as, supervisor):
    api = api_as(supervisor)
    for body, reason in [
        ({}, "from 2 to 100"),
        ({"k": 90}, "more documents"),
        ({"centres": ["tax0", "nope"]}, "'nope'"),
        ({"centres": ["tax0", "blank"]}, "no words"),
        ({"centres": ["tax0", "golf0"], "k": 3}, "not 3"),
    ]:
        assert reason in api.post(API, body, format="json").json()["detail"]
    made = api.post(API, {"centres": ["tax0", "golf0", "pipe0"], "distance": "euclidean"}, format="json").json()
    url = f"{API}{made['id']}/"
    assert (api.get(url).status_code, api.delete(url).status_code) == (409, 409)
    assert "No clusters yet" in pages_as(supervisor).get(f"{PAGES}{made['id']}/").text
    assert run_job(Job.objects.get(pk=made["job"])).state == "done"
    add_texts(late="refund of taxes")
    analyze(matter, silent, ["clusters"])
    first = api.get(url).json()["clusters"][0]
    assert first["documents"] == 6
    assert found(matter, first["query"]) == {"late", *(f"tax{n}" for n in range(5))}
    assert (api.delete(url).status_code, api.get(url).status_code) == (204, 404)
    assert matter.audit_entries.filter(event__startswith="clustering.").count() == 2


def test_labelled_centres_are_decisions_and_coverage_queues_the_rest(matter, review, api_as, desk, supervisor):
    api, key = api_as(supervisor), key_of(matter, "pipe0")
    cluster, coverage = f"{API}0/clusters/{key}/", f"{API}0/coverage/"

    def seed(**labels):
        return api.post(f"{cluster}seeds/", {"review": review.pk, "labels": labels}, format="json").json()

    assert "'golf0'" in seed(golf0=True)["detail"]
    seeded = seed(pipe0=True, pipe1=False, pipe2=None)
    assert (seeded["labelled"], seeded["waiting"]) == (2, 1)
    run_round(review)
    shown = api.get(cluster, {"review": review.pk}).json()
    assert [shown["cluster"][name] for name in ("read", "relevant")] == [2, 1]
    assert shown["central"] and set(shown["central"]) <= {"pipe3", "pipe4"}
    scores = {row["key"]: row["score"] for row in api.get(f"{API}0/", {"review": review.pk}).json()["clusters"]}
    assert max(scores, key=scores.get) == key

    gaps = api.get(coverage, {"review": review.pk}).json()
    assert {gap["cluster"]["key"] for gap in gaps} == set(scores) - {key}
    queue = api.post(coverage, {"review": review.pk}, format="json").json()["queue"]
    served = desk(supervisor).post("next/", 200, queue=queue)["documents"]
    assert sorted(document["id"][:-1] for document in served) == ["golf", "tax"]
    assert "No cluster is left" in api.post(coverage, {"review": review.pk}, format="json").json()["detail"]

    with writing(matter, None) as write:
        open_side_queue(write, review, name="Blind", numbers=range(5), purpose="blind", members=[supervisor])
    shown = api.get(cluster, {"review": review.pk}).json()
    assert (shown["cluster"]["read"], shown["cluster"]["score"], shown["central"]) == (0, None, [])


def test_pages_are_for_supervisors_and_a_refused_form_keeps_its_labels(matter, review, pages_as, supervisor, reviewer):
    Document.objects.update(subject="<script>x</script>")
    sam, rae, cluster = pages_as(supervisor), pages_as(reviewer), f"{PAGES}0/{key_of(matter, 'pipe0')}/"
    for url in (PAGES, f"{PAGES}?colour=score", f"{PAGES}0/coverage/", f"{PAGES}clusterings/", cluster):
        assert (sam.get(url).status_code, rae.get(url).status_code) == (200, 404)
    assert sam.get(f"{PAGES}0/99/").status_code == 404
    central = sam.get(cluster).context["central"][0][0]
    page = sam.post(cluster, {"to": "new", "name": "More", f"label:{central}": "no"}).text
    assert "A new review needs this" in page and 'value="no" checked' in page and "<script>x" not in page
    assert not matter.decisions.exists()
    assert "2 documents queued" in sam.post(f"{PAGES}0/coverage/", {"each": 2, "only": "1"}, follow=True).text
