import hashlib
import json
from contextlib import suppress
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.matters.progress import silent
from apps.modeling.core import portable
from apps.modeling.core.preparation import Preparation
from apps.modeling.preparation.changes import build, change_preparation
from apps.modeling.reviews import create_review
from apps.modeling.tasks import train

PLAIN = portable.binding(Preparation())
WELDS = json.loads(portable.Portable(PLAIN, -1.0, {"crack": 20.0, "unheard": 1.0}).dumps())


@pytest.fixture
def source(other, desk, supervisor):
    """The desk of a trained review in the other matter."""
    review = create_review(other, name="Welds", request="defects", certify=False, actor=None)
    source = desk(supervisor, review)
    for n in range(3):
        source.decide(f"zweld{n}")
        source.decide(f"zsoup{n}", relevant=False)
    train(review.pk)
    source.review = review
    return source


def start(sam, content):
    body = {"kind": "model", "file": SimpleUploadedFile("model.json", content)}
    return sam.client.post(sam.url + "seeds/", body, format="multipart")


def test_a_review_in_another_matter_starts_from_the_file(source, other, review, sam):
    content = source.client.post(source.url + "portable/", {}).content
    entry = other.audit_entries.get(event="model.exported")
    assert entry.details["digest"] == hashlib.sha256(content).hexdigest()
    assert b"zenith" not in content.lower()
    sam.post("requests/", 201, request="golf", change="wording")
    train(review.pk)
    assert "weld" not in {name[:4] for name in sam.next(20)}
    sam.post("release/")
    assert start(sam, content).status_code == 201
    assert start(sam, content).status_code == 409
    train(review.pk)
    assert {name[:4] for name in sam.next(20)} == {"golf", "weld"}


def test_people_domains_names_and_numbers_stay_behind_unless_asked_for(source):
    def exported(**pruning):
        return set(source.post("portable/", 200, **pruning)["weights"])

    plain = exported()
    guarded = {"person:ann.lee@zenith.example", "domain:zenith.example", "lee", "4471"}
    assert guarded.isdisjoint(plain)
    assert guarded <= exported(include=list(portable.GUARDED))
    assert exported(keep=["lee"]) - plain == {"lee"}
    assert plain - exported(without=["Welding", "crack"]) == {"weld", "subject:weld", "crack"}


def test_the_terms_that_were_read_are_those_exported_though_rounds_go_on(source, pages_as, supervisor):
    client, page = pages_as(supervisor), f"/matters/zenith/reviews/{source.review.pk}/model/export/"
    assert "come from the client" in client.get(page).text
    shown = source.get("portable/")
    for n in range(3, 6):
        source.decide(f"zsoup{n}")
        train(source.review.pk)
    weights = client.post(page, {"round": shown["round"], "struck": "seam\r\nlot", "words": "Soups"}).json()["weights"]
    assert weights.items() < {each["term"]: each["weight"] for each in shown["terms"]}.items()
    assert {"seam", "lot", "soup", "crack"} & set(weights) == {"crack"}
    assert "not at hand" in source.post("portable/", 409, round=99)["detail"]


def test_a_bad_file_is_refused_with_the_reason(review, sam):
    for content, reason in [
        (b"\x80\x04\x95 a pickle", "not JSON"),
        (b"[" * 100_000, "nested"),
        (b" " * (portable.MOST_BYTES + 1), "larger than 10 MB"),
        (b'{"a": 1, "a": 2}', "'a' twice"),
        ({"format": "other"}, "not an exported model"),
        ({"version": 2}, "version 2"),
        ({"weights": {"crack": "1,5"}}, "weight of 'crack'"),
        ({"weights": {"crack": float("nan")}}, "weight of 'crack'"),
        ({"intercept": 10**400}, "intercept"),
        ({"weights": {"unheard": 1}}, "None of its terms"),
        ({"preparation": {}}, "must give"),
        ({"preparation": PLAIN | {"stemming": "none"}}, "stemming is none in the model and english here"),
    ]:
        answer = start(sam, content if isinstance(content, bytes) else json.dumps(WELDS | content).encode())
        assert answer.status_code == 400
        assert reason in answer.json()["detail"]
    assert sam.get("seeds/") == []


def test_a_model_is_set_aside_when_the_preparation_changes_under_it(review, sam):
    assert "1 of its 2 terms" in start(sam, json.dumps(WELDS).encode("utf-16")).json()[0]["opening"]
    build(change_preparation(review.matter, Preparation(weighting="binary"), actor=None).job, silent)
    train(review.pk)
    assert "Not in use" in sam.get("seeds/")[0]["opening"]
    assert sam.next(1)[0].startswith("pipe")


def test_simulate_starts_from_a_model(review, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "topics").write_text('{"id": "t", "request": "golf"}')
    (tmp_path / "qrels").write_text("t 0 weld0 1")
    (tmp_path / "model").write_text(json.dumps(WELDS))
    command = ["simulate", "acme", "--topics=topics", "--qrels=qrels", "--run=run"]
    for options, first in [([], "golf"), (["--model=model"], "weld")]:
        call_command(*command, *options, stdout=StringIO())
        assert (tmp_path / "run").read_text().split()[2].startswith(first)
    with pytest.raises(CommandError, match="qrels cannot be used"):
        call_command(*command, "--model=qrels")


@settings(max_examples=40)
@given(st.dictionaries(st.text(min_size=1), st.floats(-1e6, 1e6), min_size=1), st.floats(-9, 9))
def test_a_model_comes_back_as_it_was_written(weights, intercept):
    model = portable.Portable(PLAIN, intercept, weights)
    assert portable.parse(model.dumps().encode()) == model


@settings(max_examples=60)
@given(
    st.sampled_from([*WELDS, *PLAIN]),
    st.recursive(
        st.none() | st.booleans() | st.floats() | st.text(), lambda v: st.dictionaries(st.text(), v), max_leaves=3
    ),
)
def test_any_damage_is_refused_or_leaves_a_sound_model(name, value):
    damaged = WELDS | ({name: value} if name in WELDS else {"preparation": PLAIN | {name: value}})
    with suppress(portable.BadModel):
        model = portable.parse(json.dumps(damaged).encode())
        assert all(abs(weight) <= portable.HEAVIEST for weight in [model.intercept, *model.weights.values()])
        assert portable.parse(model.dumps().encode()) == model
