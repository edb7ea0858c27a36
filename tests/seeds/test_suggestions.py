import random
from uuid import uuid4

import numpy as np
import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st
from pyroaring import BitMap

from apps.coding import ledger
from apps.coding.holding_out import hold_out
from apps.coding.models import Decision
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.core.preparation import Preparation
from apps.modeling.core.suggesting import Evidence
from apps.modeling.inputs import recipe_of
from apps.modeling.preparation.changes import build, change_preparation
from apps.modeling.replay.replaying import replaying
from apps.modeling.reviews import create_review
from apps.modeling.rounds import run_round
from apps.modeling.suggestions.models import Suggester, Training
from apps.modeling.suggestions.predictions import predictions_of
from apps.modeling.suggestions.switching import send_those_behind, set_suggesting
from apps.modeling.suggestions.training import suggest_again, suggestion_faults
from apps.modeling.tasks import suggest
from apps.queues.side_queues import open_side_queue

TOPICS = {"advice": "counsel legal advice", "mixed": "draft contract comments", "lunch": "lunch soup menu"}
FIRST = {"advice": 0, "mixed": 20, "lunch": 40}


@pytest.fixture
def review(matter, add_texts):
    filler = random.Random(0)
    add_texts(**{f"{k}{n}": f"{text} w{filler.randrange(9)}" for k, text in TOPICS.items() for n in range(20)})
    return create_review(matter, name="Advice", request="legal advice", certify=False, actor=None)


@pytest.fixture
def teach(review):
    """teach("Hot", advice=True) codes the first 15 documents of a topic, and trains the field's suggestions."""

    def teach(name, values=None, count=15, how=Decision.How.READ, **topics):
        field = review.matter.fields.get(name=name)
        values = values or {FIRST[topic] + n: value for topic, value in topics.items() for n in range(count)}
        origin = {"field": field, "level": 1, "how": how, "purpose": "review", "queue": "viewer"}
        with writing(review.matter, None) as write:
            made = [Decision(number=n, value=value, key=uuid4().hex, **origin) for n, value in values.items()]
            ledger.append(write, made, "decisions.made")
        set_suggesting(field, active=True, actor=None)
        suggest(field.pk)
        return field

    return teach


def hints(desk, document):
    return [each["label"] for each in desk.client.get(f"{desk.matter_url}documents/{document}/suggestions/").json()]


def found(desk, query):
    answer = desk.client.get(f"{desk.matter_url}search/", {"q": query})
    return answer.json()["count"] if answer.status_code == 200 else answer.status_code


@pytest.mark.usefixtures("unconfined")
def test_each_kind_of_field_suggests_and_decides_nothing(review, teach, desk, reviewer, sam):
    privilege = teach("Privilege", advice="Withhold", mixed="Redact", lunch="None")
    teach("Basis", advice=["Attorney-client", "Work product"], mixed=["Common interest"])
    teach("Hot", mixed=True, lunch=False, advice=False)
    rae, decisions = desk(reviewer), Decision.objects.count()
    assert hints(rae, "advice19") == ["Likely privileged: Withhold", "Likely Attorney-client, Work product"]
    assert hints(rae, "mixed19") == ["Likely privileged: Redact", "Likely Common interest", "Likely hot"]
    assert not any("privileged" in hint or "None" in hint for hint in hints(rae, "lunch19"))
    served = {each["id"]: each for each in rae.post("next/", 200, count=20)["documents"]}["advice19"]
    assert (served["suggestions"][0]["values"], served["values"]) == (["Withhold"], {})
    assert Decision.objects.count() == decisions
    chances = predictions_of(privilege).chances
    assert sum(chances[choice].astype(float) for choice in privilege.choices) == pytest.approx(np.ones(60), abs=0.01)

    queries = ["likelyPrivilege:*", '"likely Privilege":redact', "chancePrivilege:<0.5", "likelyPrivilege:None"]
    assert [found(sam, query) for query in queries] == [40, 20, 20, 400]
    assert found(rae, queries[0]) == 400
    listed = sam.client.get(f"{sam.matter_url}suggestions/").json()[1]["values"]
    assert [found(sam, each["query"]) for each in listed[1:]] == [each["documents"] for each in listed[1:]]


def test_nothing_is_suggested_without_enough_evidence(teach, sam, pages_as, supervisor):
    hot = teach("Hot", count=9, advice=True, lunch=False)
    assert "Needs 1 more coded so" in pages_as(supervisor).get("/matters/acme/suggestions/").text
    teach("Hot", count=20, how=Decision.How.BULK, advice=True, lunch=False)
    assert not predictions_of(hot).chances
    chance = random.Random(1)
    teach("Hot", {number: chance.random() < 0.75 for number in range(60)})
    assert predictions_of(hot).evidence[True].suggested
    assert not predictions_of(hot).likely()


