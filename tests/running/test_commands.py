"""Commands as people run them: real processes, with a data folder of their own."""

import socket
import stat

import pytest

from benchmarks.site import Site, free_port
from tests.sites import migrated_site


@pytest.fixture(scope="module")
def shared_site():
    with migrated_site() as site:
        yield site


def assert_refused(done, reason):
    assert (done.returncode, done.stdout) == (1, "")
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert reason in done.stderr


@pytest.fixture
def site():
    with Site() as site:
        yield site


def test_commands_that_start_together_on_an_empty_folder_all_work(site):
    assert [process.wait() for process in [site.spawn("adduser", name) for name in ("ann", "bob", "cy")]] == [0, 0, 0]
    assert site.log.count("/welcome/") == 3
    assert len(site.run("token", "ANN").split()) == 1
    assert stat.S_IMODE(site.data.stat().st_mode) == 0o700
    assert stat.S_IMODE((site.data / "secret-key").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["token", "nobody"], "no user named 'nobody'"),
        (["token", "caf\udce9"], "no user named"),
        (["adduser", "two words"], "valid username"),
        (["adduser", "caf\udce9"], "valid username"),
        (["adduser", "ann", "--role", "admin"], "add --matter"),
        (["adduser", "ann", "--matter", "caf\udce9"], "no matter named"),
        (["verify", "none"], "no matter named 'none'"),
    ],
)
def test_bad_input_gets_one_line(shared_site, arguments, reason):
    assert_refused(shared_site.attempt(*arguments), reason)


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("REVIEWPLATFORM_URL", "review.example", "REVIEWPLATFORM_URL"),
        ("REVIEWPLATFORM_URL", "https://firm.example/review", "REVIEWPLATFORM_URL"),
        ("DATABASE_URL", "mysql://127.0.0.1/review", "DATABASE_URL"),
        ("DATABASE_URL", "postgres://127.0.0.1:port/review", "DATABASE_URL"),
        ("DATABASE_URL", "postgres://127.0.0.1:{unused}/review", "The database failed"),
        ("REDIS_URL", "127.0.0.1:6379", "REDIS_URL"),
        ("REVIEWPLATFORM_DATA", __file__, "as the data folder"),
    ],
)
def test_a_bad_setting_gets_one_line(shared_site, monkeypatch, name, value, reason):
    monkeypatch.setitem(shared_site.environment, name, value.replace("{unused}", str(free_port())))
    assert_refused(shared_site.attempt("token", "ann"), reason)


def test_links_lead_to_the_public_url(shared_site, monkeypatch):
    monkeypatch.setitem(shared_site.environment, "REVIEWPLATFORM_URL", "https://review.example/")
    assert shared_site.run("adduser", "dee").startswith("https://review.example/welcome/")


def test_serve_refuses_a_port_in_use(shared_site):
    with socket.create_server(("127.0.0.1", shared_site.port)):
        assert_refused(shared_site.attempt("serve", "--port", shared_site.port, timeout=60), "is in use")


def test_help_lists_our_commands_and_not_djangos(shared_site):
    listed = shared_site.run("--help")
    assert {"serve", "load", "adduser", "token", "verify"} <= set(listed.split())
    assert "runserver" not in listed
