from io import BytesIO

import numpy as np
import pytest

from apps.documents.builders import build_derived
from apps.matters.errors import Refusal
from apps.matters.jobs import run_job
from apps.matters.models import Job
from apps.matters.progress import silent
from apps.modeling.core import training
from apps.modeling.core.preparation import Preparation
from apps.modeling.portable.starting import start_from
from apps.modeling.preparation.changes import change_preparation
from apps.modeling.ranking import all_scores
from apps.modeling.reviews import create_review
from apps.modeling.rounds import run_round
from apps.protocols.models import Cut, Freeze
from apps.protocols.records import protocol_faults
from apps.protocols.steps import run_step
from tests.protocols.conftest import truth


def test_sal_serves_nothing_out_of_turn_and_trains_on_what_the_model_is_least_sure_of(team, numbers):
    assert team.rae.next(3)
    assert team.choose(kind="sal", round_size=4, patience=1)["stage"] == "control"
    assert team.rae.next() == [] and "sample" in team.rae.get("remaining/")["awaited"]
    assert "control set comes first" in team.refused("start-round")
    read = team.sample("control", 12)
    assert "settled" in team.choose(409, kind="cal")["detail"]
    assert "seed set comes first" in team.refused("freeze")
    assert "At character" in team.refused("start-round", 400, source="search", query="(weld")
    assert "finds no document" in team.refused("start-round", 400, source="search", query="zebra")
    team.step("start-round")
    assert "4 still to be read" in team.refused("finish-round")
    read += (seeds := team.code())
    assert [name[:4] for name in seeds] == ["pipe"] * 4 and "Round 1" in team.rae.get("remaining/")["awaited"]

    state, scores = team.step("finish-round"), np.abs(all_scores(team.review))
    assert (state["stage"], state["to_read"], state["rounds"][0]["trained_on"]) == ("training", 4, 4)
    run_step(Job.objects.latest("pk"), silent)  # As after a crash.
    assert team.sam.get("protocol/") == state
    doubted = sorted((name for name in numbers if name not in read), key=lambda name: scores[numbers[name]])
    assert team.code() == doubted[:4]
    while (state := team.step("finish-round"))["stage"] == "training":
        team.code()
    assert "stable" in state["sentence"] and len(team.table("rounds")) == len(state["rounds"]) + 1
    assert "chooses its own" in team.refused("start-round", 400, source="search", query="golf")


def test_accepted_predictions_can_be_searched_and_are_nobodys_decisions(team, desk, supervisor, pages_as):
    state, decisions = team.frozen(), team.review.matter.decisions.count()
    assert "one of" in team.refused("cut", 400, depth=33)
    at = next(row for row in state["curve"] if row["measured"]["depth"] == 30)
    state = team.sam.post("protocol/cut/", 200, depth=30, accept=True)
    accepted = team.found("predicted:relevant")
    assert len(accepted) == at["uncoded"] == state["sizes"]["accepted"] > 3 and all(map(truth, accepted))
    assert state["stage"] == "validation" and team.rae.next() == []
    assert team.review.matter.decisions.count() == decisions and not accepted & team.found("Responsive:*")
    assert sum('"accepted"' in line for line in team.table("predictions")) == len(accepted)
    found = len(team.found("Responsive:yes"))
    dashboard = team.sam.get("dashboard/")
    assert (dashboard["found"], dashboard["forecast"], dashboard["sentence"]) == (found, None, state["sentence"])
    assert team.sam.client.patch(f"{team.sam.url}certificate/", {"certify": True}).status_code == 409
    other = create_review(team.review.matter, name="On", request="leak", field=team.review.field, actor=None)
    assert desk(supervisor, other).get("certificate/")["found"] == found
    assert team.rae.client.get(f"{team.rae.url}protocol/").status_code == 404

    team.sample("elusion", 100)  # All that is unread, so the figures are exact.
    state = team.sam.get("protocol/")
    assert state["stage"] == "done" and state["validation"]["precision"]["low"] == 1
    assert list(state["validation"]["recall"].values()) == pytest.approx([(found + len(accepted)) / 20] * 3)
    assert state["sentence"] in pages_as(supervisor).get(f"/matters/acme/reviews/{team.review.pk}/protocol/").text
    assert state["sentence"] in team.table("validation")[-1]
    assert (team.found("predicted:relevant"), team.found("predicted:accepted")) == (set(), accepted)


def test_a_frozen_model_outlasts_decisions_a_rebuild_new_preparation_and_a_load(team, add_texts):
    matter = team.review.matter
    team.frozen()
    team.sam.post("protocol/cut/", 200, depth=30)
    before, above = team.table("predictions"), team.rae.next(60)
    assert set(above) == team.found("predicted:review")
    for name in team.found("predicted:irrelevant AND lunch"):  # A model that still learned would turn to lunch.
        team.sam.decide(name, True)
    run_job(change_preparation(matter, Preparation(weighting="binary"), actor=None).job)
    build_derived(matter, silent, "rebuild")
    add_texts(pipelate="pipeline leak near the weld seam", lunchlate="lunch menu with soup")
    team.rae.post("release/")
    assert (team.table("predictions"), team.rae.next(60)) == (before, above)
    assert team.found("predicted:none") == {"pipelate", "lunchlate"}

    state = team.step("extend")
    assert state["unclassed"] == 0 and state["freeze"]["agreement"] > 0.7
    assert set(team.rae.next(60)) == {*above, "pipelate"} and "lunchlate" in team.found("predicted:irrelevant")
    assert set(team.table("predictions")) - set(before) == {
        line for line in team.table("predictions") if "late" in line
    }
    assert list(protocol_faults(matter)) == []

    team.sam.post("requests/", 201, request="pipeline leaks and lunches", change="widening")
    assert "meaning has changed" in team.refused("cut", depth=50)
    assert team.sam.post("protocol/unfreeze/", 200, reason="Wider")["stage"] == "control"
    assert team.rae.next() == [] and team.found("predicted:review") == set()

    Cut.objects.filter(pk=Cut.objects.last().pk).update(levels=[99.0])
    Freeze.objects.filter(extends=None).update(scores=b"\0" * 240)
    faults = " ".join(protocol_faults(matter))
    assert all(words in faults for words in ("do not match the audit log", "was altered", "are not what"))


