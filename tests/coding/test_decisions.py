import pytest

from apps.coding.decisions import Origin, code_document
from apps.coding.ledger import ledger_faults
from apps.coding.models import Coding, Decision, Level
from apps.documents.models import Document
from apps.modeling.judgments import judgments_of

pytestmark = pytest.mark.usefixtures("unconfined")


@pytest.fixture
def rae(desk, reviewer):
    return desk(reviewer)


@pytest.fixture
def code(matter, review, supervisor):
    def save(value, **origin):
        document, key = Document.objects.get(identifier="pipe0"), str(Decision.objects.count())
        origin = Origin("viewer", **origin)
        code_document(matter, document, {"Responsive": value}, key=key, origin=origin, actor=supervisor)

    return save


def test_a_decision_sent_twice_is_recorded_once(rae):
    assert rae.decide("pipe0", key="k") == rae.decide("pipe0", key="k")
    assert Decision.objects.count() == 1


@pytest.mark.parametrize("other", [("pipe1", True), ("pipe0", False)])
def test_a_key_cannot_be_reused_for_another_decision(rae, other):
    rae.decide("pipe0", key="k")
    assert "key" in rae.decide(*other, key="k", status=409)["detail"]


def test_two_people_may_use_the_same_key(rae, desk, supervisor):
    rae.decide("pipe0", key="1")
    desk(supervisor).decide("pipe1", key="1")
    assert rae.get()["coded"] == 2


def test_a_change_of_mind_is_appended_and_undoing_it_restores_the_earlier_value(rae):
    rae.decide("pipe0", True)
    rae.decide("pipe0", False, key="second")
    assert rae.coding("pipe0")["values"] == {"Responsive": False}
    rae.post("undo/", key="second")
    coding = rae.coding("pipe0")
    assert coding["values"] == {"Responsive": True}
    assert [save["in_force"] for save in coding["history"]] == [False, False, True]


def test_a_higher_level_outranks_a_later_decision(rae, code):
    code(False, level=Level.SECOND)
    rae.decide("pipe0", True)
    assert rae.coding("pipe0")["values"] == {"Responsive": False}


def test_a_control_document_never_trains_whoever_codes_it_later(review, rae, code):
    code(True, purpose=Decision.Purpose.CONTROL)
    rae.decide("pipe0")
    assert (len(judgments_of(review).settled), len(judgments_of(review).training)) == (1, 0)


def test_a_blind_decision_changes_and_shows_nothing(review, rae, code):
    code(True, purpose=Decision.Purpose.BLIND)
    assert rae.coding("pipe0") == {"values": {}, "history": []}
    assert len(judgments_of(review).rows) == 0


def test_privilege_needs_a_basis(rae):
    refusal = rae.decide("pipe0", values={"Privilege": "withhold"}, status=400)
    assert refusal["detail"] == "Basis is required when Privilege is Redact or Withhold."
    assert not Decision.objects.exists()
    rae.decide("pipe0", values={"privilege": "withhold", "Basis": ["work product"]})
    assert rae.coding("pipe0")["values"] == {"Responsive": True, "Privilege": "Withhold", "Basis": ["Work product"]}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"Colour": "red"}, "no field named"),
        ({"Hot": "yes"}, "true or false"),
        ({"Privilege": "Maybe"}, "not a choice"),
        ({"Basis": [{}]}, "not a choice"),
        ({"Notes": "x" * 20_001}, "20,000"),
        ({"responsive": False}, "own field"),
    ],
)
def test_a_bad_value_is_refused_by_name(rae, values, cause):
    assert cause in rae.decide("pipe0", values=values, status=400)["detail"]


@pytest.mark.parametrize("body", [{"document": "pipe0"}, {"document": "pipe0", "relevant": None}, {"relevant": True}])
@pytest.mark.parametrize("encoding", ["json", "multipart"])
def test_a_decision_without_its_verdict_is_not_taken_for_a_no(rae, body, encoding):
    body = {name: "" if value is None and encoding != "json" else value for name, value in body.items()}
    assert rae.client.post(rae.url + "decisions/", body, format=encoding).status_code in (400, 415)


def test_coding_from_the_viewer_takes_a_document_off_the_queue(rae):
    (held,) = rae.next(1)
    answer = rae.client.post(f"{rae.matter_url}documents/{held}/coding/", {"values": {"Responsive": True}})
    assert answer.status_code == 201
    assert held not in rae.next(5)


def test_history_holds_ones_own_decisions_only(rae, desk, supervisor):
    rae.decide("pipe0", values={"Notes": "see\0 me"})
    desk(supervisor).decide("pipe1")
    (save,) = rae.client.get(f"{rae.matter_url}decisions/").json()["results"]
    assert (save["document"], save["values"]) == ("pipe0", {"Responsive": True, "Notes": "see me"})


@pytest.mark.parametrize(
    ("tamper", "named"),
    [
        (lambda: Decision.objects.filter(position=2).update(value=False), "Decision 2 was altered"),
        (lambda: Decision.objects.filter(position=3).delete(), "Decision 3 was altered or deleted"),
        (lambda: Coding.objects.filter(number=1).update(value=False), "document number 1 does not follow"),
    ],
)
def test_tampering_is_found(matter, rae, tamper, named):
    for n in range(3):
        rae.decide(f"pipe{n}")
    assert list(ledger_faults(matter)) == []
    tamper()
    assert named in " ".join(ledger_faults(matter))


def test_a_field_outside_values_is_refused_and_not_dropped(rae):
    assert "Privilege" in rae.decide("pipe0", Privilege="Withhold", status=400)


def test_an_id_that_no_database_could_hold_is_not_found(rae):
    assert rae.client.get(f"{rae.matter_url}documents/a%00b/coding/").status_code == 404
