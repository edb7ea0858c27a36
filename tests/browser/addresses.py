"""Which addresses of a site with the demo answer with a page, and to whom. It runs in that site's environment."""

import html
import re
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db.models import Q
from django.test import Client, override_settings
from django.urls import resolve

from apps.documents.models import Document
from apps.matters.accounts import create_user, find_user, user_named
from apps.matters.jobs import run_job
from apps.matters.matters import matter_named
from apps.matters.members import set_role
from apps.matters.models import Role
from benchmarks.routes import routes
from tests.access.table import address, parameters
from tests.crawling import crawl

SEARCHES = ["warm+OR+spoil*", "warm+AND+(", "nothingatall"]
SUBJECTS = ["RE: FW: Eleven warm loads since April", "Goodwill credit for the spoiled cargo"]
NAMES = ["Rejected loads.xlsx", "Letter to Bellwether, final.pdf", "Voice mail.wav"]


class Pages:
    """Of a route's pages it keeps those that differ in more than their words."""

    def __init__(self):
        self.kept, self.markup, self.links = [], defaultdict(set), []

    def be(self, user):
        self.client, self.cookie = Client(), None
        if user:
            self.client.force_login(user)
            self.cookie = {"name": settings.SESSION_COOKIE_NAME, "value": self.client.session.session_key}

    def get(self, path):
        if not (answer := self.client.get(path)).streaming and answer.status_code == 200:
            self.consider(path, answer.content)

    def crawl(self, user, matter, only, documents=()):
        self.be(user)
        for visit in crawl(user, matter, documents=documents, rows=4, only=only):
            if visit.status == 200:
                self.consider(visit.path, visit.body)

    def consider(self, path, body):
        route, markup = route_of(path), frozenset(re.findall(rb'<\w+|class="[^"]*"', body.partition(b"<main")[2]))
        # With no main part it is a fragment, or a message's own HTML, where no script can run.
        if markup and b"<!doctype html>" in body and markup not in self.markup[route]:
            self.markup[route].add(markup)
            self.kept.append({"route": route, "path": path, "cookie": self.cookie})
            self.links += map(html.unescape, re.findall(r'href="(/matters/[^"#]*)', body.decode()))


def route_of(path):
    return "/" + resolve(path.partition("?")[0]).route


def is_page(route):
    return not route.startswith("/api/") and route != "/sign-out/"


def filled_demo():
    job = run_job(matter_named("demo").jobs.get(kind="demo"))  # This waits for a worker that is at it.
    assert job.state == "done", job.error
    return job.matter


@override_settings(ALLOWED_HOSTS=["localhost", "testserver"])
def find_pages(*endings):
    """With `endings`, the admin's pages of the routes that end so. With none, all; no worker may be running then."""
    demo, pages = filled_demo(), Pages()
    admin = find_user("ada") or create_user("ada", name="Ada Lindgren", site_admin=True)
    documents = Document.objects.of(demo).filter(Q(subject__in=SUBJECTS) | Q(name__in=NAMES))
    pages.crawl(admin, demo, lambda route: is_page(route) and route.endswith(endings or ""), documents)
    if not endings:
        add_the_rest(pages, demo, admin)
    return pages.kept


def add_the_rest(pages, demo, admin):
    for query in SEARCHES:
        pages.get(f"/matters/demo/search/?q={query}")
    pages.get("/matters/demo/concepts/?q=spoiled+cargo")
    tried = {each["route"] for each in pages.kept}
    for link in pages.links:  # These reach the pages that need more than an id.
        if (route := route_of(link)) not in tried:
            tried.add(route)
            pages.get(link)
    pages.crawl(admin, matter_named("empty", create=True), is_page)
    set_role(demo, reviewer := user_named("rae", create=True), Role.REVIEWER, actor=None)
    for user in (reviewer, find_user("simulated-opposing-counsel")):
        pages.crawl(user, demo, is_page)

    from tests.access.world import World  # Its work is half done, and so shows what the demo's finished work does not.

    with TemporaryDirectory() as folder:
        (world := World(Path(folder))).fill_every_address()
    for user in (admin, None):
        pages.be(user)
        for route in filter(is_page, dict(routes())):
            values, _ = parameters(world, route)
            pages.get(address(route, values, "admin"))
    pages.kept.append({"route": "", "path": "/no-such-page/", "cookie": None})
