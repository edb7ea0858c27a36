from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.coding import ledger
from apps.coding.fields import change_field, create_field
from apps.coding.models import Decision, Level
from apps.documents.revising import content_of, revise_document
from apps.documents.sets import store_set
from apps.matters.errors import Refusal
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.suggestions.switching import set_suggesting
from apps.modeling.suggestions.training import suggest_again
from apps.productions.checks.checking import query_of_set
from apps.productions.models import PrivilegeSample
from apps.productions.privilege.checking import privilege_faults
from apps.productions.privilege.claims import claims_in
from apps.productions.privilege.screen import screen_state
from apps.search.indexing import update_index
from apps.search.searching import Searcher

HITS = {"header", "quoted", "firm", "converted", "term", "claimed"}
CLAIM = {"Privilege": "Redact", "Basis": ["Work product"]}


def test_only_an_allowed_readers_decision_clears_a_hit_and_changes_flag_it_again(case, matter, reviewer):
    def uncleared():
        return case.names(Searcher(matter, supervises=True).search("screen:uncleared").documents)

    assert uncleared() == HITS | {"stray"}
    assert [(e["hits"], e["uncleared"]) for e in case.get("privilege/")["entries"]] == [(3, 3), (1, 1), (2, 1)]
    case.code("header", {"Privilege": "None"})
    case.code("quoted", {"Privilege": "None"}, level=Level.SECOND, how=Decision.How.BULK)
    case.code("firm", {"Privilege": "None"}, reviewer, level=Level.SECOND)
    assert uncleared() == HITS | {"stray"}

    for served in case.next(queue="all:").values():
        case.decide(served, "None")
    assert not uncleared()
    assert not claims_in(matter).any

    case.code("header", CLAIM, reviewer)
    with writing(matter, None) as write:
        revise_document(write, case["firm"], replace(content_of(case["firm"]), text="more"), why="OCR")
    case.post("privilege/", 200, attorneys="Doe, Jane <new@acme.com>\nBob Doe")
    case.add({"late": {"text": "privileged"}, "later": {"text": "lunch"}})
    assert uncleared() == {"header", "firm", "plain", "late"}
    assert [each["reasons"][0][:27] for each in case.next().values()] == [
        "Flagged again: someone has ",
        "Flagged again: the document",
        "Flagged again: a new entry ",
    ]

    with writing(matter, None) as write:
        revise_document(write, case["later"], replace(content_of(case["later"]), text="dinner"), why="OCR")
    assert "later" in uncleared()
    update_index(matter, silent)
    assert "later" not in uncleared()

    assert "Someone saved version 2" in case.post("privilege/", 409, terms="legal", version=1)["detail"]
    assert "searches Responsive" in case.post("privilege/", 400, terms="Responsive:yes")["detail"]
    assert not list(privilege_faults(matter))
    matter.privilege_screens.filter(version=1).update(entries=[])
    matter.clearances.filter(pk=matter.clearances.first().pk).update(audit=1)
    assert [fault[:14] for fault in privilege_faults(matter)] == ["Version 1 of t", "The clearance "]


def test_changing_the_fields_drops_no_claim(case, matter, supervisor):
    field = matter.fields.get(name="Privilege")
    change_field(field, name="Call", choices=["None", "Redact", "Withhold", "Counsel only"], actor=supervisor)
    added = create_field(matter, name="Privileged?", kind="yes_no", actor=supervisor)
    case.code("plain", {"Privileged?": True})
    case.code("firm", {"Basis": ["Work product"]})
    case.code("term", {"Call": "Counsel only"})
    change_field(field, retired=True, actor=supervisor)
    with pytest.raises(Refusal, match="claims privilege for 1 doc"):
        change_field(added, name="Flag", actor=supervisor)
    assert case.names(claims_in(matter).withhold) == {"claimed", "plain", "firm", "term"}

    case.decide(case.next()["claimed"], False, values={})
    assert case.names(claims_in(matter).withhold) == {"plain", "firm", "term"}


