"""Loads that idle workers join."""

import json
import os
import signal

from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.machine import usual_extractors
from apps.ingest.core.pieces import pieces_of
from apps.ingest.core.seats import take_seat
from apps.ingest.loads import load_paths
from benchmarks.site import wait_until
from tests.ingest.samples import PDF, mail, put
from tests.ingest.test_isolation import UNRULY, told
from tests.sites import migrated_site


def test_small_messages_travel_together_and_scans_do_not():
    assert len(pieces_of([File("m", Blob.of(mail()))] * 500)) == 1
    assert len(pieces_of([File("s", Blob.of(PDF))] * 40)) == 20


def test_a_machine_has_no_more_seats_than_cores(tmp_path):
    seats = [take_seat(tmp_path, 1) for _ in range(usual_extractors())]
    assert all(seats)
    assert take_seat(tmp_path, 1) is None
    for seat in seats:
        seat.close()
    take_seat(tmp_path, 1).close()


def test_progress_moves_before_anything_is_committed(matter, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", UNRULY["PYTHONPATH"])
    monkeypatch.setattr("apps.ingest.pipeline.LONG_SECONDS", 0.5)
    put(tmp_path, {"1": told("plod 1"), "2": told("plod 20")})
    shown = []
    load_paths(matter, [tmp_path], progress=lambda stage, done, total=None, failed=0: shown.append((stage, done)))
    assert ("Loading", 1) in shown
    assert len({done for stage, done in shown if "long files" in stage}) > 1


def test_a_worker_joins_a_load_and_its_death_costs_only_a_retry(tmp_path):
    def piece(order):
        return told(f"{order}\n") + b" " * (512 << 10)

    # The load's own extractor is held at the first file, so only a worker can read on.
    first, later = tmp_path / "first", tmp_path / "later"
    orders = [f"await {first}", "one", "two", f"await {later}", "three"]
    put(tmp_path / "case", {str(number): piece(order) for number, order in enumerate(orders)})
    with migrated_site(environment={**UNRULY, "REVIEWPLATFORM_EXTRACTORS": "2"}) as site:
        site.run("adduser", "ada")
        worker = site.spawn("worker", "jobs")
        load = site.spawn("load", "acme", tmp_path / "case", "--extractors", "1")
        wait_until((tmp_path / f"later.{worker.pid}").exists, "the worker to read for the load")
        os.kill(worker.pid, signal.SIGKILL)
        first.touch()
        later.touch()
        assert load.wait() == 0
        assert (tmp_path / f"later.{load.pid}").exists()
        assert [json.loads(line)["text"] for line in site.run("export", "acme").splitlines()] == orders
