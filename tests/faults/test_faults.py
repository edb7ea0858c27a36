"""One site under load goes through one fault after another. `Firm.working` checks what must hold after each.

With DATABASE_URL set, the site runs on a PostgreSQL and a Redis of its own. Otherwise it is the embedded set-up.
"""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import httpx
import psutil
import pytest
from filelock import FileLock, Timeout

from benchmarks.site import Site, is_running
from tests.faults.firm import Firm
from tests.faults.servers import Postgres, Redis
from tests.sites import migrated_site

TEAM = bool(os.environ.get("DATABASE_URL"))
INDEX, SCORES, NO_DATABASE, NO_ROOM = "search index is being", "scores of", "database is not answering", "disk is full"


@pytest.fixture(scope="module")
def _firm():
    with ExitStack() as cleanup:
        servers = [cleanup.enter_context(server()) for server in (Postgres, Redis) if TEAM]
        if TEAM:
            site = Site(environment={"DATABASE_URL": servers[0].url, "REDIS_URL": servers[1].url})
        else:
            site = migrated_site(environment={"REDIS_URL": ""})
        firm = Firm(cleanup.enter_context(site).start("--demo=bare"), cleanup)
        firm.servers = servers
        yield firm


@pytest.fixture
def site(_firm):
    yield _firm.site
    for server in _firm.servers:  # So that one failure does not fail the rest.
        server.start()
    _firm.sam.get("search/", limit=0)


@pytest.fixture
def firm(_firm, site):
    return _firm


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


def largest(paths):
    return max(paths, key=lambda path: path.stat().st_size)


def is_held(lock):
    with suppress(Timeout), FileLock(lock, blocking=False):
        return False
    return True


@contextmanager
def a_job_under_way(firm):
    """One that mends the index, and is kept from getting on until the block ends. It yields the job's id."""
    with FileLock(firm.folder / "index.lock"):
        largest(firm.folder.glob("index/*.segment")).unlink()
        yield firm.wait(lambda: [job for job in firm.jobs() if job["state"] == "running"], "a job to start")[0]["id"]


def wait_for_interruption(firm, job):
    firm.wait(lambda: not is_held(firm.folder / "jobs" / f"{job}.lock"), "the job to meet the fault")


def set_limit(process, option):
    """By the program, since not every build of Python has the call. A process that has ended needs no limit."""
    done = subprocess.run(["prlimit", "--pid", str(process.pid), option], capture_output=True, text=True)
    assert done.returncode == 0 or not is_running(process), done.stderr


@contextmanager
def a_full_disk(site):
    """No process of the site can write beyond a file's 40th byte, which is in the middle of the audit head."""

    def limit(size):
        for process in (psutil.Process(site.server.pid), *site.processes()):
            set_limit(process, f"--fsize={size}:")

    limit(40)
    try:
        yield
    finally:
        limit("unlimited")


def test_web_processes_are_killed(firm, site):
    with firm.working(may_be_told=["no answer"]):
        [web] = [each for each in site.processes("web") if each.children()]
        web.children()[0].kill()
        firm.gets_on(firm.people)
        for process in site.processes("web"):
            with suppress(psutil.NoSuchProcess):
                process.kill()


def test_workers_are_killed_in_a_round_and_in_a_job(firm, site):
    [review] = firm.folder.glob("reviews/*")
    with firm.working(may_be_told=[INDEX]):
        with a_job_under_way(firm), FileLock(review / "round.lock"):
            firm.gets_on(firm.attorneys)
            for worker in site.processes("worker"):
                worker.kill()
        firm.learns()


def test_the_disk_fills(firm, site):
    [review] = firm.folder.glob("reviews/*")
    with firm.working(may_be_told=[INDEX, NO_ROOM]), ExitStack() as fault:
        with a_job_under_way(firm) as job:
            fault.enter_context(a_full_disk(site))
        wait_for_interruption(firm, job)
        assert not list(firm.folder.glob("index/*.segment"))
        if TEAM:  # The database has a disk of its own, so people go on coding.
            firm.gets_on(firm.attorneys)
            firm.gets_on(firm.attorneys)
            assert NO_ROOM in firm.sam.get(f"jobs/{job}/")["error"]
        else:
            firm.is_told(NO_ROOM)
        with FileLock(review / "round.lock"):
            assert all(path.stat().st_size > 40 for path in review.glob("*.scores.npy"))
        assert "udit" not in firm.command("verify", "demo")