def test_two_readers_never_get_one_document_and_clear_only_what_they_saw(case, matter, reviewer, pages_as):
    rae = case.api_as(reviewer)
    case.post("privilege/next/", 404, rae)
    assert pages_as(reviewer).get("/matters/acme/privilege/review/").status_code == 404
    assert case.sam.put("/api/v1/matters/acme/privilege/readers/", {"readers": ["RAE"]}).status_code == 200
    assert "/privilege/" in pages_as(reviewer).get("/matters/acme/history/").text

    case.post("highlight-lists/", 201, name="Days", colour="blue", terms="monday")
    hers, his = case.next(rae, count=2, html=True), case.next(count=2)
    assert (list(hers), list(his)) == (["header", "quoted"], ["firm", "converted"])
    assert hers["quoted"]["reasons"] == ["Attorneys: Jane Doe"]
    assert 'data-term="Jane Doe"' in hers["quoted"]["html"]
    assert 'data-term="monday"' in hers["quoted"]["html"]

    assert "Basis is required" in case.decide(hers["header"], "Withhold", 400, rae, values={})["detail"]
    saves = [case.decide(hers["header"], "Withhold", 201, rae, key="k") for _ in range(2)]
    assert saves[0] == saves[1]
    assert case.names(screen_state(matter).cleared) == {"header"}
    case.post("privilege/undo/", 204, rae, key="k")
    assert not screen_state(matter).cleared
    assert list(case.next(rae, count=2)) == ["header", "quoted"]

    case.code("quoted", CLAIM)
    assert "claimed privilege" in case.decide(hers["quoted"], "None", 409, rae)["detail"]
    case.post("privilege/", 200, attorneys="Jane Doe\nAl Fry")
    assert "new entry" in case.decide(hers["header"], "None", 409, rae)["detail"]
    case.decide(case.next(rae)["header"], "None", 201, rae)

    case.post("privilege/skips/", 204, rae, document="quoted")
    assert "quoted" not in case.next(rae)
    assert list(case.next()) == ["firm", "converted", "quoted"]
    matter.privilege_leases.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert set(case.next(rae)) == HITS - {"header", "quoted"}
    listed = store_set(matter, Searcher(matter, supervises=True).search("id:(file OR header OR stray)").documents)
    assert set(case.next(queue=f"all:{query_of_set(listed)}")) == {"file", "stray"}


def test_the_model_adds_hits_and_what_it_has_not_scored_is_not_passed(matter, supervisor, add_texts):
    texts = {f"advice{n}": f"counsel advises settlement exposure z{'z' * n}" for n in range(31)}
    texts |= {f"lunch{n}": f"lunch menu soup friday y{'y' * n}" for n in range(31)}
    add_texts(**texts)
    field = matter.fields.get(name="Privilege")
    set_suggesting(field, active=True, actor=supervisor)
    origin = {"field": field, "level": 1, "how": "read", "purpose": "review", "queue": "viewer"}
    made = [Decision(number=n, value="Withhold" if n < 31 else "None", key=str(n), **origin) for n in range(1, 61)]
    with writing(matter, supervisor) as write:
        ledger.append(write, made, "decisions.made")
    suggest_again(matter, silent)
    add_texts(new="lunch")
    state = screen_state(matter)
    assert list(state.uncleared - state.claimed) == [0, 62]
    assert (0 in state.modelled, list(state.unscreened)) == (True, [62])


def test_a_sample_bounds_what_is_left_and_stays_on_record(case, matter, pages_as, supervisor):
    case.add({f"more{n}": {"text": "lunch"} for n in range(10)})
    case.decide(case.next()["term"], "None")
    everything = {"query": "NOT id:stray"}
    assert case.get("privilege/samples/size/?query=NOT id:stray&share=0") == {"size": 13, "frame": 13, "uncleared": 4}
    case.post("privilege/samples/", 201, size=2, **everything)
    case.post("privilege/samples/", 409, size=2)
    case.post("privilege/samples/1/close/", 400)
    assert case.post("privilege/samples/1/close/", 200, reason="Too small")["most_left"] is None

    sample = case.post("privilege/samples/", 201, size=8, **everything)
    served = list(case.next(queue=sample["queue"]).values())
    assert not any(each["reasons"] or "Privilege" in each["values"] or each["id"] in HITS - {"term"} for each in served)
    for each, value in zip(served, ["Withhold", *["None"] * 7], strict=True):
        assert case.get("privilege/samples/")["results"][1]["most_left"] is None
        case.decide(each, value, queue=sample["queue"], key=each["id"])
    closed = case.post("privilege/samples/2/close/", 200)
    # Were 5 of the 13 privileged, 8 draws would find one or none with a chance of 41 in 1,287; were 4, of 153.
    assert (closed["read"], closed["privileged"], closed["most_left"]) == (8, 1, 3)
    case.post("privilege/undo/", 409, queue=sample["queue"], key=served[0]["id"])
    page = pages_as(supervisor).get("/matters/acme/privilege/samples/").text
    assert "at most 3 privileged documents" in page
    assert "Too small" in page

    assert not list(privilege_faults(matter))
    PrivilegeSample.objects.filter(serial=1).delete()
    PrivilegeSample.objects.update(privileged=[], drawn=list(range(8)))
    assert list(privilege_faults(matter)) == [
        "Privilege sample 2 does not follow from its seed.",
        "Privilege sample 2 is not as it was closed.",
        "Privilege sample 1 was deleted.",
    ]
