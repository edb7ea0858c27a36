import gc
import os
import shutil
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.test import Client
from hypothesis import settings
from hypothesis.internal.conjecture import providers
from rest_framework.test import APIClient

from apps.documents.adding import NewDocument, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.matters.accounts import create_user, issue_token
from apps.matters.matters import create_matter
from apps.matters.members import set_role
from apps.matters.models import Role
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.reviews import create_review
from tests.desk import Desk
from tests.sites import migrated_site, template_site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Or it would parse all our source for constants to try, and its examples would change with every edit.
providers.is_local_module_file = lambda path: False


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Files that start sites go first, so that no process is left with a slow one at the end."""
    slow = {item.path for item in items if {"site", "browser"} & set(item.fixturenames)}
    items.sort(key=lambda item: item.path not in slow)


def pytest_collection_finish():
    gc.freeze()  # Or every full collection would go through all the libraries that the tests import.
    gc.set_threshold(20_000)


@pytest.fixture(scope="module", autouse=True)
def _freeze_new_imports():
    """Libraries that load on first use would slow every later collection too."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def django_db_keepdb():
    """On SQLite, the copy that is made below."""
    return connection.vendor == "sqlite"


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings_parallel_suffix):
    test, template = connection.settings_dict["TEST"], template_site()
    if connection.vendor == "sqlite":
        shutil.copy(template.data / "database.sqlite3", test["NAME"])
        with closing(sqlite3.connect(test["NAME"])) as copy:
            copy.execute("PRAGMA journal_mode=WAL")  # As on a real site.
    else:
        test["TEMPLATE"] = urlsplit(template.environment["DATABASE_URL"]).path[1:]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture
def matter(db):
    return create_matter(name="Acme v. Brill", slug="acme")


@pytest.fixture
def unconfined(matter):
    """The matter's reviewers reach every document, so that a test need not have a queue hand each one over."""
    matter.reviewers_see_all = True
    matter.save(update_fields=["reviewers_see_all"])


@pytest.fixture
def downloading(matter):
    matter.reviewers_download = True
    matter.save(update_fields=["reviewers_download"])


@pytest.fixture
def member(matter):
    """member("ann", Role.SUPERVISOR) makes a user who belongs to the matter."""

    def make(username, role=Role.REVIEWER):
        user = create_user(username)
        set_role(matter, user, role, actor=None)
        return user

    return make


@pytest.fixture
def admin(member):
    return member("ada", Role.ADMIN)


@pytest.fixture
def supervisor(member):
    return member("sam", Role.SUPERVISOR)


@pytest.fixture
def reviewer(member):
    return member("rae")


@pytest.fixture
def pages_as():
    def sign_in(user):
        client = Client()
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def api_as():
    return lambda user: APIClient(headers={"Authorization": f"Token {issue_token(user)}"})


@pytest.fixture
def site():
    """An empty site of real processes, apart from the tests' own database. `site.start()` serves it."""
    with migrated_site() as site:
        yield site


@pytest.fixture
def add_texts(matter):
    """add_texts(a="some words") adds a document with the id "a", ready to rank."""

    def add(**texts):
        with writing(matter, None) as write:
            contents = [Content(kind="text", identifier=name, text=text) for name, text in texts.items()]
            add_documents(write, [NewDocument(content) for content in contents])
        build_derived(matter, silent, "update")

    return add


@pytest.fixture
def review(matter, add_texts):
    """Of 60 documents. The request's words find pipe0 to pipe9; only learning leads on to weld0 to weld9.

    Its certificate is off, so that no random draw disturbs the order.
    """
    topics = {
        "pipe": "pipeline leak near the weld seam",
        "lunch": "lunch menu with soup",
        "golf": "golf outing on friday",
        "tax": "tax forms are due",
        "party": "holiday party invitation",
        "weld": "weld seam cracked",
    }
    add_texts(**{f"{name}{n}": f"{text} {name}x{'z' * n}" for name, text in topics.items() for n in range(10)})
    return create_review(matter, name="Leaks", request="pipeline leak", certify=False, actor=None)


@pytest.fixture
def desk(review, api_as):
    """desk(user) makes the calls of the review screen as that user."""
    return lambda user, review=review: Desk(api_as(user), review)
