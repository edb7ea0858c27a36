"""What the attorneys were told, against what the database holds. Django must be set up before this is imported."""

import json
import threading
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from django.db import connection

from apps.documents.models import Document
from apps.matters.models import Counters
from apps.modeling.models import Review, Round
from benchmarks.firm_people import Acknowledged

LOOK_EVERY = 0.1
NEWEST = f"SELECT ledger_position FROM {Round._meta.db_table} WHERE review_id = %s ORDER BY number DESC LIMIT 1"


def faults(
    review: Review, before: Counters, acknowledged: Sequence[Acknowledged], served: Collection[tuple[str, str]]
) -> list[str]:
    """Since the counters were `before`. Nobody skips, and no lease has time to lapse, so none may change hands."""
    return list(chain(_decision_faults(review, before, acknowledged), _lease_faults(review, before, served)))


def _decision_faults(review: Review, before: Counters, acknowledged: Sequence[Acknowledged]) -> Iterator[str]:
    made = review.matter.decisions.filter(position__gt=before.ledger)
    rows = list(made.values_list("author__username", "key", "number", "value", "position"))
    names = _names(review, [row[2] for row in rows])
    stored = {(author, key, names[number], value, position) for author, key, number, value, position in rows}
    told = {each[:5] for each in acknowledged}
    for author, _, document, _, position in sorted(told - stored):
        yield f"Lost: decision {position}, of {author} on {document}, is not stored as it was acknowledged."
    for author, _, document, _, position in sorted(stored - told):
        yield f"Unacknowledged: decision {position}, of {author} on {document}."
    for number, count in Counter(row[2] for row in rows).items():
        if count > 1:
            yield f"Doubled: {names[number]} has {count} decisions."
    earlier = set(review.field.decisions.filter(position__lte=before.ledger).values_list("number", flat=True))
    yield from (f"Doubled: {names[number]} had been coded before." for number in sorted(earlier & set(names)))


def _lease_faults(review: Review, before: Counters, served: Collection[tuple[str, str]]) -> Iterator[str]:
    """By the answers that people got, and by the audit log."""
    holders = defaultdict(set)
    entries = review.matter.audit_entries.filter(position__gt=before.audit, event="documents.leased")
    logged = [(n, actor) for actor, said in entries.values_list("actor", "details_json") for n in _numbers_in(said)]
    names = _names(review, [number for number, _ in logged])
    for document, person in chain(served, ((names[number], actor) for number, actor in logged)):
        holders[document].add(person)
    for document, people in sorted(holders.items()):
        if len(people) > 1:
            yield f"Leased twice: {document}, to {' and '.join(sorted(people))}."


def _numbers_in(details_json: str) -> list[int]:
    return json.loads(details_json)["numbers"]


def _names(review: Review, numbers: list[int]) -> dict[int, str]:
    batches = (Document.objects.numbered(review.matter, numbers[at : at + 900]) for at in range(0, len(numbers), 900))
    return dict(chain.from_iterable(batch.values_list("number", "identifier") for batch in batches))


class Rankings(threading.Thread):
    """Notes when each round's commit shows. `next` reads the same row, so from then on it serves that ranking."""

    def __init__(self, review: Review) -> None:
        super().__init__(daemon=True)
        self.review, self.stopping = review.pk, threading.Event()
        self.seen: list[tuple[int, float]] = [(0, 0)]  # A ledger position, and when a ranking first included it.

    def run(self) -> None:
        with connection.cursor() as cursor:
            while not self.stopping.wait(LOOK_EVERY):
                cursor.execute(NEWEST, [self.review])
                if (position := cursor.fetchall()[0][0]) > self.seen[-1][0]:
                    self.seen.append((position, time.monotonic()))
        connection.close()

    def lags(self, acknowledged: Iterable[Acknowledged]) -> list[float]:
        """In seconds. A decision that no ranking has yet is behind by all the time since."""
        seen = [*self.seen, (1 << 62, time.monotonic())]
        return [max(seen[bisect_left(seen, (each.position, 0))][1] - each.at, 0) for each in acknowledged]