def test_a_field_that_is_only_ever_ticked_can_learn_from_what_was_left_empty(teach, sam):
    teach("Confidentiality", lunch="None", mixed="None")
    hot = teach("Hot", advice=True)
    assert hints(sam, "advice19") == []
    assert sam.client.put(f"{sam.matter_url}suggestions/{hot.pk}/", {"active": True, "empty_is_no": True}).json()
    suggest(hot.pk)
    assert hints(sam, "advice19") == ["Likely hot"]
    sam.client.put(f"{sam.matter_url}suggestions/{hot.pk}/", {"active": False})
    assert hints(sam, "advice19") == []


@pytest.mark.usefixtures("unconfined")
def test_blind_work_and_a_reviews_own_field_get_no_hint(review, teach, desk, reviewer, sam, pages_as):
    teach("Hot", advice=True, lunch=False)
    teach("Responsive", advice=True, lunch=False)
    rae = desk(reviewer)
    assert (hints(rae, "advice19"), hints(sam, "advice19")) == (["Likely hot"], ["Likely responsive", "Likely hot"])
    assert "Likely hot" in pages_as(reviewer).get("/matters/acme/documents/19/").text
    with writing(review.matter, None) as write:
        queue = open_side_queue(write, review, name="Sample", numbers=[19], blind=True, members=[reviewer])
    assert rae.post("next/", 200, queue=queue.key)["documents"][0]["suggestions"] == []
    assert "Likely hot" not in pages_as(reviewer).get("/matters/acme/documents/19/").text
    assert rae.client.get(f"{rae.matter_url}documents/advice19/suggestions/").status_code == 409


def test_a_waiting_round_runs_before_the_suggestions_are_done(review, teach):
    teach("Hot", advice=True, lunch=False)
    assert review.rounds.get().finished_at < Training.objects.get().finished_at


def test_a_lost_file_is_reported_sent_for_and_rebuilt(review, teach, sam):
    teach("Hot", advice=True, lunch=False)

    def is_sent():
        Suggester.objects.update(due_at=(now := timezone.now()))
        send_those_behind()
        return Suggester.objects.get().due_at > now

    assert not is_sent()
    Training.objects.get().path.write_bytes(b"torn")
    assert hints(sam, "advice19") == []
    assert list(suggestion_faults(review.matter, documents=60)) == ["The suggestions for Hot are missing or damaged."]
    assert is_sent()
    suggest_again(review.matter, silent)
    assert not list(suggestion_faults(review.matter, documents=60))
    assert len({training.digest for training in Training.objects.all()}) == 1


def test_predictions_are_features_of_other_fields_reviews_but_carry_no_control_document(review, teach, sam):
    teach("Responsive", count=12, advice=True, lunch=False)
    hot = teach("Hot", advice=True, lunch=False)
    assert "predictions" not in recipe_of(review)
    build(change_preparation(review.matter, Preparation(predictions=True), actor=None).job, silent)
    assert recipe_of(review)["predictions"] == [predictions_of(hot).training.pk]

    with writing(review.matter, None) as write:
        hold_out(write, review.field, BitMap([13, 14, 53]))
    assert "predictions" not in recipe_of(review)
    suggest(hot.pk)
    clean = predictions_of(hot).training
    teach("Hot", {13: False, 14: False, 53: True})
    assert predictions_of(hot).training != clean
    assert predictions_of(hot).training.digest == clean.digest

    run_round(review)
    used = review.rounds.latest("number")
    assert "Hot: yes" in [row["word"] for row in sam.get("documents/advice19/explanation/")["contributions"]]
    for number in (0, 1):
        teach("Hot", {number: False})
    assert not Training.objects.get(pk=used.settings["predictions"][0]).path.exists()
    with replaying(used) as replay:
        assert replay.same
        assert replay.fitted.columns[-1] == 2**31


@settings(max_examples=60)
@given(st.integers(10, 500), st.integers(10, 500), st.integers(0, 500), st.integers(0, 500))
def test_trust_needs_more_than_a_guess_and_is_never_lost_by_being_right(examples, others, right, wrong):
    if Evidence(examples, others, True, right + wrong, right).trusted:
        assert right / (right + wrong) > max(0.5, examples / (examples + others))
        assert Evidence(examples, others, True, right + wrong + 1, right + 1).trusted
