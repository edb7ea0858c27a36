"""The agreement pages with many decisions and reviewers: python -m benchmarks.agreement [--decisions N]

The documents and decisions are generated. Times are in milliseconds, over HTTP.
"""

import argparse
import json
import os
import random
import time
from statistics import median

import django
import httpx

from benchmarks.site import Site, wait_until

MATTER = "benchmark"
REVIEWERS = 225
CHUNK = 400


def prepare(site: Site, size: int) -> dict[str, str]:
    """Codes every document, and 5% of them again. Returns the cookies of a supervisor who has signed in."""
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
    from django.test import Client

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
    client = Client()
    client.force_login(sam)
    return {name: cookie.value for name, cookie in client.cookies.items()}


def time_pages(site: Site, cookies: dict[str, str]) -> None:
    api, started = site.api("sam", MATTER), time.perf_counter()
    job = api.post("reviews/1/agreement/scores/").json()["id"]
    wait_until(lambda: api.get(f"jobs/{job}/").json()["state"] == "done", "the scores", every=0.5)
    print(f"scoring out of fold: {time.perf_counter() - started:.1f} s")
    pairs = ["first=first&second=second:1", "first=first&second=model&third=team:1&fourth=in-force"]
    pages = ["", *(f"comparison/?{pair}" for pair in pairs), "overturns/", "doubts/", "requeue/"]
    with httpx.Client(base_url=site.url, cookies=cookies, timeout=60, trust_env=False) as browser:
        for path in ["/", *(f"/matters/{MATTER}/reviews/1/agreement/{page}" for page in pages)]:
            times = [browser.get(path).raise_for_status().elapsed.total_seconds() * 1000 for _ in range(11)]
            print(f"{path}: median {median(times):.0f}, slowest {max(times):.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=100_000)
    options = parser.parse_args()
    with Site() as site:
        cookies = prepare(site, options.decisions)
        time_pages(site.start(), cookies)


if __name__ == "__main__":
    main()
