"""The corners of recovery that a served site cannot be steered into."""

import errno
import resource
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from django.conf import settings
from django.db import OperationalError, connection, transaction

from apps.analytics.analyses import analysis_faults, analyze, edition_of, failure_of
from apps.analytics.scheduling import KIND
from apps.documents.core.saving import save_array
from apps.matters import jobs
from apps.matters.audit import chain_faults, keep_head
from apps.matters.errors import Refusal, Unavailable
from apps.matters.mending import look_for_damage
from apps.matters.models import Job
from apps.matters.outages import NO_ROOM, outage_behind
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.checking import model_faults
from apps.modeling.core.store import DamagedFeatures, Source
from apps.modeling.core.writer import FeatureWriter
from apps.modeling.features import features_folder, rebuild_features
from apps.modeling.rounds import run_round
from apps.modeling.suggestions.switching import set_suggesting
from apps.modeling.suggestions.training import catch_up, suggestion_faults
from apps.search.indexing import current_index, index_folder, rebuild_index
from apps.workspace.verifying import matter_faults


@contextmanager
def room_for(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def fill_the_disk(job, progress):
    raise Refusal("It stopped.") from OSError(errno.ENOSPC, "No space left on device")


def test_an_array_that_does_not_fit_is_an_error_and_leaves_no_file(tmp_path):
    with room_for(200), pytest.raises(OSError, match="too large"):
        save_array(tmp_path / "scores.npy", np.zeros(100))
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_the_published_files_and_nothing_else(matter, review):
    analyze(matter, silent, ["threads"])

    def files():
        return {
            path: path.read_bytes() for path in matter.folder.rglob("*") if path.is_file() and path.suffix != ".lock"
        }

    before = files()
    for work in (rebuild_features, rebuild_index, lambda *_: analyze(matter, silent, ["threads"], afresh=True)):
        with room_for(150), pytest.raises(OSError, match="too large"):
            work(matter, silent)
    assert files() == before
    assert not failure_of(matter, "threads")


@pytest.mark.parametrize("size", [20, 40, 84])
def test_half_an_audit_head_is_taken_back(matter, size):
    with writing(matter, None) as write:
        write.audit("first")
        before = write.counters.audit, write.counters.audit_hash
        write.audit("second")
        after = write.counters.audit, write.counters.audit_hash
    keep_head(matter, (0, ""), before)
    with room_for(size):
        keep_head(matter, before, after)
    assert list(chain_faults(matter)) == []


def test_features_cut_while_they_are_written_are_not_filled_with_zeros(tmp_path):
    writer = FeatureWriter(tmp_path, afresh=True)
    writer.append([Source("first words")])
    next(tmp_path.glob("counts.*")).write_bytes(b"")
    with pytest.raises(DamagedFeatures):
        writer.append([Source("other text")])


def test_a_job_waits_for_room_and_is_given_up_if_it_fills_the_disk_itself(matter, supervisor, pages_as):
    jobs.register_job("filling", f"{__name__}.fill_the_disk")
    with writing(matter, None) as write:
        job = jobs.create_job(write, "filling", title="Fill", arguments={}, send=False)
    assert jobs.run_job(job, patient=True).state == "waiting"
    assert "disk is full" in pages_as(supervisor).get(f"/matters/acme/jobs/{job.pk}/").text
    with room_for(1000):
        assert jobs.run_job(job, patient=True).attempts == 1
    for _ in range(jobs.MAX_ATTEMPTS):
        jobs.run_job(job, patient=True)
    assert (job.state, job.error) == ("failed", f"It was interrupted 10 times. {NO_ROOM}")


def test_a_bug_is_not_taken_for_an_outage(db):
    with pytest.raises(Exception, match="nowhere") as bug, transaction.atomic():
        connection.cursor().execute("SELECT * FROM nowhere")
    assert not any(map(outage_behind, [bug.value, OperationalError("?"), FileNotFoundError(errno.ENOENT, "?")]))


def test_the_sweep_has_each_kind_of_file_mended_once_and_leaves_whole_ones_alone(matter, review, desk, supervisor):
    sam = desk(supervisor)
    for n in range(6):
        sam.decide(f"pipe{n}", True)
        sam.decide(f"golf{n}", False)
    run_round(review)
    set_suggesting(review.field, active=True, actor=None)
    catch_up(review.field_id)
    done = analyze(matter, silent, ["threads"])
    Job.objects.create(matter=matter, kind=KIND, state=Job.State.DONE, result=done)
    (settings.DATA_FOLDER / "analyses-due" / str(matter.uuid)).unlink()  # As that job would have.
    look_for_damage(matter)
    assert not matter.jobs.filter(kind="mend")

    for path in [*review.folder.glob("*.scores.npy"), *matter.folder.glob("suggestions/*.npy")]:
        path.write_bytes(path.read_bytes()[:-4])
    for folder in (features_folder(matter), index_folder(matter), matter.folder / "analytics"):
        shutil.rmtree(folder)
    assert list(model_faults(matter, documents=60)) and list(suggestion_faults(matter, documents=60))
    look_for_damage(matter)
    look_for_damage(matter)
    mended = [jobs.run_job(job) for job in matter.jobs.filter(kind="mend").order_by("pk")]
    kinds = ["features", "scores", "suggestions", "search index", "analyses"]
    assert [(job.title, job.state) for job in mended] == [(f"Mending the {kind}", "done") for kind in kinds]
    run_round(review, only_if_called=True)
    assert edition_of(matter, "threads") and not list(analysis_faults(matter))
    assert [fault for fault in matter_faults(matter, silent) if "audit log" not in fault] == []


def test_an_index_lost_during_a_later_load_is_not_taken_for_an_empty_one(matter, add_texts):
    add_texts(a="word")
    for state in (Job.State.DONE, Job.State.RUNNING):
        Job.objects.create(matter=matter, kind="load", state=state)
    shutil.rmtree(index_folder(matter))
    with pytest.raises(Unavailable):
        current_index(matter)
