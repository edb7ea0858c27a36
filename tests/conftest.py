import os

import pytest
from django.test import Client
from hypothesis import settings
from rest_framework.test import APIClient

from apps.matters.accounts import create_user, issue_token
from apps.matters.matters import create_matter
from apps.matters.members import set_role
from apps.matters.models import Role
from benchmarks.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
    with Site() as site:
        yield site
