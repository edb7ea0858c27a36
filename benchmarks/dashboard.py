"""The dashboard late in a large review: python -m benchmarks.dashboard DOCS.jsonl[.gz] [--size N] [--data FOLDER]

A tenth of the spliced collection is read, by rank and as random draws. The target is 99%, so that the review is not
yet certified and every figure has to be worked out. A decision comes before each call, so that none can be reused.

With --data the site is kept in that folder, and a later run skips the load and the reading that it finds done.
DATABASE_URL, if set, is then used as it is.
"""

import argparse
import os
import secrets
import sys
import time
from collections import defaultdict
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

import django
import httpx
import numpy as np
from pyroaring import BitMap

from benchmarks.judged import Topic, documents_of, topics_of
from benchmarks.latency import print_times
from benchmarks.site import Site
from benchmarks.splice import splice

if TYPE_CHECKING:
    from apps.modeling.models import Review

MATTER, REVIEW = "benchmark", "Dashboard"
TARGET, REVIEWERS, ROUNDS, CHUNK = 0.99, 20, 20, 250
WARM_UP, CALLS = 10, 50


def prepare(site: Site, source: Path, size: int, draws: int, supervisor: str) -> tuple[int, str]:
    """Returns the review's id, and a supervisor's session. This process stands in for the reviewers and the worker."""
    site.run("migrate")
    os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="reviewplatform.settings")
    django.setup()
    from django.conf import settings
    from django.db import connection
    from django.test import Client

    from apps.matters.models import Matter, User
    from apps.modeling.models import Review

    review = Review.objects.filter(matter__slug=MATTER, name=REVIEW).last()
    if not review:
        splice(source, spliced := site.folder / "spliced", size)
        if not Matter.objects.filter(slug=MATTER).exists():
            site.run("load", MATTER, documents_of(spliced))
        review = read_far(topics_of(spliced)[0], size // 10, draws)
    site.add_user(supervisor, MATTER, "supervisor")
    (browser := Client()).force_login(User.objects.get(username=supervisor))
    connection.close()
    return review.pk, f"{settings.SESSION_COOKIE_NAME}={browser.cookies[settings.SESSION_COOKIE_NAME].value}"


def read_far(topic: Topic, decisions: int, draws: int) -> "Review":
    """Through the real ledger, though many decisions to a transaction."""
    from apps.coding import ledger
    from apps.coding.models import Decision, Level
    from apps.documents.models import Document
    from apps.matters.accounts import create_user
    from apps.matters.models import Matter
    from apps.matters.writes import writing
    from apps.modeling.reviews import create_review
    from apps.modeling.rounds import head_within, run_round
    from apps.validation.certificates.beginning import begin_if_due
    from apps.validation.certificates.changing import change_settings
    from apps.validation.core.drawing import draw

    matter = Matter.objects.get(slug=MATTER)
    people = [create_user(f"reader-{secrets.token_hex(4)}") for _ in range(REVIEWERS)]
    review = create_review(matter, name="Unfinished", request=topic.request, hourly_rate=50, actor=None)
    change_settings(review, target=TARGET, complete=True, actor=people[0])
    terms, turns = begin_if_due(review), cycle(people)
    assert terms.certificate
    names = Document.objects.of(matter).values_list("number", "identifier").iterator()
    relevant, unread = {number for number, name in names if name in topic.relevant}, BitMap(terms.scope)
    seed, turn = terms.certificate.seeds.get().secret, 0
    origin: dict[str, object] = {"level": Level.FIRST, "how": Decision.How.READ, "purpose": Decision.Purpose.REVIEW}
    origin |= {"field_id": review.field_id, "queue": review.queue, "request_version": 1}

    def read(numbers: list[int]) -> None:
        for start in range(0, len(numbers), CHUNK):
            chunk = numbers[start : start + CHUNK]
            with writing(matter, next(turns)) as write:
                made = [Decision(number=n, value=n in relevant, key=str(n), **origin) for n in chunk]
                ledger.append(write, made, "decisions.made")
        unread.difference_update(BitMap(numbers))

    for step in range(ROUNDS):
        run_round(review)
        scores, done = np.load(review.rounds.latest("number").scores_path), np.array(terms.scope - unread, np.int64)
        read(head_within(scores, None, done, (decisions - draws) // ROUNDS).tolist())
        drawn = []
        with writing(matter, None) as write:
            record = {"ledger_position": write.counters.ledger, "vouchings": 0, "pilot": step < ROUNDS // 4}
            for _ in range(draws // ROUNDS):
                drawn.append(draw(seed, turn := turn + 1, unread))
                terms.certificate.draws.create(turn=turn, number=drawn[-1], frame=len(unread), **record)
                unread.remove(drawn[-1])
        read(drawn)
    run_round(review)
    review.name = REVIEW
    review.save(update_fields=["name"])
    return review


def dashboard_times(api: httpx.Client, review: str, page: str, cookie: str) -> dict[str, list[float]]:
    """Each call competes for the cores with the round that the decision before it set off."""
    times: dict[str, list[float]] = defaultdict(list)
    for turn in range(WARM_UP + CALLS):
        for name, path in {"API": f"{review}dashboard/", "page": page}.items():
            document = api.post(f"{review}next/", json={"count": 1}).raise_for_status().json()["order"][0]
            api.post(f"{review}decisions/", json={"document": document, "relevant": False}).raise_for_status()
            start = time.perf_counter()
            api.get(path, headers={"Cookie": cookie}).raise_for_status()
            times[name if turn >= WARM_UP else "first"].append((time.perf_counter() - start) * 1000)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--draws", type=int, default=3000)
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if options.size // 10 < 2 * options.draws:
        parser.error("--size must be at least 20 times --draws.")
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    database = os.environ.get("DATABASE_URL", "")
    with Site(environment={"DATABASE_URL": ""} if options.data else None) as site:
        if options.data:
            site.environment |= {"REVIEWPLATFORM_DATA": str(options.data.resolve()), "DATABASE_URL": database}
        supervisor = f"sam-{secrets.token_hex(3)}"
        pk, cookie = prepare(site, options.source, options.size, options.draws, supervisor)
        api, review = site.start().api(supervisor, MATTER), f"reviews/{pk}/"
        times = dashboard_times(api, review, f"{site.url}/matters/{MATTER}/{review}", cookie)
        figures = api.get(f"{review}dashboard/").json()
        print("{documents:,} documents, {read:,} read, {draws:,} draws. {sentence}".format(**figures))
        print(
            f"slowest of the first {2 * WARM_UP} calls, as processes read the ledger: {max(times.pop('first')):.0f} ms"
        )
        print_times(times)


if __name__ == "__main__":
    main()
