"""How analyses are run, kept and checked, with two small analyses in place of the real ones."""

import io

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from apps.analytics import analyses, scheduling
from apps.analytics.analyses import Analysis, Result, analysis_faults, analyze, edition_of
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.documents.revising import revise_document, withdraw_documents
from apps.documents.sets import stored_set
from apps.matters.access import access_matter
from apps.matters.jobs import create_job, run_job
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.reviews import create_review
from apps.search.saved.saving import save_search
from apps.workspace.verifying import matter_faults

API = "/api/v1/matters/acme/analyses/"


def lengths(work):
    found = np.zeros(work.count, int)
    if work.before:
        found[: work.first] = work.before["lengths"]
        found[work.changed] = 0
    read = dict(work.rows("Measuring", "text__content"))
    if "boom" in read.values():
        raise ValueError("it went boom")
    found[list(read)] = [len(text) for text in read.values()]
    return Result({"lengths": found}, f"read {sorted(read)}")


def constant(work):
    return Result({"one": work.before["one"] if work.before else np.ones(1)}, "one")


@pytest.fixture
def two():
    real = analyses.ANALYSES[:]
    analyses.ANALYSES[:] = [Analysis(name, name.title(), f"{__name__}.{name}") for name in ("lengths", "constant")]
    yield
    analyses.ANALYSES[:] = real


def command(*arguments):
    call_command("analyze", "acme", *arguments, stdout=(out := io.StringIO()))
    return out.getvalue()


def revise(matter, name, text):
    with writing(matter, None) as write:
        revise_document(write, Document.objects.get(identifier=name), Content("text", text=text), why="OCR")


def test_only_what_is_new_or_changed_is_read(matter, add_texts, two):
    assert command() == "Lengths: no documents\nConstant: no documents\n"
    add_texts(a="x", b="xx")
    assert command() == "Lengths: read [0, 1]\nConstant: one\n"
    first = edition_of(matter, "lengths")
    command()
    assert edition_of(matter, "lengths") is first

    add_texts(c="xxx")
    revise(matter, "a", "xxxx")
    with writing(matter, None) as write:
        withdraw_documents(write, [1])
    assert "read [0, 2]" in command()
    assert edition_of(matter, "lengths")["lengths"].tolist() == [4, 0, 3]
    assert first["lengths"].tolist() == [1, 2]  # For a reader that had just found it.
    assert (edition_of(matter, "constant").folder / "one.npy").stat().st_nlink == 2
    command("--afresh")
    assert not first.folder.exists()


def test_verify_finds_damage_and_analyze_mends_it(matter, add_texts, two):
    add_texts(a="x")
    assert list(analysis_faults(matter)) == []
    command()
    (edition_of(matter, "lengths").folder / "lengths.npy").unlink()
    assert edition_of(matter, "lengths") is None
    path = edition_of(matter, "constant").folder / "one.npy"
    path.write_bytes(path.read_bytes()[:-1] + b"!")
    lost, altered = (fault for fault in matter_faults(matter, silent) if "analysis" in fault)
    assert "missing or cut short" in lost
    assert "one.npy was altered" in altered
    command()
    command("--only", "constant", "--afresh")
    assert list(analysis_faults(matter)) == []


def test_a_failure_stops_no_other_analysis_and_is_shown(matter, add_texts, two, supervisor, reviewer, api_as, pages_as):
    def states():
        return [each["state"] for each in api.get(API).json()["analyses"]]

    api = api_as(supervisor)
    add_texts(a="boom")
    assert states() == ["none", "none"]
    with pytest.raises(CommandError, match="Lengths failed: ValueError: it went boom"):
        command()
    assert states() == ["failed", "current"]
    assert "it went boom" in pages_as(supervisor).get("/matters/acme/analyses/").text
    revise(matter, "a", "mended")
    assert states() == ["failed", "behind"]

    assert [api_as(reviewer).post(API).status_code, api.post(API, {"afresh": "nonsense"}).status_code] == [404, 400]
    assert [api.post(API, {"afresh": "constant"}).status_code, api.post(API).status_code] == [202, 409]
    run_job(scheduling.running_job(matter))
    assert states() == ["current", "current"]
    assert (edition_of(matter, "constant").folder / "one.npy").stat().st_nlink == 1


def test_a_load_calls_for_one_job_which_gives_way_to_other_work(matter, add_texts, two, monkeypatch):
    add_texts(a="x")
    with writing(matter, None) as write:
        load = create_job(write, "load", title="A load", arguments={}, send=False)
    scheduling.start_called_jobs()
    assert not scheduling.running_job(matter)  # Not while documents are being added.
    matter.jobs.filter(pk=load.pk).update(kind="export-results")
    scheduling.start_called_jobs()
    scheduling.start_called_jobs()
    monkeypatch.setattr(scheduling, "TURN_SECONDS", 0)
    assert list(run_job(matter.jobs.get(kind="analyze")).result) == ["Lengths"]
    scheduling.start_called_jobs()
    run_job(scheduling.running_job(matter))
    assert edition_of(matter, "constant").count == 1


def test_a_scope_is_run_again_once_its_analysis_has_caught_up(matter, add_texts, supervisor, monkeypatch):
    add_texts(a="weld seam", b="weld seam", c="golf")
    analyze(matter, silent, ["concepts"])
    search = save_search(access_matter(supervisor, "acme"), name="Welds", query="concept:weld")
    review = create_review(matter, name="Welds", request="weld", scope=search.pk, actor=supervisor)
    monkeypatch.setattr("apps.analytics.concepts.space.MOST_UNANALYSED", 0)
    add_texts(d="weld seam")
    review.refresh_from_db()
    assert "not analysed" in review.scope_trouble
    analyze(matter, silent, ["concepts"])
    review.refresh_from_db()
    assert (review.scope_trouble, list(stored_set(review.scope_set_id))) == ("", [0, 1, 3])


def test_loads_can_be_left_to_be_analysed_on_request(matter, add_texts, settings):
    settings.ANALYZE_LOADS = False
    add_texts(a="first words")
    assert not scheduling.is_called_for(matter)
    settings.ANALYZE_LOADS = True
    add_texts(b="more words")
    assert scheduling.is_called_for(matter)
