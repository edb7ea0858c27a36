"""Changing a matter's text preparation: the job, the record, the page, the API and `simulate --prepare`."""

import json
import shutil

import pytest
from django.core.management import CommandError, call_command

from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import retry_job, run_job
from apps.matters.progress import silent
from apps.modeling.checking import model_faults
from apps.modeling.core.preparation import DEFAULT, Preparation
from apps.modeling.features import current_features, features_folder, rebuild_features, update_features
from apps.modeling.preparation import changes
from apps.modeling.preparation.changes import change_preparation, history
from apps.modeling.preparation.models import PreparationVersion
from apps.modeling.ranking import newest_round
from apps.modeling.rounds import run_round

API, PAGE = "/api/v1/matters/acme/preparation/", "/matters/acme/preparation/"
PAIRS = Preparation(word_ngrams=2, weighting="bm25")
SIGNED = {f"m{n}": f"Note {n} costs $5\n\nAnn Lee, Senior Counsel, <b>Acme</b> Pipelines" for n in range(6)}


class Killed(BaseException):
    """Nothing catches it, so the job is left running."""


def die(*arguments, **options):
    raise Killed


def states(matter):
    return [entry.state for entry in history(matter)]


def form(**options):
    return {name: value for name, value in (DEFAULT.options() | options).items() if value is not False}


def test_review_goes_on_during_a_change_and_is_ranked_again_after(review, desk, reviewer, supervisor):
    matter, served = review.matter, []
    run_round(review)
    version = change_preparation(matter, PAIRS, reason="Agreed", actor=supervisor)

    def review_meanwhile(*progress):
        run_round(review)
        served.append((newest_round(review).preparation_version, desk(reviewer).next(1)[0][:4], states(matter)))

    assert run_job(version.job, review_meanwhile).state == "done"
    assert served == [(0, "pipe", ["building", "in force"])]
    run_round(review, only_if_called=True)
    assert newest_round(review).preparation_version == 1
    assert [(entry.state, entry.rounds) for entry in history(matter)] == [("in force", 1), ("replaced", 2)]
    [document] = desk(reviewer).post("next/", 200, count=1)["documents"]
    assert {"pipeline", "leak"} <= set(document["highlights"])
    saved, published = matter.audit_entries.filter(event__startswith="preparation.").order_by("position")
    assert (saved.actor, published.event) == ("sam", "preparation.in_force")
    assert json.loads(saved.details_json)["changes"] == {"word_ngrams": 2, "weighting": "bm25"}


def test_the_options_that_a_fit_reads_reach_the_round(review):
    run_job(
        change_preparation(review.matter, Preparation(selection=5, latent="lsa", latent_dimensions=3), actor=None).job
    )
    assert list(features_folder(review.matter).glob("latent/*.vectors"))
    run_round(review)
    assert [newest_round(review).settings[name] for name in ("selection", "latent")] == [5, "lsa"]


def test_loads_rebuilds_and_repairs_keep_the_preparation(matter, add_texts):
    run_job(change_preparation(matter, PAIRS, actor=None).job)
    add_texts(a="side letter")
    rebuild_features(matter, silent)
    assert current_features(matter).preparation == PAIRS
    shutil.rmtree(features_folder(matter))
    add_texts(b="more text")
    features = current_features(matter)
    assert (features.count, features.manifest.preparation_version, len(features.row_of("side letter")[0])) == (2, 1, 3)


def test_a_job_that_dies_before_or_after_publishing_finishes_when_run_again(matter, add_texts, monkeypatch):
    add_texts(a="side letter")
    job = change_preparation(matter, PAIRS, actor=None).job
    with pytest.raises(Killed):
        run_job(job, die)
    add_texts(b="more text")
    assert current_features(matter).preparation == DEFAULT
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(changes, "call_for_rounds", die)
        run_job(job)
    lineage = current_features(matter).lineage
    add_texts(c="yet more")
    assert (states(matter), list(model_faults(matter, documents=3))) == (["building", "in force"], [])
    run_job(job)
    features = current_features(matter)
    assert (features.lineage, features.preparation, states(matter)) == (lineage, PAIRS, ["in force", "replaced"])
    assert {path.name for path in features.folder.iterdir()} == {"manifest.json", *features.manifest.files.values()}


def test_features_that_the_record_does_not_explain_are_reported_and_made_again(matter, add_texts):
    add_texts(a="side letter")
    run_job(change_preparation(matter, PAIRS, actor=None).job)
    PreparationVersion.objects.all().delete()
    assert "not made by the text preparation on record" in next(model_faults(matter, documents=1))
    update_features(matter, silent)
    assert current_features(matter).preparation == DEFAULT


