import pytest

from apps.coding.decisions import VIEWER, code_document
from apps.documents.models import Document
from apps.matters.jobs import run_job
from apps.search.rules import bases
from apps.search.searching import BadQuery, Searcher

API, PAGES = "/api/v1/matters/acme/rule-bases/", "/matters/acme/rule-bases/"
RULES = [{"query": "golf", "weight": -2}, {"query": "pipeline", "weight": 1}, {"query": "weld OR outing", "weight": 1}]


@pytest.fixture
def api(api_as, supervisor):
    return api_as(supervisor)


@pytest.fixture
def code(matter, supervisor):
    def decide(**values):
        for name, value in values.items():
            document = Document.objects.get(identifier=name)
            code_document(matter, document, {"Responsive": value}, key=name, origin=VIEWER, actor=supervisor)

    return decide


@pytest.fixture
def base(review, api, code):
    code(pipe0=True, pipe1=True, weld0=True, weld1=False, golf0=False, tax0=True, lunch0=False)
    body = {"name": "Leaks", "field": review.field_id, "rules": RULES, "scope": "NOT party"}
    return api.post(API, body, format="json").json()


def counts(row):
    return [row[name] for name in ("decides", "right", "wrong", "uncoded", "precision", "recall")]


def test_the_first_rule_that_hits_decides_and_each_count_has_its_search(matter, base, supervisor, pages_as):
    assessment = base["assessment"]
    golf, pipeline, weld = assessment["rules"]
    assert counts(golf) == [10, 1, 0, 9, 1, 1 / 3]
    assert counts(pipeline) == [10, 2, 0, 8, 1, 2 / 4]
    assert (weld["hits"], counts(weld)) == (30, [10, 1, 1, 8, 1 / 2, 1 / 4])
    assert counts(assessment["whole"]) == [20, 3, 1, 16, 3 / 4, 3 / 4]
    for row in (golf, pipeline, weld, assessment["whole"], assessment["rest"]):
        for name, query in row["searches"].items():
            assert len(Searcher(matter, True).search(query).documents) == row[name], query
    page = pages_as(supervisor).get(f"{PAGES}{base['id']}/").text
    assert all(Document.objects.get(identifier=name).get_absolute_url() in page for name in ("weld1", "tax0"))
    assert matter.decisions.count() == 7


def test_weights_are_summed_against_the_threshold(matter, base, api):
    changed = api.patch(f"{API}{base['id']}/", {"method": "weighted", "threshold": 2}, format="json").json()
    assert counts(changed["assessment"]["whole"])[:3] == [10, 2, 0]
    assert list(Searcher(matter, True).search("rulebase:leaks").documents) == list(range(10))


def test_a_large_matter_is_counted_by_a_job_and_new_coding_is_pointed_out(matter, base, api, code, monkeypatch):
    monkeypatch.setattr(bases, "QUICK", 0)
    one = f"{API}{base['id']}/"
    code(weld2=True)
    assert (base["behind"], api.post(one + "count/").json()["behind"]) == (False, True)
    run_job(matter.rule_bases.get().job)
    counted = api.get(one).json()
    assert (counted["behind"], counted["assessment"]["whole"]["right"]) == (False, 4)


def test_it_drives_a_queue_and_the_queue_follows_its_changes(review, base, api, api_as, member):
    def served(name):
        answer = api_as(member(name)).post(f"/api/v1/matters/acme/reviews/{review.pk}/next/", {"count": 2})
        return [document["id"] for document in answer.json()["documents"]]

    order = {"order": "rules", "order_argument": str(base["id"])}
    assert api.patch(f"/api/v1/matters/acme/reviews/{review.pk}/", order, format="json").status_code == 200
    assert served("ann") == ["pipe2", "pipe3"]
    api.patch(f"{API}{base['id']}/", {"rules": [{"query": "tax"}]}, format="json")
    assert served("bob") == ["tax1", "tax2"]
    assert "Choose another order" in api.delete(f"{API}{base['id']}/").json()["detail"]


def test_rules_come_from_the_vocabulary_and_from_a_phrase(base, api, supervisor, pages_as):
    one = f"{API}{base['id']}/"
    [seam] = api.get(one + "words/?prefix=SÉ").json()["words"]
    assert seam == {"query": "seam", "documents": 20, "relevant": 3, "not_relevant": 1, "speaks_for": True}
    assert api.get(one + "words/?prefix=holi").json()["words"] == []
    best = api.get(one + "words/").json()["words"]
    assert {word["query"] for word in best[:3]} == {"leak", "near", "pipeline"} and not best[-1]["speaks_for"]
    assert 'data-word="leak"' in pages_as(supervisor).get(f"{PAGES}{base['id']}/words/").text
    added = api.post(one + "rules/", {"phrase": 'Tax "forms"* (are'}, format="json").json()["assessment"]["rules"][-1]
    assert (added["query"], added["hits"]) == ('"tax forms are"', 10)


def test_the_editor_keeps_what_was_typed_on_a_mistake_or_a_clash(matter, base, api, supervisor, pages_as):
    def save(version, *queries):
        form = {"name": "Leaks", "method": "ordered", "threshold": 1, "version": version, "query": queries}
        rows = {"verdict": ["against"] * len(queries), "points": ["2"] * len(queries)}
        return pages_as(supervisor).post(f"{PAGES}{base['id']}/", form | rows)

    assert "soup <mark>(</mark>menu" in save(1, "tax", "soup (menu").text
    api.post(f"{API}{base['id']}/rules/", {"query": "added"}, format="json")
    clash = save(1, "typed").text
    assert all(text in clash for text in ("changed meanwhile", 'value="typed"', 'value="added"'))
    assert save(2, "typed", "").status_code == 302
    assert matter.rule_bases.get().rules == [{"query": "typed", "weight": -2}]


def test_a_rule_that_cannot_be_run_is_never_skipped(matter, base, api):
    one = f"{API}{base['id']}/"
    assessment = api.post(one + "rules/", {"query": "rulebase:leaks"}, format="json").json()["assessment"]
    assert assessment["whole"] is None and "contain itself" in assessment["rules"][0]["mistake"]["reason"]
    with pytest.raises(BadQuery, match="In rule 4 of Leaks"):
        Searcher(matter, True).search("rulebase:leaks")
    for body in ({"name": "LEAKS"}, {"name": "B", "rules": [{"query": "a", "weight": 0}]}, {"name": "B", "scope": "("}):
        assert api.post(API, body, format="json").status_code == 400
    assert api.delete(one).status_code == 204


def test_reviewers_see_nothing_of_it(matter, base, reviewer, supervisor, api_as, pages_as):
    for path in ("", f"{base['id']}/", f"{base['id']}/words/"):
        assert api_as(reviewer).get(API + path).status_code == pages_as(reviewer).get(PAGES + path).status_code == 404
    document = Document.objects.of(matter).first().get_absolute_url()
    assert ["rule-panel" in pages_as(user).get(document).text for user in (reviewer, supervisor)] == [False, True]
    with pytest.raises(BadQuery, match="no field named"):
        Searcher(matter, False).search("rulebase:leaks")
