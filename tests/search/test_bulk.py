import pytest

from apps.coding import ledger
from apps.coding.decisions import Origin, code_document
from apps.coding.fields import change_field, lowers_privilege
from apps.coding.models import Decision, Field, Level
from apps.documents.models import Document
from apps.matters.jobs import retry_job, run_job
from apps.matters.models import Job
from apps.modeling.judgments import judgments_of
from apps.modeling.reviews import revise_request
from apps.search.bulk import applying, previewing
from apps.search.searching import Searcher

API = "/api/v1/matters/acme/"
WITHHOLD = {"Privilege": "Withhold", "Basis": ["Work product"]}


class Office:
    def __init__(self, matter, api, reviewer):
        self.matter, self.api, self.reviewer = matter, api, reviewer

    def post(self, path, status, **body):
        answer = self.api.post(f"{API}bulk-actions/{path}", body)
        assert answer.status_code == status, answer.content
        return answer.json()

    def preview(self, values, **body):
        return self.post("", 201, values=values, **(body if "documents" in body else {"q": "pipeline", **body}))

    def finish(self, action, step="start", **body):
        run_job(Job.objects.get(pk=self.post(f"{action['id']}/{step}/", 202, **body)["job"]["id"]))
        assert list(ledger.ledger_faults(self.matter)) == []
        return self.api.get(f"{API}bulk-actions/{action['id']}/").json()

    def read(self, identifier, values, level=Level.FIRST):
        document, key = Document.objects.get(identifier=identifier), str(Decision.objects.count())
        code_document(self.matter, document, values, key=key, origin=Origin("viewer", level=level), actor=self.reviewer)

    def values(self, identifier):
        return self.api.get(f"{API}documents/{identifier}/coding/").json()["values"]

    def count(self, query):
        return len(Searcher(self.matter, True).search(query).documents)


@pytest.fixture
def office(review, supervisor, reviewer, api_as, monkeypatch):
    monkeypatch.setattr(applying, "CHUNK", 4)
    monkeypatch.setattr(applying, "LONGEST_PAUSE", 0)
    return Office(review.matter, api_as(supervisor), reviewer)


def taught(review):
    return {int(row["number"]): bool(row["relevant"]) for row in judgments_of(review).training}


def test_only_what_was_previewed_is_coded_and_peoples_decisions_are_kept(office, review, add_texts, desk, supervisor):
    office.read("pipe0", {"Responsive": True})
    office.read("pipe1", {"Responsive": False})
    office.read("pipe2", {"Responsive": True}, Level.SECOND)
    action = office.preview({"responsive": False})
    counts = {name: action["counts"][name] for name in ("will_change", "same", "read", "higher_level")}
    assert (action["selected"], counts) == (10, {"will_change": 7, "same": 1, "read": 1, "higher_level": 1})

    add_texts(late="another pipeline")
    office.read("pipe3", {"Responsive": True})
    review.refresh_from_db()
    calls = review.calls
    done = office.finish(action)
    assert (done["state"], done["coded"], done["passed_over"]) == ("coded", 6, 1)
    assert (office.values("late"), office.count("Responsive:yes"), office.count(f"bulk:{action['id']}")) == ({}, 3, 6)
    review.refresh_from_db()
    assert review.calls == calls + 1
    assert taught(review) == {0: True, 1: False, 2: True, 3: True}
    assert desk(supervisor).get("dashboard/")["read"] == 4
    assert not any(name.startswith("pipe") for name in desk(supervisor).next(60))
    assert office.api.get(f"{API}documents/pipe9/coding/").json()["history"][0]["how"] == "bulk"

    Decision.objects.filter(how="bulk", number=9).update(how="read")
    assert "was altered" in next(ledger.ledger_faults(office.matter))


@pytest.mark.parametrize("value", [False, None])
def test_a_bulk_value_over_a_read_one_leaves_its_training(office, review, value):
    office.read("pipe0", {"Responsive": True})
    assert taught(review) == {0: True}
    office.finish(office.preview({"Responsive": value}), allow=["read"])
    assert (office.values("pipe0").get("Responsive"), taught(review)) == (value, {0: True})

    revise_request(review, request="small leaks", change="narrowing", actor=office.reviewer)
    review.refresh_from_db()
    assert taught(review) == {}


def test_training_is_on_request_and_asks_before_it_replaces_a_persons_lesson(office, review):
    office.read("pipe0", {"Responsive": True})
    office.finish(office.preview({"Responsive": False}), allow=["read"])
    again = office.preview({"Responsive": False}, train=True)
    assert (again["counts"]["will_change"], again["counts"]["read"]) == (9, 1)
    office.finish(again)
    assert taught(review) == {0: True} | dict.fromkeys(range(1, 10), False)
    office.finish(again, "undo")
    assert taught(review) == {0: True}


def test_privilege_is_lowered_only_when_that_itself_is_allowed(office):
    office.read("pipe0", WITHHOLD)
    office.finish(office.preview(WITHHOLD, documents=["pipe1"]))
    action = office.preview({"Privilege": "None"})
    assert (action["counts"]["privilege"], action["counts"]["read"]) == (2, 1)
    assert office.finish(action, allow=["read"])["coded"] == 8
    assert office.values("pipe0") == office.values("pipe1") == WITHHOLD
    office.finish(office.preview({"Privilege": "None"}), allow=["privilege"])
    assert (office.values("pipe0")["Privilege"], office.values("pipe1")["Privilege"]) == ("Withhold", "None")


