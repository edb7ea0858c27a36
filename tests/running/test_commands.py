"""Commands as people run them: real processes, with a data folder of their own."""

import re
import socket
import stat
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from django.db import connection

from benchmarks.site import Site, free_port
from tests.sites import migrated_site, template_site

HEAVY = (
    "scipy sklearn numba celery kombu granian boto3 PIL pypdfium2 lxml typst xlsxwriter rich cryptography jwt requests "
    "rest_framework.views drf_spectacular.openapi reviewplatform.urls apps.matters.migrations.0001_initial"
)
WRITTEN_BY_COMMANDS = {"matters_user", "matters_invitation", "matters_apitoken", "matters_siteevent"}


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


def contents_of(site):
    """Each table's columns, constraints and indexes, less the names that depend on its history; and some rows."""
    url = site.environment.get("DATABASE_URL")
    database = connection.copy()
    database.settings_dict["NAME"] = urlsplit(url).path[1:] if url else site.data / "database.sqlite3"
    with closing(database), database.cursor() as cursor:
        found, look = {}, database.introspection
        for table in set(look.table_names(cursor)) - {"auth_group_permissions"}:  # Unused, and its ids' width differs.
            columns = sorted((c.name, c.type_code, c.null_ok) for c in look.get_table_description(cursor, table))
            rules = sorted(repr(sorted(rule.items())) for rule in look.get_constraints(cursor, table).values())
            cursor.execute(f'SELECT COUNT(*) FROM "{table}"')
            found[table] = columns, rules, table in WRITTEN_BY_COMMANDS or cursor.fetchone()[0]
        return found


def test_commands_that_start_together_on_an_empty_folder_all_work(site, django_db_blocker):
    assert [process.wait() for process in [site.spawn("adduser", name) for name in ("ann", "bob", "cy")]] == [0, 0, 0]
    assert site.log.count("/welcome/") == 3
    assert len(site.run("token", "ANN").split()) == 1
    assert stat.S_IMODE(site.data.stat().st_mode) == 0o700
    assert stat.S_IMODE((site.data / "secret-key").stat().st_mode) == 0o600
    # A first command makes the tables from the models, and the template was made by the migrations.
    with django_db_blocker.unblock():
        assert contents_of(site) == contents_of(template_site())


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["adduser", "eve"], f"{HEAVY} numpy lark rapidfuzz re2"),
        (["search", "none", "x"], HEAVY),
        (["verify", "none"], HEAVY),
    ],
    ids=["adduser", "search", "verify"],
)
def test_a_command_starts_without_what_is_slow_to_import(shared_site, monkeypatch, arguments, unwanted):
    monkeypatch.setitem(shared_site.environment, "PYTHONVERBOSE", "1")
    imported = set(re.findall(r"^import '([\w.]+)'", shared_site.attempt(*arguments).stderr, re.MULTILINE))
    assert "apps.matters.commands" in imported
    assert not imported & set(unwanted.split())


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