if TEAM:

    def test_postgresql_is_killed(firm, site):
        postgres, _ = firm.servers
        before = site.processes()
        with firm.working(may_be_told=[INDEX, NO_DATABASE]):
            with a_job_under_way(firm) as job:
                postgres.kill()
            wait_for_interruption(firm, job)
            firm.is_told(NO_DATABASE)
            page = httpx.get(f"{site.url}/matters/demo/", cookies={"sessionid": "x" * 32}, trust_env=False)
            assert (page.status_code, page.headers["Retry-After"]) == (503, "5")
            assert NO_DATABASE in page.text and "<h1>" in page.text
            postgres.start()
        assert "automatic recovery in progress" in (postgres.folder / "log").read_text()
        assert all(map(is_running, before))

    def test_redis_is_flushed(firm, site):
        _, redis = firm.servers
        [review] = firm.folder.glob("reviews/*")
        [trainer] = site.processes("worker", "training")
        with firm.working(), FileLock(review / "round.lock"):
            firm.gets_on(firm.attorneys)  # A round is now owed, and cannot be under way.
            trainer.suspend()  # Or it would take each message at once.
            try:
                firm.wait(lambda: redis.ask("KEYS", "*:training"), "a message to be waiting")
                redis.ask("FLUSHALL")
            finally:
                trainer.resume()

    def test_coding_rounds_and_jobs_go_on_while_redis_is_stopped(firm):
        _, redis = firm.servers
        with firm.working(may_be_told=[INDEX]):
            redis.kill()
            cut(largest(firm.folder.glob("index/*.segment")))
            firm.learns()
        redis.start()
        firm.wait(lambda: redis.ask("INFO")["blocked_clients"] == 3, "every worker to listen again")

else:

    def test_the_brokers_file_is_deleted_and_then_cut_short(firm, site):
        broker = site.data / "broker.sqlite3"
        with firm.working():
            broker.unlink()
            firm.learns()
            for path in (broker, broker.with_name("broker.sqlite3-wal")):
                os.truncate(path, 100)
            firm.learns()


@pytest.mark.parametrize("damage", [os.unlink, cut], ids=["deleted", "cut"])
@pytest.mark.parametrize("what", ["features", "search index"])
def test_a_file_is_damaged_and_a_job_mends_it(firm, what, damage):
    earlier = firm.jobs()[0]["id"]
    with firm.working(may_be_told=[INDEX]):
        damage(largest(firm.folder.glob(f"{what.split()[-1]}/*")))
        firm.wait(lambda: firm.jobs()[0]["id"] > earlier, "the damage to be noticed")
    assert {job["title"] for job in firm.jobs() if job["id"] > earlier} == {f"Mending the {what}"}


@pytest.mark.parametrize("damage", [os.unlink, cut], ids=["deleted", "cut"])
def test_the_scores_are_damaged(firm, damage):
    [review] = firm.folder.glob("reviews/*")
    with firm.working(may_be_told=[SCORES]), FileLock(review / "round.lock"):
        for path in review.glob("*.scores.npy"):
            damage(path)
        assert firm.sam.call("GET", "search/", params={"sort": f"score{review.name}"}) is None
        firm.gets_on(firm.attorneys)


def test_a_bus_error_leads_to_repair_and_not_to_another(firm, site):
    """It is what the kernel sends a process that touches the lost part of a mapped file. No test can time that."""
    mapped = [largest(firm.folder.glob(f"{what}/*")) for what in ("features", "index")]
    with firm.working(may_be_told=[INDEX, "no answer"]):
        firm.gets_on(firm.people)
        readers = [
            each for each in site.processes() if {map.path for map in each.memory_maps()} & set(map(str, mapped))
        ]
        assert {"web", "worker training"} <= {each.name() for each in readers}
        earlier = len(site.log)
        for path in mapped:
            os.truncate(path, 0)
        for process in readers:
            with suppress(psutil.NoSuchProcess):
                set_limit(process, "--core=0:0")
                process.send_signal(signal.SIGBUS)
        firm.wait(lambda: not any(map(is_running, readers)), "them to die")
        firm.learns()
    assert site.log[earlier:].count("`worker training` stopped") == 1


def test_damage_that_nobody_meets_is_found_by_the_sweep(firm):
    firm.command("analyze", "demo", "--only", "threads")
    earlier = firm.jobs()[0]["id"]
    cut(largest(firm.folder.glob("analytics/threads/*/*.npy")))
    for what in ("features", "index"):
        shutil.rmtree(firm.folder / what)
    mended = {"Mending the features", "Mending the search index", "Mending the analyses"}
    firm.wait(lambda: mended <= {job["title"] for job in firm.jobs() if job["id"] > earlier}, "the sweep")
    with firm.working(may_be_told=[INDEX]):
        pass
