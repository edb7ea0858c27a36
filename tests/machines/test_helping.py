"""Idle workers take shares of long work. Loads are in tests/ingest/test_fanning.py."""

import json
import shutil
import subprocess
import sys
from datetime import timedelta

import pytest
from django.utils import timezone
from filelock import FileLock

from apps.analytics import analyses
from apps.analytics.sharing import inviting
from apps.ingest.core.machine import usual_extractors
from apps.matters import helping
from apps.matters.errors import Refusal
from apps.matters.joining import refuse_another_folder
from apps.matters.models import Job
from apps.matters.progress import silent
from apps.productions.core.imaging import pool
from benchmarks.site import CHECKOUT
from tests.ingest.samples import jsonl, put
from tests.sites import migrated_site


def test_a_worker_shares_analyses_imaging_and_stamping_and_its_death_changes_nothing(tmp_path):
    count = 4 * usual_extractors() + 24
    rows = [{"id": f"m{n}", "from": f"p{n % 3}@acme.example", "text": f"pipeline weld {n // 2}"} for n in range(count)]
    put(tmp_path, {"rows.jsonl": jsonl(*rows)})
    # One seat more than the host takes, as if the worker had a machine of its own.
    with migrated_site(environment={"REVIEWPLATFORM_EXTRACTORS": str(usual_extractors() + 1)}) as site:
        worker = site.spawn("worker", "jobs")
        command = [sys.executable, "-m", "tests.machines.host", tmp_path / "rows.jsonl", str(worker.pid)]
        report = json.loads(subprocess.check_output(command, env=site.environment, cwd=CHECKOUT))
        assert worker.wait() == -9
    assert "threads" in report["made here"]
    assert not {"duplicates", "personal", "people"} & set(report["made here"])
    assert report["analyses"][0] == report["analyses"][1] != {}
    assert all(report["shares"][each] for each in ("pages_of", "write_images", "left"))
    assert report["manifests"][0] == report["manifests"][1]
    assert report["manifests"][0].count("IMAGES/") == count


def test_a_helper_drops_an_analysis_for_a_job_that_waits(matter, add_texts, monkeypatch, settings):
    add_texts(memo="some words")
    settings.EXTRACTORS, sent = usual_extractors() + 1, []
    monkeypatch.setattr(helping, "LOOK_SECONDS", 0)
    monkeypatch.setattr(helping, "send_task", lambda *message: sent.append(message))
    make = analyses._bring_up_to_date

    def interrupted(matter, *arguments):
        Job.objects.create(matter=matter, kind="export", created_at=timezone.now() - timedelta(seconds=5))
        return make(matter, *arguments)

    monkeypatch.setattr(analyses, "_bring_up_to_date", interrupted)
    with inviting(matter, silent):
        for _ in range(2):  # The second time it does not even begin.
            helping.assist(matter, "analyses", "jobs/analyses")
    assert (Job.objects.filter(kind="export").count(), analyses.edition_of(matter, "threads")) == (1, None)
    assert sent == [(helping.TASK, matter.pk, "analyses", "jobs/analyses")]


def test_no_analysis_begins_while_another_worker_makes_the_one_that_it_rests_on(matter):
    left, taken = list(analyses.ANALYSES), []
    with FileLock(analyses.analytics_folder(matter) / "concepts.lock"):
        while lease := analyses._take_one(matter, left):
            with lease[1]:
                taken.append(lease[0].name)
    assert taken == ["threads", "duplicates", "personal", "people"]
    assert [each.name for each in left] == ["concepts", "clusters", "topics"]


def test_a_machine_that_would_draw_other_pages_takes_no_share(tmp_path):
    assert pool._call_as_visitor(None, bool, pool.outfit(), [], str(tmp_path)) == []
    assert pool._call_as_visitor(None, bool, "other fonts", [], str(tmp_path)) is None


def test_a_machine_with_a_data_folder_of_its_own_is_refused(matter, add_texts):
    add_texts(memo="some words")
    refuse_another_folder()
    shutil.rmtree(matter.folder)
    with pytest.raises(Refusal, match="Mount the site's data folder"):
        refuse_another_folder()
