"""`serve` with real processes, which are interrupted and killed."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest
from filelock import FileLock, Timeout

from benchmarks.site import Site, free_port, is_running, wait_until
from tests.running.reviewer import Reviewer


@pytest.fixture(scope="module")
def demo_site():
    """Its first start is killed while loading the demo, so every test here also depends on that being resumed."""
    with Site() as site:
        first = site.spawn("serve", "--demo=bare", "--port", site.port)
        wait_until(lambda: list(site.data.glob("matters/*/scratch")), "the demo's load to begin", every=0.002)
        first.kill()
        first.wait()
        assert "is running at" not in site.log
        yield site.start("--demo=bare")


@pytest.fixture
def site(demo_site):
    if demo_site.server.poll() is not None:
        demo_site.start("--demo=bare")
    return demo_site


def is_held(lock):
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True


def test_the_first_admin_lands_on_a_demo_that_learns(site):
    with httpx.Client(trust_env=False) as browser:
        browser.get(site.first_admin_link)
        form = {"username": "ada", "password1": "seven green herons", "password2": "seven green herons"}
        landed = browser.post(site.first_admin_link, data={**form, "csrfmiddlewaretoken": browser.cookies["csrftoken"]})
    assert landed.headers["Location"] == "/matters/demo/"
    ann = Reviewer(site, "ann")
    assert site.api("ada", "demo").get("documents/").json()["count"] == 3000
    assert ann.api.get("").json()["synthetic"]
    for _ in range(10):
        ann.code(10)
        ann.wait_for_model()
    assert sum(ann.truth[document] for document in ann.acknowledged) > 70  # Reading at random would find 8.


def test_workers_yield_to_the_web_server_and_inherit_no_connection(site):
    supervisor = psutil.Process(site.server.pid)
    assert not [file for file in supervisor.open_files() if ".sqlite3" in file.path]
    assert not supervisor.net_connections()
    expected = {"web": 0, "training": 10, "jobs": 15}
    for name, more in expected.items():
        assert {each.nice() for each in site.processes(name)} == {min(supervisor.nice() + more, 19)}


def test_web_processes_are_forked_with_the_views_loaded(site):
    """The `web` command asks for that through a private attribute, which a new Granian may no longer read."""
    [web] = [each for each in site.processes("web") if each.children()]
    assert [each.cmdline() for each in web.children()] == [web.cmdline()] * 2


def test_the_site_answers_again_after_its_web_processes_are_killed(site):
    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(f"{site.url}/sign-in/", trust_env=False).is_success

    def kill(process):
        process.kill()
        wait_until(lambda: not is_running(process) and len(site.processes("web")) == 3 and answers(), "an answer")

    [web], earlier = [each for each in site.processes("web") if each.children()], len(site.log)
    kill(web.children()[0])
    kill(web)
    wait_until(lambda: "is running at" in site.log[earlier:], "the new server to say so")


def test_a_second_serve_on_the_same_data_is_refused(site):
    assert "Another `serve`" in site.attempt("serve", "--port", free_port(), timeout=60).stderr


def test_a_round_finishes_by_itself_after_its_worker_is_killed(site):
    bob = Reviewer(site, "bob")
    [worker] = site.processes("worker", "training")
    [folder] = site.data.glob("matters/*/reviews/*")

    def frozen_mid_round():
        bob.code()
        worker.suspend()
        if is_held(folder / "round.lock") and not bob.model_is_current():
            return True
        worker.resume()
        return False

    wait_until(frozen_mid_round, "a round to be under way", every=0)
    worker.kill()
    bob.wait_for_model()
    assert bob.stored() == bob.acknowledged
    assert "is sound" in site.run("verify", "demo")


@pytest.mark.parametrize("victims", ["serve", "everything"])
def test_killing_the_server_mid_review_loses_no_acknowledged_decision(site, victims):
    reviewers = [Reviewer(site, f"{victims}{n}") for n in range(2)]
    processes = site.processes()
    with ThreadPoolExecutor() as pool:
        coding = [pool.submit(reviewer.code, 1000) for reviewer in reviewers]
        wait_until(lambda: all(len(reviewer.acknowledged) >= 15 for reviewer in reviewers), "decisions", every=0.01)
        for process in processes if victims == "everything" else []:
            with suppress(psutil.NoSuchProcess):  # It died with its parent.
                process.kill()
        site.server.kill()
    assert all(isinstance(future.exception(), httpx.TransportError) for future in coding)
    wait_until(lambda: not any(map(is_running, processes)), "every child to die with the server")

    site.start("--demo=bare")
    reviewers[0].wait_for_model()
    for reviewer in reviewers:
        assert reviewer.stored()[: len(reviewer.acknowledged)] == reviewer.acknowledged
        reviewer.code(2)
        assert reviewer.stored() == reviewer.acknowledged
    assert "is sound" in site.run("verify", "demo")
    assert site.log.count("Making the demo") == 2


def test_ctrl_c_stops_every_child_quietly(site):
    processes, earlier = site.processes(), len(site.log)
    assert len(site.processes("worker")) == 3
    site.server.send_signal(signal.SIGINT)
    assert site.server.wait(20) == 0
    wait_until(lambda: not any(map(is_running, processes)), "every child to stop")
    assert site.log[earlier:] == ""