@pytest.mark.parametrize(
    ("name", "choices", "old", "new", "lowers"),
    [
        ("Privilege", [], "Redact", "Withhold", False),
        ("Privilege", [], "None", None, False),
        ("Priv", ["Redact", "Withhold"], "Withhold", "Redact", True),
        ("Privileged", [], True, False, True),
        ("Privileged", [], False, None, False),
        ("Privilege basis", [], ["A"], ["A", "B"], False),
        ("Privilege basis", [], ["A", "B"], ["A"], True),
        ("Hot", [], True, False, False),
    ],
)
def test_what_lowers_privilege(name, choices, old, new, lowers):
    assert lowers_privilege(Field(name=name, choices=choices), old, new) == lowers


def test_required_fields_are_not_left_empty_unasked(office):
    office.read("pipe0", {"Basis": ["Work product"]})
    office.read("pipe1", {"Basis": ["Work product"]})
    action = office.preview({"Privilege": "Redact"})
    assert (action["counts"]["required"], action["counts"]["will_change"]) == (8, 2)
    assert action["counts"]["requirements"] == ["Basis is required when Privilege is Redact or Withhold."]
    office.read("pipe1", {"Basis": None})
    assert office.finish(action)["coded"] == 1
    assert office.finish(office.preview({"Privilege": "Redact"}), allow=["required"])["coded"] == 9


def test_undo_restores_earlier_values_and_leaves_later_ones(office, review, pages_as, supervisor):
    office.read("pipe0", {"Responsive": True})
    action = office.finish(office.preview({"Responsive": False, "Hot": False}), allow=["read"])
    office.read("pipe1", {"Responsive": True})
    made = Decision.objects.count()
    undone = office.finish(action, "undo")
    assert (undone["state"], undone["undone"], undone["decided_since"]) == ("undone", 10, 1)
    assert office.values("pipe0") == office.values("pipe1") == {"Responsive": True}
    assert (office.count("Hot:*"), list(judgments_of(review).coded)) == (0, [0, 1])
    office.finish(action, "undo")
    assert Decision.objects.count() == made + 20
    assert "on 1 a later decision stands" in pages_as(supervisor).get("/matters/acme/bulk-actions/").text


def test_an_interrupted_job_goes_on_where_it_stopped_and_an_undo_stops_it(office):
    def stop_at(place):
        def watcher(stage, done, *_):
            if done == place:
                raise OSError("disk full")

        return watcher

    action = office.preview({"Hot": True})
    job = Job.objects.get(pk=office.post(f"{action['id']}/start/", 202)["job"]["id"])
    run_job(job, stop_at(4))
    retry_job(job, actor=None)
    run_job(job, stop_at(8))
    assert Decision.objects.count() == 8
    office.post(f"{action['id']}/start/", 409, allow=["read"])
    assert office.finish(action, "undo")["undone"] == 8
    retry_job(job, actor=None)
    assert (run_job(job).state, office.count("Hot:*")) == ("done", 0)


def test_a_large_preview_is_a_job(office, monkeypatch):
    monkeypatch.setattr(previewing, "COUNTED_AT_ONCE", 0)
    monkeypatch.setattr(previewing, "MOST_TICKED", 2)
    office.read("pipe0", {"Hot": True})
    office.read("lunch1", {"Hot": True})
    action = office.preview({"Hot": True}, q="pipeline OR golf")
    office.post(f"{action['id']}/start/", 409)
    run_job(Job.objects.get(pk=action["job"]["id"]))
    done = office.finish(action)
    assert (done["counts"]["same"], done["coded"]) == (1, 19)


def test_bad_requests_code_nothing(office, reviewer, supervisor, api_as):
    hot = {"values": {"Hot": True}}
    for body, reason in [
        (hot, "either"),
        ({**hot, "query": "golf", "q": ""}, "not part of"),
        ({**hot, "q": "(golf"}, "At character"),
        ({**hot, "q": "nowhere"}, "no documents"),
        ({**hot, "documents": ["pipe0", "pipe99"]}, "pipe99"),
        ({"q": "", "values": {"Hot": "yes"}}, "true or false"),
        ({"q": "", "values": {"Notes": "x"}, "train": True}, "nothing here to train"),
    ]:
        assert reason in str(office.post("", 400, **body))
    action = office.preview({"Hot": True})
    office.post(f"{action['id']}/undo/", 409)
    theirs = api_as(reviewer)
    assert theirs.get(f"{API}bulk-actions/").status_code == 404
    assert theirs.post(f"{API}bulk-actions/{action['id']}/start/").status_code == 404
    change_field(office.matter.fields.get(name="Hot"), retired=True, actor=supervisor)
    assert "retired" in office.post(f"{action['id']}/start/", 400)["detail"]
    assert not Decision.objects.exists()


@pytest.mark.usefixtures("unconfined")
def test_one_row_is_undone_only_by_whoever_coded_it(office, reviewer, api_as):
    theirs = api_as(reviewer)
    theirs.post(f"{API}documents/pipe0/coding/", {"values": {"Hot": True}, "key": "k"})
    assert office.api.post(f"{API}decisions/undo/", {"key": "k"}).status_code == 400
    assert office.values("pipe0") == {"Hot": True}
    assert theirs.post(f"{API}decisions/undo/", {"key": "k"}).status_code == 204
    assert office.values("pipe0") == {}
