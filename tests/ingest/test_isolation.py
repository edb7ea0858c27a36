"""Readers that really hang, crash and hoard memory, and files built to exhaust them."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.extraction import read_isolated
from apps.ingest.loads import load_paths
from benchmarks.site import CHECKOUT, MANAGE, is_running, wait_until
from tests.ingest.samples import exported, mail, outcomes, put, zipped
from tests.sites import migrated_site

UNRULY = {"PYTHONPATH": f"{Path(__file__).parent / 'unruly'}{os.pathsep}{CHECKOUT}"}


def told(order):
    return f"READER\n{order}".encode()


def gone(pid):
    return not (psutil.pid_exists(pid) and is_running(psutil.Process(pid)))


@pytest.fixture
def unruly(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", UNRULY["PYTHONPATH"])
    monkeypatch.setattr("apps.ingest.core.limits.FREE_SECONDS", 1)
    monkeypatch.setattr("apps.ingest.core.limits.FREE_MEMORY_BYTES", 150 << 20)


def said(documents):
    return [(d["name"], d["exception"].split(" (")[0] if d["exception"] else d["text"]) for d in documents]


HUNG = "over a limit: reading it made no progress in the 1 seconds allowed for its size"
CRASHED = "corrupt: it crashed the program that reads it"
GREEDY = "over a limit: reading it takes more memory than one file is allowed"


def test_each_fault_is_one_exception_and_costs_the_rest_nothing(matter, tmp_path, unruly):
    orders = ["spin", f"call {tmp_path}/pid", "crash", "hoard 200", f"die-once {tmp_path}/died", "plod 15"]
    attachments = {"before": b"one", "bad": told("crash"), "after": b"two"}
    files = {str(number): told(order) for number, order in enumerate(orders)}
    put(tmp_path / "case", {**files, "mail": mail(body="Hello", attachments=attachments)})
    load = load_paths(matter, [tmp_path / "case"])
    assert said(exported(matter)) == [
        *zip(files, [HUNG, HUNG, CRASHED, GREEDY, *orders[4:]], strict=True),
        *[("mail", "Hello"), ("before", "one"), ("bad", CRASHED), ("after", "two")],
    ]
    assert (outcomes(load), load.attachment_exceptions) == ({"documents": 3, "exceptions": 4}, 1)
    assert gone(int((tmp_path / "pid").read_text()))


def test_a_container_that_crashes_gives_all_that_it_can(tmp_path):
    put(tmp_path, {"a": b"CONTAINER\none\ncrash\ntwo\nlisting crash\nnever", "b": b"three"})
    with migrated_site(environment=UNRULY) as site:
        site.run("load", "acme", tmp_path)
        documents = map(json.loads, site.run("export", "acme").splitlines())
    assert said(documents) == [("0", "one"), ("1", CRASHED), ("2", "two"), ("a", CRASHED), ("b", "three")]


def test_files_are_still_read_after_the_process_that_forks_readers_is_killed(tmp_path):
    def read():
        return read_isolated([File("f", Blob.of(b"words"))], Aids(tmp_path))[0].members[0].content.text

    assert read() == "words"
    nurseries = [each for each in psutil.Process().children() if is_running(each) and "nursery" in each.cmdline()[-1]]
    assert nurseries
    for nursery in nurseries:
        nursery.kill()
    assert read() == "words"


def test_a_larger_file_has_longer(tmp_path, unruly):
    files = [File("f", Blob.of(told("compute 1.6\n") + b" " * size)) for size in (0, 200_000)]
    assert [family.members[0].content.exception for family in read_isolated(files, Aids(tmp_path))] == [HUNG, ""]


def test_waiting_for_a_core_does_not_count(tmp_path, unruly):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    rival = subprocess.Popen([sys.executable, "-c", "import time\nwhile time.process_time() < 20: pass"])
    try:
        [family] = read_isolated([File("f", Blob.of(told("compute 0.5")))], Aids(tmp_path))
    finally:
        rival.kill()
        rival.wait()
        os.sched_setaffinity(0, cores)
    assert family.members[0].content.text == "compute 0.5"


def test_killing_a_load_ends_the_programs_that_its_readers_called(tmp_path):
    with migrated_site(environment=UNRULY) as site:
        load = site.spawn("load", "acme", put(tmp_path, {"file": told(f"call {tmp_path}/pid")}))
        pid = int(wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()))
        family = psutil.Process(load.pid).children(recursive=True)
        assert pid in [process.pid for process in family]
        load.kill()
        wait_until(lambda: not any(map(is_running, family)), "all its processes to end")


def nested(wrap):
    data = b"core"
    for _ in range(1000):
        data = wrap(data)
    return data


def test_bombs_and_endless_nesting_are_one_exception_each_under_two_gigabytes(tmp_path):
    zeros = gzip.compress(bytes(1 << 20))
    layer = zipped({str(number): zeros * 5 for number in range(16)})
    bomb = zipped({str(number): zipped({str(number): layer for number in range(16)}) for number in range(16)})
    envelope = b"From: a@x\nSubject: Fw\nMIME-Version: 1.0\nContent-Type: message/rfc822\n\n"
    files = {
        "attached": mail(attachments={"bomb.zip": bomb, "fine.zip": zipped({"memo": b"memo"})}),
        "bomb.zip": bomb,
        "deep.eml": nested(lambda inner: envelope + inner),
        "deep.zip": nested(lambda inner: zipped({"n": inner})),
        "greedy": told("hoard 3000"),
    }
    put(tmp_path, files)
    capped = ("sh", "-c", 'ulimit -v 2097152; exec "$@"', "-", *MANAGE)
    with migrated_site(program=capped, environment={**UNRULY, "UNRULY_BYTES": str(300 << 20)}) as site:
        site.run("load", "acme", tmp_path)
        documents = [json.loads(line) for line in site.run("export", "acme").splitlines()]
    failed = [d for d in documents if d["exception"]]
    assert [Path(d["source"]).relative_to(tmp_path).parts[0] for d in failed] == list(files)
    assert {d["exception"].partition(":")[0] for d in failed} == {"over a limit"}
    assert [d["name"] for d in documents[:5]] == ["attached", "bomb.zip", "fine.zip", "memo", "bomb.zip"]
