"""The Model tab late in a large review: python -m benchmarks.explanations DOCS.jsonl[.gz] [--size N] [--data FOLDER]

The review is that of benchmarks.dashboard, with a tenth of the collection read. Pages are drawn in this process, and
the times are of its CPU. Every round is then replayed, and must give its recorded head.
"""

import argparse
import secrets
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.dashboard import MATTER, prepare
from benchmarks.latency import print_times
from benchmarks.site import Site

CALLS = 20


def timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def page_times(pk: int, cookie: str, size: int) -> dict[str, list[float]]:
    from django.test import Client

    from apps.reports.model.terms import _remembered

    client = Client(headers={"Cookie": cookie, "Host": "127.0.0.1"})

    def visit(path: str) -> None:
        _remembered.cache_clear()  # In a live review, every visit may meet a new round.
        answer = client.get(f"/matters/{MATTER}/reviews/{pk}/model/{path}")
        assert answer.status_code == 200 and b"no score to explain" not in answer.content

    visit("")
    numbers = np.random.default_rng(0).integers(size, size=CALLS)
    paths = {
        "Model tab": [""] * CALLS,
        "rounds": ["rounds/"] * CALLS,
        "explanation": [f"documents/{n}/" for n in numbers],
    }
    return {name: [timed(partial(visit, path)) for path in each] for name, each in paths.items()}


def replay_times(pk: int) -> list[float]:
    from apps.modeling.models import Round
    from apps.modeling.replay.replaying import replaying

    def replay(round_: Round) -> None:
        with replaying(round_) as again:
            assert again.same, again.reasons

    return [timed(partial(replay, each)) for each in Round.objects.filter(review=pk)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    with Site(environment={"DATABASE_URL": ""}) as site:
        if options.data:
            site.environment["REVIEWPLATFORM_DATA"] = str(options.data.resolve())
        pk, cookie = prepare(site, options.source, options.size, 0, f"sam-{secrets.token_hex(3)}")
        print_times(page_times(pk, cookie, options.size) | {"replay": replay_times(pk)})


if __name__ == "__main__":
    main()
