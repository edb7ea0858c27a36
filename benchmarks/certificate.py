"""What the certificate costs late in a large review: python -m benchmarks.certificate [--size N] [--draws N]

The documents are empty rows, and their order stands in for a ranking, so nothing has to be loaded or trained. A tenth
are read. A decision comes before each call, and refills with the certificate on and off take turns. Times are this
process's CPU time, which with SQLite includes the database's.
"""

import argparse
import os
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import django
import numpy as np
from pyroaring import BitMap

from benchmarks.site import Site

if TYPE_CHECKING:
    from apps.modeling.models import Review

CHUNK, CALLS = 500, 400


def large_review(size: int, draws: int) -> "Review":
    """Half of the first fiftieth are relevant. The target is too high to be met, so that draws go on."""
    from django.db import connection

    from apps.documents.models import Document, document_key
    from apps.matters.matters import create_matter
    from apps.matters.writes import writing
    from apps.modeling.reviews import create_review
    from apps.validation.certificates.beginning import begin_if_due
    from apps.validation.core.drawing import draw
    from apps.validation.models import Draw

    matter = create_matter(name="Large", slug="large")
    with writing(matter, None) as write, connection.cursor() as cursor:
        Document.objects.create(id=document_key(matter.pk, 0), matter=matter, number=0, identifier="0", rankable=True)
        own = {"id": "id + n", "number": "n", "identifier": "CAST(n AS TEXT)"}
        columns = [f'"{field.column}"' for field in Document._meta.concrete_fields]
        cursor.execute(
            f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {size - 1}) "
            f"INSERT INTO documents_document ({', '.join(columns)}) "
            f"SELECT {', '.join(own.get(name[1:-1], name) for name in columns)} FROM numbers, documents_document"
        )
        write.counters.documents = size
        write.audit("documents.added")
    review = create_review(matter, name="Large", request="none", target=0.999, complete=True, actor=None)
    certificate, ranked = begin_if_due(review).certificate, size // 10 - draws
    assert certificate
    for start in range(0, ranked, CHUNK):
        read(review, list(range(start, min(start + CHUNK, ranked))), lambda n: n < size // 50 and n % 2 == 0)
    frame, seed, drawn = BitMap(range(ranked, size)), certificate.seeds.get().secret, []
    record = {"certificate": certificate, "ledger_position": ranked, "vouchings": 0, "pilot": False}
    for turn in range(1, draws + 1):
        drawn.append(Draw(turn=turn, number=draw(seed, turn, frame), frame=len(frame), **record))
        frame.remove(drawn[-1].number)
    Draw.objects.bulk_create(drawn)
    for start in range(0, draws, CHUNK):
        read(review, [each.number for each in drawn[start : start + CHUNK]], lambda n: n % 1000 == 0)
    return review


def read(review: "Review", numbers: list[int], relevant: Callable[[int], bool]) -> None:
    from apps.coding import ledger
    from apps.coding.models import Decision
    from apps.matters.writes import writing

    origin = {"field_id": review.field_id, "level": 1, "how": "read", "purpose": "review", "queue": review.queue}
    made = [Decision(number=number, value=relevant(number), key=str(number), **origin) for number in numbers]
    with writing(review.matter, None) as write:
        ledger.append(write, made, "decisions.made", more_to_come=True)


def measure(review: "Review", size: int) -> dict[str, list[float]]:
    from apps.matters.accounts import create_user
    from apps.modeling.models import Round
    from apps.queues.refill import lease_documents
    from apps.validation.certificates import planning
    from apps.validation.certificates.standing import certificate_status
    from apps.validation.core.schedule import MOST_SHARE, PILOT_SHARE, Plan

    times: dict[str, list[float]] = defaultdict(list)

    def timed(name: str, call: Callable[[], Any]) -> Any:
        start = time.process_time()
        result = call()
        times[name].append((time.process_time() - start) * 1000)
        return result

    user, real_plan = create_user("reader"), planning.plan_for
    round_ = Round(review=review, head=np.arange(size // 10, size // 10 + 3000, dtype="<u4").tobytes())
    refill = partial(lease_documents, review, round_, user, count=1, queue="ranked", side=None)
    timed("status, first in a process", partial(certificate_status, review))
    for share in (PILOT_SHARE, MOST_SHARE):
        # The plan is worked out, and then overruled.
        planning.plan_for = lambda *a, share=share, **k: Plan(share, False, real_plan(*a, **k).draws_needed)
        planning._memory.cache_clear()
        for turn in range(CALLS):
            review.certify = bool(turn % 2)
            name = f"refill, {share:.0%} draws" if review.certify else "refill, certificate off"
            read(review, timed(name, refill) if turn > 1 else refill(), lambda _: False)
    for _ in range(20):
        read(review, refill(), lambda _: False)
        timed("status", partial(certificate_status, review))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--draws", type=int, default=5000)
    options = parser.parse_args()
    if options.size < max(50_000, 20 * options.draws):
        parser.error("--size must be at least 50,000, and 20 times --draws.")
    with Site() as site:
        site.run("migrate")
        os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="reviewplatform.settings")
        django.setup()
        review = large_review(options.size, options.draws)
        for name, times in measure(review, options.size).items():
            print(f"{name:28} median {np.median(times):7.1f} ms   mean {np.mean(times):7.1f}   most {max(times):7.1f}")
        print(f"{review.certificates.get().draws.count() - options.draws} draws were made meanwhile.")
        django.db.connection.close()


if __name__ == "__main__":
    main()