def test_one_change_at_a_time_and_a_failed_one_can_be_replaced(matter, add_texts):
    add_texts(a="side letter")
    with pytest.raises(Refusal, match="Nothing has changed"):
        change_preparation(matter, DEFAULT, actor=None)
    first = change_preparation(matter, PAIRS, actor=None).job
    with pytest.raises(Conflict, match="still being built"):
        change_preparation(matter, DEFAULT, actor=None)
    run_job(first, lambda *progress: 1 / 0)
    run_job(change_preparation(matter, Preparation(money=True), actor=None).job)
    retry_job(first, actor=None)
    assert run_job(first).error == "Version 2 has been saved since."
    assert (states(matter), history(matter)[0].changes) == (["in force", "failed", "replaced"], {"money": True})


def test_the_api_previews_then_saves(matter, add_texts, api_as, supervisor):
    add_texts(**SIGNED)
    api, options = api_as(supervisor), {"boilerplate": True, "money": True}
    [passage] = api.get(f"{API}boilerplate/").json()
    trial = api.post(f"{API}preview/", {"document": "m1", "options": options}).json()
    assert [part["text"] for part in trial["parts"] if part["removed"]] == [f"\n{passage['text']}"]
    assert (trial["estimated"], trial["replaced"]) == (True, [{"word": "$5", "term": "<money>"}])
    assert api.get(API).json()["version"] == 0

    saved = api.post(API, {"options": options})
    assert (saved.status_code, saved.json()["state"], saved.json()["passages"]) == (202, "building", [passage])
    run_job(matter.jobs.get(pk=saved.json()["job"]))
    stored = api.post(f"{API}preview/", {"document": "m1"}).json()
    weights = [{each["term"]: each["weight"] for each in shown["terms"]} for shown in (stored, trial)]
    assert not stored["estimated"]
    assert weights[0] == pytest.approx(weights[1])
    assert set(weights[0]) == {"note", "1", "cost", "<money>"}
    assert [each["version"] for each in api.get(f"{API}versions/").json()] == [1, 0]
    for bad in ({"stem": "none"}, {"stemming": "klingon"}, {"money": []}, {"own_stop_words": ["a\0"]}, "money"):
        assert api.post(API, {"options": bad}).status_code == 400


def test_the_page_previews_and_saves_with_a_passage_kept(matter, add_texts, pages_as, supervisor):
    pages = pages_as(supervisor)
    assert "no text to preview" in pages.post(f"{PAGE}preview/", form()).text
    add_texts(**SIGNED)
    shown = pages.post(f"{PAGE}preview/", form(boilerplate=True))
    assert "<del>\nAnn Lee, Senior Counsel, &lt;b&gt;" in shown.text
    assert "No document has the id" in pages.post(f"{PAGE}preview/", form(document="nope")).text
    assert b'"counsel","words","1"' in b"".join(pages.post(f"{PAGE}terms.csv", form(document="m2")))

    [passage] = shown.context["passages"]
    kept = form(boilerplate=True, passages_shown=1, spared=[passage.id], own_stop_words="Note, costs", reason="=1")
    assert "Version 1 is not in force yet" in pages.post(PAGE, kept, follow=True).text
    run_job(matter.jobs.get())
    assert current_features(matter).terms_of(SIGNED["m1"])[:4] == ["1", "5", "ann", "lee"]
    record = b"".join(pages.get(f"{PAGE}history.csv")).decode()
    assert "Your own stop words: costs, note" in record
    assert f'"{passage.text}","6","no"' in record


def test_reviewers_see_none_of_it(reviewer, pages_as, api_as):
    pages, api = pages_as(reviewer), api_as(reviewer)
    answers = [pages.get(PAGE), pages.post(f"{PAGE}preview/"), pages.get(f"{PAGE}history.csv"), api.get(API)]
    answers += [api.post(API), api.post(f"{API}preview/"), api.get(f"{API}boilerplate/")]
    assert {answer.status_code for answer in answers} == {404}


def test_simulate_tries_options_and_leaves_the_matter_alone(matter, add_texts, tmp_path):
    add_texts(a="letter side", b="golf", c="side letter")
    (tmp_path / "topics").write_text('{"id": "t", "request": "side letter"}')
    (tmp_path / "qrels").write_text("t 0 c 1")

    def first(*options):
        call_command(
            "simulate", "acme", *(f"--{name}={tmp_path / name}" for name in ("topics", "qrels", "run")), *options
        )
        return (tmp_path / "run").read_text().split()[2]

    def state():
        changes = matter.audit_entries.exclude(event="command.run").count()
        return {path: path.stat().st_mtime_ns for path in matter.folder.rglob("*")}, changes

    assert first() == "a"
    before = state()
    assert first("--prepare", "word_ngrams=2", "--prepare", "Stemming = None") == "c"
    assert state() == before
    with pytest.raises(CommandError, match="weighting is one of"):
        first("--prepare", "weighting=best")
