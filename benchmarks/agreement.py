"""The agreement pages with many decisions and reviewers: python -m benchmarks.agreement [--decisions N]

The documents and decisions are generated. Times are of the processor, on SQLite the database's included.
"""

import argparse
import json
import os
import random
import time
from statistics import median

import django

from benchmarks.site import Site

MATTER = "benchmark"
REVIEWERS = 225
CHUNK = 400


def prepare(site: Site, size: int) -> None:
    """Codes every document, and 5% of them again."""
    rng = random.Random(0)
    truth = [rng.random() < 0.2 for _ in range(size)]
    with (path := site.folder / "docs.jsonl").open("w") as file:
        for number, relevant in enumerate(truth):
            words = [f"w{chr(97 + rng.randrange(20) + 5 * relevant)}{chr(97 + rng.randrange(26))}" for _ in range(20)]
            print(json.dumps({"id": f"D{number}", "text": " ".join(words)}), file=file)
    site.run("load", MATTER, path)
    site.add_user("sam", MATTER, "supervisor")
    os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="reviewplatform.settings")
    django.setup()
    from apps.coding import ledger
    from apps.coding.models import Decision
    from apps.matters.accounts import create_user
    from apps.matters.members import set_role
    from apps.matters.models import Matter, Role, User
    from apps.matters.writes import writing
    from apps.modeling.reviews import create_review
    from apps.validation.agreement.rechecks import adjudicate
    from apps.validation.agreement.second_reviews import send_share
    from apps.validation.agreement.teams import save_team

    matter, sam = Matter.objects.get(slug=MATTER), User.objects.get(username="sam")
    review = create_review(matter, name="Benchmark", request="wya wxb", actor=sam)
    people = [create_user(f"reviewer{n}") for n in range(REVIEWERS)]
    for person in people:
        set_role(matter, person, Role.REVIEWER, actor=None)
    save_team(matter, None, name="Day shift", members=[person.username for person in people[:100]], actor=sam)

    def code(user: User, numbers: list[int], errs: float, queue: str, level: int = 1, purpose: str = "review") -> None:
        origin = {"field": review.field, "how": "read", "queue": queue, "level": level, "purpose": purpose}
        for start in range(0, len(numbers), CHUNK):
            made = [
                Decision(number=number, value=truth[number] ^ (rng.random() < errs), key=str(number), **origin)
                for number in numbers[start : start + CHUNK]
            ]
            with writing(matter, user) as write:
                ledger.append(write, made, "decisions.made", more_to_come=True)

    for place, person in enumerate(people):
        code(person, list(range(place, size, REVIEWERS)), rng.uniform(0.01, 0.15), review.queue)
    second = send_share(review, percent=5, actor=sam)
    code(sam, second.queue.drawn, 0.03, second.queue.ledger_name, purpose="blind")
    ruling = adjudicate(review, first="first", second=f"second:{second.pk}", actor=sam).queue
    code(sam, ruling.drawn[50:], 0, ruling.ledger_name, level=3)


def time_pages() -> None:
    from django.test import Client

    from apps.matters.jobs import run_job
    from apps.matters.models import User
    from apps.modeling.models import Review
    from apps.validation.agreement.scoring import start_scoring

    review, sam, browser = Review.objects.get(), User.objects.get(username="sam"), Client(HTTP_HOST="127.0.0.1")
    browser.force_login(sam)
    started = time.process_time()
    assert run_job(start_scoring(review, actor=sam)).state == "done"
    print(f"scoring out of fold: {time.process_time() - started:.1f} s")
    pairs = ["first=first&second=second:1", "first=first&second=model&third=team:1&fourth=in-force"]
    for page in ["", *(f"comparison/?{pair}" for pair in pairs), "overturns/", "doubts/", "requeue/"]:
        times = []
        for _ in range(11):
            started = time.process_time()
            assert browser.get(f"/matters/{MATTER}/reviews/{review.pk}/agreement/{page}").status_code == 200
            times.append((time.process_time() - started) * 1000)
        print(f"agreement/{page}: median {median(times):.0f} ms, slowest {max(times):.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=100_000)
    options = parser.parse_args()
    with Site() as site:
        prepare(site, options.decisions)
        time_pages()


if __name__ == "__main__":
    main()