@pytest.mark.parametrize("kind", ["cal", "sal", "spl", "similarity"])
def test_a_control_document_never_trains_under_any_protocol_or_as_any_seed(team, numbers, monkeypatch, kind):
    team.choose(kind=kind, **{"mix": [1, 1, 1]} if kind == "cal" else {"round_size": 5})
    given_up = team.sam.post("samples/", 201, kind="control", size=10, seed="first")
    unread = team.rae.post("next/", 200, count=99, queue=given_up["queue"])["order"]
    team.sam.post(f"samples/{given_up['id']}/abandon/", 200, reason="Too small")
    held = {*unread, *team.sample("control", 12)}
    learnt_from, examples, rows = set(), training.examples, training.document_rows
    monkeypatch.setattr("apps.modeling.core.layout.examples", lambda *of: learnt_from.update(of[2]) or examples(*of))
    if kind == "similarity":  # The first rows that it asks for are the seeds'.
        asked = []
        monkeypatch.setattr(training, "document_rows", lambda *of: asked.append(of[1]) or rows(*of))

    assert "No document is left" in team.sam.post("seeds/", 400, kind="chosen", documents=sorted(held))["detail"]
    for seeds in ({"kind": "search", "query": "weld", "count": 3}, {"kind": "random", "count": 3}):
        assert not held & set(team.code(team.sam.post("seeds/", 201, **seeds)[0]["queue"]["key"]))
    if kind == "cal":
        for name in unread:
            team.rae.decide(name, truth(name))
        run_round(team.review)
    else:
        team.step("start-round", source="search", query="pipeline OR lunch")
        served = team.code()
        team.step("finish-round")
        assert not held & {*served, *team.code()}
        team.sam.decide(unread[0])
        team.step("freeze")
    if kind == "similarity":
        assert len(asked[0]) == 11
        learnt_from.update(asked[0])
    assert learnt_from and not learnt_from & {numbers[name] for name in held}


def test_similarity_sends_only_the_grey_area_to_reviewers(team, supervisor, pages_as):
    team.choose(kind="similarity")
    for name in ("pipe0", "lunch0", "golf0", "tax0"):
        team.sam.decide(name, truth(name))
    assert team.step("start-round", source="coded")["stage"] == "freeze"
    assert team.step("freeze")["nearness"][6] == {"cosine": 0.4, "relevant": 9, "irrelevant": 27, "grey": 20}
    page, url = pages_as(supervisor), f"/matters/acme/reviews/{team.review.pk}/protocol/"
    assert "does not explain that classing" in page.get(url.replace("protocol/", "model/")).text
    with pytest.raises(Refusal, match="trains no model"):
        start_from(team.review, BytesIO(), name="model.json", actor=None)
    assert "two cosines" in page.post(url, {"step": "cut", "near_relevant": 2}).text
    page.post(url, {"step": "cut", "near_relevant": 0.4, "near_irrelevant": 0.4, "accept": "true"})
    assert team.found("predicted:relevant") == {f"pipe{n}" for n in range(1, 10)}
    assert [name[:4] for name in team.rae.next(60)] == ["weld"] * 10 + ["part"] * 10


def test_a_review_that_has_read_everything_needs_no_elusion_test(team):
    team.frozen()
    team.sam.post("protocol/cut/", 200, depth=100)
    assert len(team.code()) == 40 and "Every document has been read" in team.sam.get("protocol/")["sentence"]


def test_a_mix_brings_other_documents_into_a_cal_queue(team, supervisor, pages_as):
    page, url = pages_as(supervisor), f"/matters/acme/reviews/{team.review.pk}/protocol/"
    assert "Mix of the queue" in page.get(url).text
    assert page.post(url, {"step": "settings", "ranked": 1, "uncertain": 0, "diverse": 1}).status_code == 302
    run_round(team.review)
    served = [name[:3] for name in team.rae.next(10)]
    assert 5 <= served.count("pip") <= 7 and len(set(served)) >= 4
    team.rae.post("release/")
    team.choose(mix=None)
    assert {name[:3] for name in team.rae.next(10)} == {"pip"}


def test_bad_settings_are_refused_and_change_nothing(team):
    for settings, words in (
        ({"kind": "tar"}, "one of"),
        ({"mix": [0, 0, 0]}, "above 0"),
        ({"kind": "spl", "mix": [1, 1, 1]}, "no setting mix"),
        ({"kind": "spl", "rounds": 0}, "from 1 to 100"),
    ):
        assert words in team.choose(400, **settings)["detail"]
    assert (team.review.protocol, team.review.protocol_options) == ("cal", {})
    assert "no steps" in team.refused("freeze", 400)
