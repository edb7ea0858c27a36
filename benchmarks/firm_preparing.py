"""Preparing the firm's site: the documents, the people, and the review as it stands when the timed run begins."""

import json
import os
import shutil
import time
from dataclasses import asdict, dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Self

import django

from benchmarks.firm_site import FirmSite, firm_site
from benchmarks.judged import documents_of, topics_of
from benchmarks.queries import Queries
from benchmarks.splice import read_rows, splice

MATTER = "firm"
SUPERVISORS = 5
# Careless calls contradict each other, and that makes a fit several times slower.
MISSED, OVERCALLED = 0.1, 0.01
AT_ONCE, MOST_BETWEEN_ROUNDS = 200, 20_000
SEARCHES = 500
# The site's size on disk, with room to spare, for each byte of JSONL; and for its decisions, logs and scores.
STORED, SPARE_BYTES = 2.5, 2 << 30


@dataclass(frozen=True)
class Prepared:
    embedded: bool
    analysed: bool
    documents: int
    attorneys: int
    review: int
    relevant: list[str]
    searches: list[str]

    @classmethod
    def kept_in(cls, folder: Path) -> Self | None:
        path = folder / "prepared.json"
        return cls(**json.loads(path.read_text())) if path.exists() else None


def attorney_names(count: int) -> list[str]:
    return [f"attorney-{number}" for number in range(1, count + 1)]


def supervisor_names() -> list[str]:
    return [f"supervisor-{number}" for number in range(1, SUPERVISORS + 1)]


def verdict(relevant: bool, chance: Random) -> bool:
    return chance.random() < (1 - MISSED if relevant else OVERCALLED)


def join(firm: FirmSite) -> None:
    """Make this process one of the site's. It can join only one."""
    os.environ.update(firm.site.environment, DJANGO_SETTINGS_MODULE="reviewplatform.settings")
    django.setup()


def prepare(
    source: Path, folder: Path, *, size: int, decisions: int, attorneys: int, embedded: bool, analysed: bool
) -> None:
    """`source` is a collection to splice, or a folder that `benchmarks.splice` has made."""
    size = _size_that_fits(source, folder, size)
    if size < 1.2 * decisions:
        raise SystemExit(f"{size:,} documents leave too few to read after {decisions:,} decisions. Lower --decisions.")
    began = time.monotonic()

    def done(step: str) -> None:
        print(f"{time.monotonic() - began:5.0f} s  {step}")

    with firm_site(folder, embedded=embedded, hasty=True) as firm:
        spliced = source if source.is_dir() else folder / "spliced"
        if spliced != source:
            splice(source, spliced, size)
        firm.site.run("load", MATTER, documents_of(spliced))
        done(f"loaded {size:,} documents")
        if analysed:
            firm.site.run("analyze", MATTER)
            done("analysed them")
        topics = topics_of(spliced)
        relevant = set().union(*(topic.relevant for topic in topics))
        queries = Queries([row["text"] for row in islice(read_rows(documents_of(spliced)), 3000)])
        searches = [(queries.proximity if turn % 2 else queries.boolean)().ours for turn in range(SEARCHES)]
        if spliced != source:
            shutil.rmtree(spliced)
        join(firm)
        review = read_far(" ".join(topic.request for topic in topics), relevant, decisions, attorneys)
        done(f"made {decisions:,} decisions")
    os.sync()
    prepared = Prepared(embedded, analysed, size, attorneys, review, sorted(relevant), searches)
    (folder / "prepared.json").write_text(json.dumps(asdict(prepared)))
    done(f"prepared {folder}")


def _size_that_fits(source: Path, folder: Path, size: int) -> int:
    """A spliced folder has a size of its own."""
    sample = [
        len(json.dumps(row)) for row in islice(read_rows(documents_of(source) if source.is_dir() else source), 9999)
    ]
    each = sum(sample) / len(sample) * (STORED if source.is_dir() else STORED + 1)
    if source.is_dir():
        with documents_of(source).open("rb") as file:
            size = sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 24), b""))
    needed, free = size * each + SPARE_BYTES, shutil.disk_usage(folder).free
    if needed > free:
        raise SystemExit(
            f"{size:,} documents need about {needed / 1e9:,.0f} GB, and {folder} has {free / 1e9:,.0f} GB free. "
            f"At most {max(int((free - SPARE_BYTES) / each), 0):,} fit."
        )
    return size


def read_far(request: str, relevant: set[str], decisions: int, attorneys: int) -> int:
    """Through the real queue, with its draws, and the real ledger, though many documents to a transaction."""
    from django.db import connection

    from apps.coding import ledger
    from apps.coding.models import Coding, Decision, Level
    from apps.documents.models import Document
    from apps.matters.accounts import create_user
    from apps.matters.members import set_role
    from apps.matters.models import Matter, Role
    from apps.matters.writes import writing
    from apps.modeling.ranking import newest_round
    from apps.modeling.reviews import create_review
    from apps.modeling.rounds import run_round
    from apps.queues.models import Assignment, Queue
    from apps.queues.refill import lease_documents
    from apps.validation.certificates.changing import change_settings
    from apps.validation.models import Draw

    growing = ", ".join(model._meta.db_table for model in (Assignment, Coding, Decision, Draw))

    def maintain(statement: str) -> None:
        if connection.vendor == "postgresql":  # Autovacuum would have, in the weeks that this reading stands for.
            connection.cursor().execute(statement)

    maintain(f"ANALYZE {Document._meta.db_table}")
    matter, chance = Matter.objects.get(slug=MATTER), Random(0)
    people = [create_user(name) for name in (*attorney_names(attorneys), *supervisor_names())]
    for place, person in enumerate(people):
        set_role(matter, person, Role.REVIEWER if place < attorneys else Role.SUPERVISOR, actor=None)
    review = create_review(matter, name="First pass", request=request, hourly_rate=50, actor=None)
    change_settings(review, complete=True, actor=people[-1])
    review.refresh_from_db()
    origin: dict[str, object] = {"level": Level.FIRST, "how": Decision.How.READ, "purpose": Decision.Purpose.REVIEW}
    origin |= {"field_id": review.field_id, "queue": review.queue, "request_version": 1}
    made, next_round, turns = 0, 0, cycle(people[:attorneys])
    while made < decisions:
        if made >= next_round:
            run_round(review)
            round_, next_round = newest_round(review), made + min(max(made, AT_ONCE), MOST_BETWEEN_ROUNDS)
            if made <= MOST_BETWEEN_ROUNDS:
                maintain(f"ANALYZE {growing}")
        person, count = next(turns), min(AT_ONCE, max(decisions // attorneys, 1), decisions - made)
        numbers = lease_documents(review, round_, person, count=count, queue=Queue.RANKED, side=None)
        if not numbers:
            raise SystemExit(f"The queue ran out after {made:,} decisions.")
        names = Document.objects.numbered(matter, numbers).order_by("pk").values_list("number", "identifier")
        calls = [Decision(number=n, value=verdict(name in relevant, chance), key=name, **origin) for n, name in names]
        with writing(matter, person) as write:
            ledger.append(write, calls, "decisions.made")
        made += len(calls)
    run_round(review)
    maintain("VACUUM ANALYZE")
    connection.close()
    return review.pk
